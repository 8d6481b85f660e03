"""Marking the folder of a network whose votes have no weights yet. Only `evolve --init` takes it."""

import json
from pathlib import Path
from typing import NoReturn

from evocoref.errors import InputError
from evocoref.storage.files import atomic_write


def write_record(folder: Path, lang: str) -> None:
    with atomic_write(folder / "model.json") as file:
        json.dump({"resolver": "unweighed", "lang": lang}, file)


def next_step(folder: Path) -> str:
    return f"evocoref evolve OTHER_LABELS --heuristics hybrid --init {folder}"


def refuse(folder: Path) -> NoReturn:
    """Explain why such a folder cannot resolve. This is the entry point `unweighed`."""
    raise InputError(folder, None, f"this network's votes have no weights yet. Run: {next_step(folder)}")
