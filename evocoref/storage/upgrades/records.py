"""Upgrades of `model.json`, `run.json` and `sweep.json`."""

from pathlib import Path
from typing import Any

from evocoref.storage.upgrades import format_version

MODEL_FORMAT, RUN_FORMAT = 2, 1


def upgrade_model(record: dict[str, Any], path: Path) -> dict[str, Any]:
    if format_version(record, path, MODEL_FORMAT) == 1:
        return record | {"first_pass": {}, "calibration": {}}
    return record


def upgrade_run(record: dict[str, Any], path: Path) -> dict[str, Any]:
    """Add the command and the input flags, which earlier runs and sweeps did not store."""
    format_version(record, path, RUN_FORMAT)
    return {"command": "sweep" if "grid" in record else "evolve", "reading": {}} | record
