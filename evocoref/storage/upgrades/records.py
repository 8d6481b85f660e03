"""Upgrades of `model.json`, `run.json`, `sweep.json` and the runs of a sweep."""

from pathlib import Path
from typing import Any

from evocoref.storage.upgrades import format_version

MODEL_FORMAT, RUN_FORMAT = 2, 1
EARLIER_SETTINGS = {"elite": 1, "tournament": 3, "restart": 0}  # how searches ran before these could be set


def upgrade_model(record: dict[str, Any], path: Path) -> dict[str, Any]:
    if format_version(record, path, MODEL_FORMAT) == 1:
        return record | {"first_pass": {}, "calibration": {}}
    return record


def upgrade_run(record: dict[str, Any], path: Path) -> dict[str, Any]:
    """Add the command, the input flags and the settings that earlier runs and sweeps did not store."""
    format_version(record, path, RUN_FORMAT)
    if "budget" not in record:
        # A sweep that compared engines or populations goes on without a budget, so its runs still count.
        compared = any(len(record.get("grid", {}).get(name, ())) > 1 for name in ("engine", "population"))
        record = EARLIER_SETTINGS | {"budget": 0 if compared else None} | record
    return {"command": "sweep" if "grid" in record else "evolve", "reading": {}} | record


def upgrade_sweep_run(record: dict[str, Any]) -> dict[str, Any]:
    """Set `budget_curve` to None in a run of an earlier release, which did not store that curve."""
    return {"budget_curve": None} | record
