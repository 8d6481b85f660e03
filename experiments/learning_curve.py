"""Names F1 against the number of labelled anaphors, on the examples that build_examples.py wrote.

python experiments/learning_curve.py EXAMPLES PLOT

A scorer over the frozen encoder learns from a share of the threads on many topics, and from nothing else.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from real_corpora import print_table
from train_network import examples_in

from evocoref_neural.devices import choose_device
from evocoref_neural.naming.design import NamingSchedule, shipped_design
from evocoref_neural.naming.examples import read_examples
from evocoref_neural.naming.module import NamingModule
from evocoref_neural.naming.network import NamingNetwork
from evocoref_neural.naming.running import evaluate, prepared_parts
from evocoref_neural.naming.training import train_naming_network

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
WINDOW = 320  # short windows are quicker to encode
LANGUAGES = {"en": "English", "es": "Spanish"}


def points(folder: Path, lang: str) -> Iterator[tuple[int, float, float]]:
    """For each share: the words asked about, and names F1 on dev topics and on the unseen source."""
    examples, dev = read_examples(folder / f"{lang}-train-topics.npz"), examples_in(folder, f"{lang}-dev-")
    random.Random(0).shuffle(examples)
    design = replace(shipped_design(lang, large=False).frozen(), window=WINDOW)
    for share in SHARES:
        some = examples[: round(share * len(examples))]
        with tempfile.TemporaryDirectory() as out:
            schedule = NamingSchedule.suited_to(design, epochs=3)
            train_naming_network(
                design, schedule, some, {"topics": dev["topics"]}, Path(out), choose_device()
            )
            module = NamingModule.from_network(NamingNetwork.read(Path(out)), choose_device())
        topics, unseen = (
            evaluate(module, prepared_parts(module, dev[name]))["names"] for name in ("topics", "unseen")
        )
        yield sum(len(example.named_anaphors()) for example in some), topics, unseen


def main(folder: Path, plot: Path) -> None:
    torch.set_num_threads(1)
    figure, rows = Figure(figsize=(8, 3.4), layout="constrained"), []
    for axes, (lang, language) in zip(figure.subplots(1, 2), LANGUAGES.items(), strict=True):
        found = list(points(folder, lang))
        rows += [
            [language, f"{count:,}", f"{topics:.1f}", f"{unseen:.1f}"] for count, topics, unseen in found
        ]
        counts, topics, unseen = zip(*found, strict=True)
        axes.plot(counts, topics, "o-", label="Dev threads of the same sources")
        axes.plot(counts, unseen, "s--", label="A source never trained on")
        axes.set(
            title=language, xscale="log", xticks=counts, xlabel="Model-labelled words", ylabel="Names F1"
        )
        axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
        axes.grid(alpha=0.3)
    axes.legend(frameon=False, fontsize="small", loc="lower right")
    figure.savefig(plot, dpi=120)
    print_table(["Language", "Labelled words", "Dev topics", "Unseen source"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
