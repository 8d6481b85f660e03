"""The experiments of Atkinson and Escudero (2021) on GUM and AnCora, with the paper's eleven votes.

python experiments/paper_figures.py pc|pm|curve|size|genes... [--seeds 3] [--out runs/paper]

Each is a sweep, trained on train and scored on dev, and resumes if stopped. Its plot goes to docs/images.
"""

import argparse
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from real_corpora import NAMES, ROOT, print_table, split

from evocoref.training.sweeps.running import sweep


class Experiment(NamedTuple):
    setting: str
    values: list[Any]
    generations: int
    plot: str


EXPERIMENTS = {
    "pc": Experiment("pc", [0, 0.3, 0.5, 0.7, 0.9, 1], 100, "pc.png"),
    "pm": Experiment("pm", [0.001, 0.01, 0.03, 0.1, 0.3, 1], 100, "pm.png"),
    "curve": Experiment("pm", [0.01, 0.1], 1000, "curves.png"),
    "size": Experiment("share", [0.01, 0.03, 0.1, 0.3, 1], 200, "share.png"),
    "genes": Experiment("without", ["each"], 200, "without.png"),
}


def run(name: str, lang: str, seeds: int, out: Path) -> None:
    setting, values, generations, plot = EXPERIMENTS[name]
    folder = out / f"{name}-{lang}"
    done = sweep(
        split(lang, "train"),
        dev=split(lang, "dev"),
        lang=lang,
        grid={setting: values},
        generations=generations,
        restart=0,  # as in the paper
        seeds=seeds,
        out=folder,
        resume=folder.exists(),
    )
    shutil.copy(folder / plot, ROOT / "docs" / "images" / f"paper-{name}-{lang}.png")
    scores = "train", "f1", "conll"
    rows = (
        [str(row[setting]), *(f"{row[s]:.1f} ± {row[f'{s}_sd'] or 0:.1f}" for s in scores)]
        for row in done.summary
    )
    print_table([f"{NAMES[lang]}: {setting}", "Train fitness", "Dev link F1", "Dev CoNLL F1"], rows)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("names", nargs="+", choices=list(EXPERIMENTS))
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--out", type=Path, default=Path("runs/paper"))
    options = arguments.parse_args()
    for name in options.names:
        for lang in NAMES:
            run(name, lang, options.seeds, options.out)


if __name__ == "__main__":
    main()
