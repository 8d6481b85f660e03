"""Names F1 against the number of labelled anaphors, on the lessons that build_lessons.py wrote.

python experiments/learning_curve.py LESSONS PLOT

A scorer over the frozen encoder learns from a share of the threads on many topics, and from nothing else.
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import torch
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from real_corpora import print_table
from tune_network import lessons_in, module_in

from evocoref_neural.devices import choose_device
from evocoref_neural.tuned.design import Schedule, shipped_design
from evocoref_neural.tuned.judging import f1
from evocoref_neural.tuned.lessons import read_lessons
from evocoref_neural.tuned.running import all_parts, judged
from evocoref_neural.tuned.training import tune

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
LANGUAGES = {"en": "English", "es": "Spanish"}


def points(folder: Path, lang: str) -> Iterator[tuple[int, float, float]]:
    """For each share: the words asked about, and names F1 on dev topics and on the unseen source."""
    lessons, dev = read_lessons(folder / f"{lang}-train-topics.npz"), lessons_in(folder, f"{lang}-dev-")
    random.Random(0).shuffle(lessons)
    design = shipped_design(lang, large=False).frozen()
    for share in SHARES:
        some = lessons[: round(share * len(lessons))]
        with tempfile.TemporaryDirectory() as out:
            schedule = Schedule.suited_to(design, epochs=3)
            tune(design, schedule, some, {"topics": dev["topics"]}, Path(out), choose_device())
            module = module_in(Path(out))
        topics, unseen = (
            f1(judged(module, all_parts(module, dev[name])), "names") for name in ("topics", "unseen")
        )
        yield sum(len(lesson.named_anaphors()) for lesson in some), topics, unseen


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
