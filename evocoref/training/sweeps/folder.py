"""A sweep's folder: its settings, a file for each finished run, and the tables and plots."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from evocoref.errors import InputError
from evocoref.model import read_record
from evocoref.reports.sweep_plots import plot_curves, plot_setting
from evocoref.reports.sweep_tables import SweepRun, write_tables
from evocoref.storage.files import atomic_write
from evocoref.training.sweeps.grid import NAMES
from evocoref.training.sweeps.trials import Trial

FORMAT_VERSION = 1
SETTINGS, RUNS, CURVES = "sweep.json", "runs", "curves.png"


def read_settings(folder: Path) -> dict[str, Any]:
    if not (folder / SETTINGS).is_file():
        raise InputError(folder, None, "there is no sweep to resume here. Check --out, or leave out --resume")
    record = read_record(folder / SETTINGS)
    if record.pop("format_version", None) != FORMAT_VERSION or not isinstance(record.get("grid"), dict):
        cause = f"this is no sweep of format_version {FORMAT_VERSION}. Use the evocoref that wrote it"
        raise InputError(folder / SETTINGS, None, f"{cause}, or start afresh with --overwrite")
    return record


def write_settings(folder: Path, record: Mapping[str, Any]) -> None:
    _write(folder / SETTINGS, record, indent=1)


def read_run(folder: Path, trial: Trial) -> SweepRun | None:
    try:
        record = json.loads(_run_path(folder, trial).read_bytes())
        if record.pop("format_version") != FORMAT_VERSION:
            return None
        record.pop("pool", None)
        curve = [(generation, best) for generation, best in record["curve"]]
        return SweepRun(**record | {"point": trial.point, "fold": trial.fold, "curve": curve})
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None  # absent or damaged: run it again


def write_run(folder: Path, trial: Trial, run: SweepRun) -> None:
    _write(_run_path(folder, trial), run._asdict() | {"pool": trial.pool})


def count_outdated(folder: Path, pending: Sequence[Trial], same_settings: bool) -> int:
    """How many of the pending trials have a stored run that was made on other votes.

    The first release stored no digest of a run's pool. There, only `same_settings` points to the votes.
    """
    stored: dict[str, list[Any]] = defaultdict(list)
    own_files = {_run_path(folder, trial) for trial in pending}  # if these exist, they are damaged
    for path in set((folder / RUNS).glob("*.json")) - own_files:
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(path.read_bytes())
            stored[_place(record["point"], record["seed"], record["fold"])].append(record.get("pool"))
    return sum(
        any(
            same_settings if pool is None else pool != trial.pool
            for pool in stored[_place(trial.point, trial.search.seed, trial.fold)]
        )
        for trial in pending
    )


def _place(point: Mapping[str, Any], seed: int, fold: int | None) -> str:
    """A run's place in its sweep."""
    return json.dumps([point, seed, fold], sort_keys=True, default=float)


def write_reports(folder: Path, runs: Sequence[SweepRun]) -> None:
    write_tables(runs, folder)
    plot_curves(runs, folder / CURVES)
    for name in NAMES:
        if len({run.point.get(name) for run in runs}) > 1:
            plot_setting(runs, name, folder / f"{name}.png")
        else:
            (folder / f"{name}.png").unlink(missing_ok=True)  # left by an earlier grid


def _run_path(folder: Path, trial: Trial) -> Path:
    return folder / RUNS / f"{trial.key}.json"


def _write(path: Path, record: Mapping[str, Any], indent: int | None = None) -> None:
    with atomic_write(path) as file:
        json.dump({"format_version": FORMAT_VERSION, **record}, file, indent=indent, default=float)
        file.write("\n")
