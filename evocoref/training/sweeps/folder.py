"""A sweep's results: a file for each finished run, and the tables and plots."""

import json
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from evocoref.reports.sweep_plots import plot_curves, plot_setting
from evocoref.reports.sweep_tables import SweepRun, write_tables
from evocoref.storage.files import atomic_write
from evocoref.storage.upgrades.digests import earlier_trial_keys, had_other_passes
from evocoref.storage.upgrades.records import upgrade_sweep_run
from evocoref.training.sweeps.grid import NAMES
from evocoref.training.sweeps.trials import Trial

FORMAT_VERSION = 1
RUNS, CURVES, REPLACED = "runs", "curves.png", "replaced"
_OTHER_INPUTS = "the votes, the settings or your parts differ"
_OTHER_MODEL = (
    "the release that made them did not fit the first pass and cast the second as `evolve` does. "
    "They tuned another model, so their scores cannot be compared with new ones"
)

log = logging.getLogger("evocoref")


def read_runs(folder: Path) -> dict[str, SweepRun]:
    """The stored runs by key. A damaged one is left out, so that it is made again."""
    runs = {}
    for path in (folder / RUNS).glob("*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = upgrade_sweep_run(json.loads(path.read_bytes()))
            if record["format_version"] == FORMAT_VERSION:
                record["curve"] = [(generation, best) for generation, best in record["curve"]]
                record["budget_curve"] = record["budget_curve"] and list(map(tuple, record["budget_curve"]))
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


def keep_outdated(folder: Path, pending: Sequence[Trial], stored: Mapping[str, SweepRun]) -> None:
    """If stored runs are about to be made again, say why, and copy the tables and plots that show them."""
    reasons = Counter[str]()
    for trial in pending:
        place = trial.point, trial.search.seed, trial.fold
        if runs := [run for run in stored.values() if (run.point, run.seed, run.fold) == place]:
            is_earlier = all(run.budget_curve is None for run in runs)
            other_model = is_earlier and had_other_passes(trial.pool.description, trial.description)
            reasons[_OTHER_MODEL if other_model else _OTHER_INPUTS] += 1
    if not reasons:
        return
    kept = f"Their files stay in {folder / RUNS}"
    if copy := _copy_reports(folder):
        kept += f", and the earlier tables and plots are in {copy}"
    for reason, runs_made_again in reasons.items():
        log.warning("%s: stored runs are made again (%s), since %s", folder, f"{runs_made_again:,}", reason)
    log.warning("%s", kept)


def _copy_reports(folder: Path) -> Path | None:
    """Copy the settings, tables and plots to replaced/N, and return that. Without a table, return None."""
    if not (results := folder / "results.csv").is_file():
        return None
    for number in count(1):
        copy = folder / REPLACED / str(number)
        if not (earlier := copy / results.name).is_file():
            break
        if earlier.read_bytes() == results.read_bytes():
            return copy
    copy.mkdir(parents=True, exist_ok=True)
    names = ["sweep.json", "summary.csv", "differences.csv", CURVES, *(f"{name}.png" for name in NAMES)]
    for path in [*(folder / name for name in names), results]:  # the results go last, to mark a whole copy
        if path.is_file():
            with atomic_write(copy / path.name, "wb") as file:
                file.write(path.read_bytes())
    return copy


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
