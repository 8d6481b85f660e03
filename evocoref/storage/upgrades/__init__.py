"""Converts the files of earlier releases to today's formats as they are loaded. No other code knows them.

This package is below the code whose data it converts, so it gets that code's objects without their types.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evocoref.errors import InputError


def format_version(record: Mapping[str, Any], path: Path, latest: int) -> int:
    """Return the format of a stored record, and refuse one that this release cannot read."""
    if (version := record.get("format_version")) not in range(1, latest + 1):
        cause = f"its format_version is {version!r}, and this release reads up to {latest}"
        raise InputError(path, None, f"{cause}. Check that it is the right file, or upgrade evocoref")
    return record["format_version"]
