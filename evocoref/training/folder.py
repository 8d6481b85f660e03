"""The files of a run folder."""

import csv
import json
import logging
import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from evocoref.errors import InputError
from evocoref.model import Model, find_model, read_record
from evocoref.resolving.user_graphs import graph_paths
from evocoref.rules.rule_file import RuleFile, is_edited, write_rules
from evocoref.runtime.guards import refuse_overwriting
from evocoref.storage.files import atomic_write
from evocoref.storage.upgrades.records import RUN_FORMAT, upgrade_run
from evocoref.voting import VoteSet

MODEL, RUN, SWEEP = "model.json", "run.json", "sweep.json"
HISTORY, PLOT, REPORT = "history.csv", "fitness.png", "report.html"
CHECKPOINT, RULES_CHECKPOINT = "checkpoint.npz", "checkpoint.json"
RULE_FILE, FRONT, FRONT_PLOT = "rules.txt", "front", "front.png"
FRONT_TABLE = "front.csv"
_RULE_FILES = RULE_FILE, f"{FRONT}/*-conditions.txt"
_OUTPUTS = (
    *(MODEL, RUN, SWEEP, HISTORY, PLOT, REPORT, CHECKPOINT, RULES_CHECKPOINT, FRONT_PLOT, FRONT_TABLE),
    *(*_RULE_FILES, "*network*.safetensors"),
)
_LIBRARIES = ("evocoref", "deap", "pygad", "igraph", "numba", "numpy", "scipy", "spacy")


def clear_earlier_run(folder: Path, record: Mapping[str, Any]) -> None:
    """Delete an earlier run's files, so that a kill cannot leave its model beside the new settings."""
    earlier = [path for pattern in _OUTPUTS for path in folder.glob(pattern)]
    given = (record.get(name) or () for name in ("corpus", "dev", "add", "slang"))
    inputs = [Path(path) for paths in given for path in ([paths] if isinstance(paths, str) else paths)]
    inputs += graph_paths(record.get("graphs") or ())
    models = filter(None, [record.get("init"), *record.get("grid", {}).get("init", ())])
    refuse_overwriting(earlier, [*inputs, *map(find_model, models)])
    clear_rule_files(folder)
    for path in earlier:
        path.unlink(missing_ok=True)


def read_record_to_resume(folder: Path, command: str) -> dict[str, Any]:
    """Read the settings of a folder's run, and check that the command may resume it."""
    if not (path := _record_path(folder, command)).is_file():
        cause = f"there is no {path.stem} to resume here"
        raise InputError(folder, None, f"{cause}. Check --out, or leave out --resume")
    record = upgrade_run(read_record(path), path)
    if (other := record["command"]) != command:
        cause = f"`evocoref {other}` began this run, so `evocoref {command}` cannot resume it"
        raise InputError(folder, None, f"{cause}. Use that command, or another --out")
    if edited := next(filter(is_edited, _rule_files(folder)), None):
        fix = "Rename it, and give it as --model by its new name; or delete it"
        raise InputError(edited, None, f"you have edited it, and --resume would replace it. {fix}")
    return record


def write_record(folder: Path, record: Mapping[str, Any]) -> None:
    """Write run.json or sweep.json, with the versions of the libraries."""
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    content = {"format_version": RUN_FORMAT, **record, "versions": versions}
    with atomic_write(_record_path(folder, record["command"])) as file:
        file.write(json.dumps(content, indent=1, default=float) + "\n")


def _record_path(folder: Path, command: str) -> Path:
    return folder / (SWEEP if command == "sweep" else RUN)


def _rule_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in _RULE_FILES for path in folder.glob(pattern))


def clear_rule_files(folder: Path) -> None:
    """Delete a folder's rules files, but rename and keep any that the user may have edited."""
    for path in _rule_files(folder):
        if is_edited(path) is False:
            path.unlink()
        else:
            names = (path.with_stem(f"{path.stem}-kept-{number}") for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            logging.getLogger("evocoref").warning(
                "%s may hold your edits, so it is kept as %s", path, kept.name
            )


def check_free(folder: Path, overwrite: bool) -> None:
    """Refuse an --out that is a file, or that holds files and may not be overwritten."""
    if folder.exists() and not folder.is_dir():
        raise InputError(folder, None, "this is a file, and --out names a folder")
    if not overwrite and folder.is_dir() and any(folder.iterdir()):
        raise InputError(
            folder, None, "the folder is not empty. Choose another --out, or add --resume or --overwrite"
        )


def new_folder(stem: str) -> Path:
    """Make the first of runs/STEM-1, runs/STEM-2... that is free."""
    for number in count(1):
        try:
            (folder := Path("runs", f"{stem}-{number}")).mkdir(parents=True)
        except FileExistsError:
            if not folder.parent.is_dir():
                raise
        else:
            break
    return folder


def write_table(path: Path, rows: Sequence[Any]) -> None:
    """Write named tuples as CSV."""
    with atomic_write(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(rows[0]._fields)
        writer.writerows([f"{x:.4f}" if isinstance(x, float) else x for x in row] for row in rows)


def write_rule_file(model: Model, votes: VoteSet, path: Path, base: str) -> None:
    """Write a model's rules as text. `base` is the path from that file to the model, for all the rest."""
    content = RuleFile({"with": base}, dict(model.rules), dict(model.weights), dict(model.first_pass))
    write_rules(path, content, {heuristic.name: heuristic.description for heuristic in votes.heuristics})
