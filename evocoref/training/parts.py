"""The user's parts of a run: loading those that a command names, and never those that a stored file names."""

import shlex
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from evocoref import registry
from evocoref.errors import EvocorefError, InputError
from evocoref.evolution.settings import CHOICES, PARTS, as_part
from evocoref.runtime.user_code import UserPart, given_in_python, names_code


def load_part(setting: str, value: Any) -> Any:
    """Load a FILE:NAME or an installed engine, or wrap a function. Any other value is returned as it is."""
    if setting not in PARTS or isinstance(value, UserPart):
        return value
    if names_code(value):
        value = UserPart.from_file(value)
    elif setting == "engine" and isinstance(value, str) and value not in CHOICES["engine"]:
        if value not in (installed := registry.installed(registry.ENGINES)):
            engines = ", ".join([*CHOICES["engine"], *installed])
            raise EvocorefError(f"--engine must be one of {engines}, or FILE:NAME, not {value!r}")
        value = UserPart.of(value, registry.plugin(registry.ENGINES, value), value)
    return as_part(setting, value)


def stored_code(record: Mapping[str, Any]) -> dict[str, list[str]]:
    """Find the settings of a stored run that name the user's code, with their values as flags take them."""
    found = {name: [record[name]] for name in PARTS if names_code(record.get(name))}
    if added := record.get("add"):
        found["add"] = list(map(str, added))
    grid = record.get("grid") or {}
    if any(names_code(value) for name in PARTS for value in grid.get(name, ())):
        found["grid"] = [f"{name}={','.join(map(str, values))}" for name, values in grid.items()]
    return found


def as_flags(code: Mapping[str, list[str]]) -> str:
    return shlex.join(
        word for name, values in code.items() for value in values for word in (f"--{name}", value)
    )


def check_given_again(folder: Path, record: Mapping[str, Any], given: Collection[str]) -> None:
    """Refuse to resume without the user's parts: to load them from the record would let a folder run code."""
    if missing := {name: values for name, values in stored_code(record).items() if name not in given}:
        in_python = any(given_in_python(value) for values in missing.values() for value in values)
        again = f"{'=, '.join(missing)}= in Python" if in_python else as_flags(missing)
        cause = "this run used your own code, which is never run on a stored file's word"
        raise InputError(folder, None, f"{cause}. To resume, give it again: {again}")
