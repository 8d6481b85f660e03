"""Fitness curves, of one run or of several."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.files import atomic_write, read_lines
from evocoref.runtime.terminal import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


# A row is a mapping or an object with generation, best, mean, worst and dev. Only dev may be missing.
History = Iterable[Any]

FITNESS_NAMES = {
    "f1": "link F1",
    "accuracy": "accuracy",
    "conll": "CoNLL F1",
    "names": "names F1",
    "balanced": "mean of names and CoNLL F1",
}
COLUMNS = ("generation", "best", "mean", "worst", "dev")
COMPARED = ("lang", "heuristics", "engine", "fitness", "population", "pc", "pm", "seed")
BLUE, ORANGE, GREY = "#2a6fbb", "#c4532d", "#5b6475"


def plot_fitness(histories: Mapping[str, History], path: Path, title: str = "", fitness: str = "") -> None:
    """Draw one run in full, or the best and dev curves of several. The suffix of `path` picks the format."""
    figure = _figure(histories, title, fitness)
    kind = path.suffix.lstrip(".").lower()
    if kind not in ("png", "svg", "pdf"):
        raise EvocorefError(
            f"{path}: cannot tell which kind of picture to write. End the name in .png, .svg or .pdf"
        )
    with atomic_write(path, "wb") as file:
        figure.savefig(file, format=kind, dpi=150)


def fitness_svg(history: History, fitness: str = "") -> str:
    """One run's curves, as markup to put in a page."""
    file = io.StringIO()
    _figure({"": history}, "", fitness).savefig(
        file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    markup = file.getvalue()
    return markup[markup.index("<svg") :]


def plot_runs(folders: Sequence[Path], path: Path, title: str = "") -> None:
    """Plot run folders, naming each by the settings in which they differ."""
    folders = list(dict.fromkeys(folder.parent if folder.is_file() else folder for folder in folders))
    histories = [_read_history(folder / "history.csv") for folder in folders]
    runs = [_read_settings(folder / "run.json") for folder in folders]
    differing = [key for key in COMPARED if any(run.get(key) != runs[0].get(key) for run in runs)]
    names = [", ".join(f"{key} {run[key]}" for key in differing if key in run) for run in runs]
    if len(set(names)) < len(names) or not all(names):
        names = [str(folder) for folder in folders]
    fitness = "" if "fitness" in differing else str(runs[0].get("fitness", ""))
    plot_fitness(dict(zip(names, histories, strict=True)), path, title, fitness)


def _read_history(path: Path) -> list[dict[str, float]]:
    if not path.is_file():
        raise InputError(path.parent, None, "no history.csv here. Name a folder that `evocoref evolve` wrote")
    rows = []
    reader = csv.DictReader(read_lines(path))
    try:
        for row in reader:
            rows.append({key: float(row[key]) for key in COLUMNS if key != "dev" or row.get(key)})
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError(path, reader.line_num, f"expected numbers under {','.join(COLUMNS)}") from error
    if not rows:
        raise InputError(path, None, "no generation is recorded yet")
    return rows


def _read_settings(path: Path) -> dict[str, Any]:
    """A run that is still going has no settings on disk."""
    try:
        settings = json.loads("".join(read_lines(path))) if path.is_file() else {}
    except json.JSONDecodeError as error:
        raise InputError(path, error.lineno, f"not valid JSON: {error.msg}") from error
    if not isinstance(settings, dict):
        raise InputError(path, None, "expected the JSON object that `evocoref evolve` writes")
    return settings


def _figure(histories: Mapping[str, History], title: str, fitness: str) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    runs = {name: list(history) for name, history in histories.items()}
    if len(runs) == 1:
        _draw_one(axes, *runs.values())
    else:
        _draw_several(axes, runs)
    axes.set(
        xlabel="Generation", ylabel=_literal(f"Fitness: {FITNESS_NAMES.get(fitness, fitness)}".rstrip(": "))
    )
    axes.set_title(_literal(title), loc="left")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e4e7ed")
    axes.set_axisbelow(True)
    figure.legend(loc="outside right upper", frameon=False, fontsize="small" if len(runs) > 12 else None)
    return figure


def _draw_one(axes: "Axes", rows: list[Any]) -> None:
    _line(axes, rows, "best", label="best", color=BLUE, linewidth=2, zorder=4)
    _line(axes, rows, "mean", label="mean", color=GREY, linewidth=1, zorder=3)
    _line(axes, rows, "worst", label="worst", color="#c3c9d4", linewidth=0.8)
    _line(axes, rows, "dev", label="best, on dev", color=ORANGE, linestyle="--", zorder=5)


def _draw_several(axes: "Axes", runs: dict[str, list[Any]]) -> None:
    from matplotlib import colormaps

    for number, (name, rows) in enumerate(runs.items()):
        colour = colormaps["tab10"](number) if len(runs) <= 10 else colormaps["turbo"](number / len(runs))
        _line(axes, rows, "best", label=_literal(name), color=colour, linewidth=1.8)
        _line(axes, rows, "dev", color=colour, linewidth=1, linestyle="--", alpha=0.7)
    if len(axes.lines) > len(runs):
        axes.plot([], [], color=GREY, linewidth=1, linestyle="--", label="on dev")


def _line(axes: "Axes", rows: list[Any], column: str, **style: Any) -> None:
    cells = ((_cell(row, "generation"), _cell(row, column)) for row in rows)
    if points := [(float(x), float(y)) for x, y in cells if y not in (None, "")]:
        axes.plot(*zip(*points, strict=True), marker="o" if len(points) == 1 else "", **style)


def _cell(row: Any, column: str) -> Any:
    return row.get(column) if isinstance(row, Mapping) else getattr(row, column, None)


def _literal(text: str) -> str:
    """Matplotlib takes "$" for mathematics, and leaves a label that starts with "_" out of the legend."""
    return " " * text.startswith("_") + printable(text).replace("$", r"\$")
