"""A sweep's results: a file for each finished run, and the tables and plots."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from evocoref.reports.sweep_plots import plot_curves, plot_setting
from evocoref.reports.sweep_tables import SweepRun, write_tables
from evocoref.storage.files import atomic_write
from evocoref.storage.upgrades.digests import earlier_trial_keys
from evocoref.training.sweeps.grid import NAMES
from evocoref.training.sweeps.trials import Trial

FORMAT_VERSION = 1
RUNS, CURVES = "runs", "curves.png"


def read_runs(folder: Path) -> dict[str, SweepRun]:
    """The stored runs by key. A damaged one is left out, so that it is made again."""
    runs = {}
    for path in (folder / RUNS).glob("*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(path.read_bytes())
            if record["format_version"] == FORMAT_VERSION:
                record["curve"] = [(generation, best) for generation, best in record["curve"]]
                runs[path.stem] = SweepRun(*(record[name] for name in SweepRun._fields))
    return runs


def results_of(trials: Sequence[Trial], stored: Mapping[str, SweepRun]) -> dict[int, SweepRun]:
    """The stored run of each trial that has one, by the trial's index."""
    results = {}
    for pool in {trial.pool for trial in trials} if stored else ():
        drawn = {index: trial for index, trial in enumerate(trials) if trial.pool is pool}
        earlier = earlier_trial_keys(pool.datasets, pool.description, [t.description for t in drawn.values()])
        for (index, trial), earlier_key in zip(drawn.items(), earlier, strict=True):
            if run := stored.get(trial.key) or stored.get(earlier_key or ""):
                results[index] = run._replace(point=trial.point, fold=trial.fold)
    return results


def count_outdated(pending: Sequence[Trial], stored: Mapping[str, SweepRun]) -> int:
    """How many pending trials have a stored run for their point, seed and fold, which no longer fits."""
    places: list[Any] = [(run.point, run.seed, run.fold) for run in stored.values()]
    return sum((trial.point, trial.search.seed, trial.fold) in places for trial in pending)


def write_run(folder: Path, trial: Trial, run: SweepRun) -> None:
    with atomic_write(folder / RUNS / f"{trial.key}.json") as file:
        file.write(json.dumps({"format_version": FORMAT_VERSION, **run._asdict()}, default=float) + "\n")


def write_reports(folder: Path, runs: Sequence[SweepRun]) -> None:
    write_tables(runs, folder)
    plot_curves(runs, folder / CURVES)
    for name in NAMES:
        if len({run.point.get(name) for run in runs}) > 1:
            plot_setting(runs, name, folder / f"{name}.png")
        else:
            (folder / f"{name}.png").unlink(missing_ok=True)  # left by an earlier grid
