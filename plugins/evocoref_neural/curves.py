"""Writing the history of a training run, as history.csv and loss.png."""

import csv
from pathlib import Path

from evocoref.storage.files import atomic_write
from evocoref_neural.training import History


def write_curves(history: History, folder: Path, metric: str) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with atomic_write(folder / "history.csv") as file:
        table = csv.DictWriter(file, list(history[0]), lineterminator="\n")
        table.writeheader()
        table.writerows({name: round(value, 5) for name, value in row.items()} for row in history)
    columns = {name: [row[name] for row in history] for name in history[0]}
    epochs, dev = columns.pop("epoch"), columns.pop("dev", None)
    figure = Figure(figsize=(9 if dev else 5, 3.5), layout="constrained")
    panels = figure.subplots(1, 2 if dev else 1, squeeze=False)[0]
    for name, values in columns.items():
        panels[0].plot(epochs, values, marker=".", label=name)
    panels[0].set(yscale="log", ylabel="Training loss per document")
    panels[0].legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    if dev:
        panels[1].plot(epochs, dev, marker=".", color="#c4532d")
        panels[1].set(ylabel=f"Dev: {metric}")
    for panel in panels:
        panel.set(xlabel="Epoch")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.spines[["top", "right"]].set_visible(False)
    with atomic_write(folder / "loss.png", "wb") as file:
        figure.savefig(file, format="png", dpi=120)
