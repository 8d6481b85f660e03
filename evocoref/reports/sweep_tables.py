"""The runs of a sweep, and two tables: one with a row per run, and one with a row per grid point."""

import csv
import statistics
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evocoref.storage.files import atomic_write

NOTHING = "none"  # the value of `without` that switches no heuristic off
SCORES = ("train", "f1", "accuracy", "conll")
COUNTS = ("documents", "genes", "generation", "evaluations", "search_seconds")


class SweepRun(NamedTuple):
    """One search, and its scores from 0 to 100."""

    point: dict[str, Any]  # the value of each setting of the grid
    seed: int
    fold: int | None  # counted from 1
    fitness: str  # which one `train` and `curve` are
    train: float
    f1: float  # this and the next two are on the held-out documents
    accuracy: float
    conll: float
    documents: int  # trained on
    genes: int
    generation: int  # the one in which the weights were found
    evaluations: int
    search_seconds: float
    curve: list[tuple[int, float]]  # the best fitness so far, at each generation that raised it and the last


def grouped(runs: Iterable[SweepRun], names: Sequence[str]) -> dict[tuple, list[SweepRun]]:
    """Group runs by their values of some settings."""
    groups: dict[tuple, list[SweepRun]] = {}
    for run in runs:
        groups.setdefault(tuple(run.point[name] for name in names), []).append(run)
    return groups


def mean_and_deviation(scores: Sequence[float]) -> tuple[float, float]:
    return statistics.fmean(scores), statistics.stdev(scores) if len(scores) > 1 else 0.0


def summarise(runs: Sequence[SweepRun]) -> list[dict[str, Any]]:
    """Give each point's settings, its count of `runs`, and each score's mean and deviation (`f1_sd`)."""
    rows = []
    for group in grouped(runs, list(runs[0].point)).values():
        row = group[0].point | {"runs": len(group)}
        for score in SCORES:
            mean, deviation = mean_and_deviation([getattr(run, score) for run in group])
            row |= {score: round(mean, 3), f"{score}_sd": round(deviation, 3) if len(group) > 1 else None}
        rows.append(row)
    return rows


def write_tables(runs: Sequence[SweepRun], folder: Path) -> None:
    rows = [
        run.point
        | {"seed": run.seed, "fold": run.fold}
        | {name: round(getattr(run, name), 3) for name in SCORES + COUNTS}
        for run in runs
    ]
    _write_csv(rows, folder / "results.csv")
    _write_csv(summarise(runs), folder / "summary.csv")


def _write_csv(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    with atomic_write(path) as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
