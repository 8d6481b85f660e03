"""The runs of a sweep, and its tables: of the runs, of the grid's points, and of their differences."""

import csv
import statistics
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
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
    budget_curve: list[tuple[int, float]] | None = None  # the same by evaluations, if the run had a budget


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
        rows.append(row | {"evaluations_made": round(statistics.fmean(run.evaluations for run in group))})
    return rows


def paired_differences(runs: Sequence[SweepRun]) -> list[dict[str, Any]]:
    """Compare each two points that differ in one setting, on the seeds and folds that both have run.

    A row has each score's mean difference, `value` minus `against`, and its 95% interval (`f1_low` and
    `f1_high`). A heuristic that is switched off is compared only with the full set.
    """
    rows, names = [], list(runs[0].point)
    for name in names:
        others = [other for other in names if other != name]
        for fixed, group in grouped(runs, others).items():
            by_value = {
                value: {(run.seed, run.fold): run for run in same}
                for (value,), same in grouped(group, [name]).items()
            }
            values = sorted(by_value, key=lambda value: value != NOTHING)
            for against, value in combinations(values, 2):
                first, second = by_value[against], by_value[value]
                pairs = [(first[split], second[split]) for split in first if split in second]
                if pairs and (name != "without" or against == NOTHING):
                    at = ", ".join(f"{other} {setting}" for other, setting in zip(others, fixed, strict=True))
                    row = {"setting": name, "value": value, "against": against, "at": at, "pairs": len(pairs)}
                    rows.append(row | _intervals(pairs))
    return rows


def _intervals(pairs: Sequence[tuple[SweepRun, SweepRun]]) -> dict[str, float | None]:
    """Each score's mean difference, with Student's t interval if there are several pairs."""
    from scipy.special import stdtrit

    row: dict[str, float | None] = {}
    for score in SCORES:
        mean, deviation = mean_and_deviation([getattr(b, score) - getattr(a, score) for a, b in pairs])
        reach = float(stdtrit(len(pairs) - 1, 0.975)) * deviation / len(pairs) ** 0.5
        # Training scores under two fitnesses are on different scales.
        comparable = score != "train" or pairs[0][0].fitness == pairs[0][1].fitness
        row[score] = round(mean, 3) if comparable else None
        for end, bound in (("low", mean - reach), ("high", mean + reach)):
            row[f"{score}_{end}"] = round(bound, 3) if comparable and len(pairs) > 1 else None
    return row


def write_tables(runs: Sequence[SweepRun], folder: Path) -> None:
    rows = [
        {"budget" if name == "evaluations" else name: value for name, value in run.point.items()}
        | {"seed": run.seed, "fold": run.fold}
        | {name: round(getattr(run, name), 3) for name in SCORES + COUNTS}
        for run in runs
    ]
    _write_csv(rows, folder / "results.csv")
    _write_csv(summarise(runs), folder / "summary.csv")
    if differences := paired_differences(runs):
        _write_csv(differences, folder / "differences.csv")
    else:
        (folder / "differences.csv").unlink(missing_ok=True)  # left by an earlier grid


def _write_csv(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    with atomic_write(path) as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
