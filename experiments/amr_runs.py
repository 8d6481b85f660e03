"""What the graph experiments share: the corpora, a cache of finished runs, and their tables."""

import argparse
import gc
import json
import os
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import mean, stdev

from evocoref.document import Document
from evocoref.scoring import Scores
from evocoref.storage.files import atomic_write
from evocoref_amr.corpus import read_graphs
from evocoref_amr.network.examples import GraphExample

CORPORA = Path(os.environ.get("EVOCOREF_DATA", "../shared")) / "corpora"
SEEDS = (0, 1, 2)

Figures = dict[str, float]


@cache
def documents(folder: str) -> list[Document]:
    found = read_graphs([CORPORA / folder])
    gc.freeze()  # or every collection walks the whole corpus
    return found


@cache
def examples(folder: str) -> list[GraphExample]:
    found = [GraphExample.of(document, candidates="pretrain" not in folder) for document in documents(folder)]
    gc.freeze()
    return found


def figures(scores: Scores) -> Figures:
    return {"MUC": scores.muc.f1, "B³": scores.b3.f1, "CEAFe": scores.ceafe.f1, "Mean F1": scores.conll}


class Runs:
    """Each run's figures are kept as it ends, so a script that is stopped goes on from there."""

    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--out", type=Path, default=Path("runs/amr"), help="where runs are kept")
        parser.add_argument("--only", default="", help="run only the rows whose name matches this pattern")
        arguments = parser.parse_args()
        self.folder: Path = arguments.out
        self.only: str = arguments.only

    def path(self, name: str, seed: int) -> Path:
        return self.folder / f"{re.sub(r'[^a-z0-9]+', '-', name.lower())}-seed{seed}"

    def result(self, name: str, seed: int, run: Callable[[int], Figures]) -> Figures | None:
        path = self.path(name, seed).with_suffix(".json")
        if not path.exists():
            if not re.search(self.only, name):
                return None
            start = time.process_time()
            found = run(seed)
            with atomic_write(path) as file:
                json.dump(found, file)
            print(f"{name}, seed {seed}: {found} in {time.process_time() - start:.0f} s", file=sys.stderr)
        return json.loads(path.read_text(encoding="utf-8"))

    def table(
        self, title: str, rows: Mapping[str, Callable[[int], Figures]], seeds: Sequence[int] = SEEDS
    ) -> None:
        """Print each figure's mean over the seeds, with their standard deviation."""
        by_seed = [
            [self.result(f"{title} {name}", seed, run) for name, run in rows.items()] for seed in seeds
        ]
        results = dict(zip(rows, zip(*by_seed, strict=True), strict=True))
        done = {name: [run for run in runs if run] for name, runs in results.items() if all(runs)}
        columns = list(dict.fromkeys(column for runs in done.values() for column in runs[0]))
        print(f"\n| {' | '.join([title, *columns])} |\n|---|{'---:|' * len(columns)}")
        for name, runs in done.items():
            cells = (_spread([run[column] for run in runs if column in run]) for column in columns)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _spread(values: Sequence[float]) -> str:
    return (
        f"{mean(values):.1f} ± {stdev(values):.1f}"
        if len(values) > 1
        else "".join(f"{v:.1f}" for v in values)
    )
