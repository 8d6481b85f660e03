"""A run folder: claiming one, and the files in it."""

import csv
import json
import logging
import platform
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from evocoref.errors import EvocorefError, InputError
from evocoref.evolution import Generation
from evocoref.model import Model, find_model, read_record
from evocoref.rules.rule_file import RuleFile, is_edited, write_rules
from evocoref.runtime.guards import refuse_overwriting, sole_writer
from evocoref.storage.files import atomic_write
from evocoref.voting import VoteSet

FORMAT_VERSION = 1
MODEL, HISTORY, RUN, PLOT, REPORT, CHECKPOINT = (
    "model.json",
    "history.csv",
    "run.json",
    "fitness.png",
    "report.html",
    "checkpoint.npz",
)
RULE_FILE = "rules.txt"
_RULE_FILES = RULE_FILE, "front/*-conditions.txt"
_OUTPUTS = (
    *(MODEL, HISTORY, RUN, PLOT, REPORT, CHECKPOINT, *_RULE_FILES),
    *("checkpoint.json", "front.png", "*network*.safetensors"),
)
_LIBRARIES = ("evocoref", "deap", "pygad", "igraph", "numba", "numpy", "scipy", "spacy")

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def sole_run(train: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let a function be the only one that writes to its `out`."""

    @wraps(train)
    def alone(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        with sole_writer(cast(Path | None, keywords.get("out"))):
            return train(*arguments, **keywords)

    return alone


def begin(folder: Path, record: Mapping[str, Any]) -> None:
    """Clear away an earlier run, so that no kill leaves its model beside this one's settings."""
    earlier = [path for pattern in _OUTPUTS for path in folder.glob(pattern)]
    given = (record.get(name) or () for name in ("corpus", "dev", "add", "graphs", "slang"))
    inputs = [Path(own) for paths in given for own in ([paths] if isinstance(paths, str) else paths)]
    refuse_overwriting(earlier, [*inputs, *([find_model(record["init"])] if record.get("init") else [])])
    clear_rule_files(folder)
    for path in earlier:
        path.unlink(missing_ok=True)
    write_run(folder, record)


def claim(folder: Path | None, resume: bool, overwrite: bool, command: str) -> dict[str, Any]:
    """Check that a run may use a folder. Gives the settings of the run to resume, if any."""
    if resume and not folder:
        raise EvocorefError("--resume needs --out, the folder of the run to resume")
    if folder and not resume:
        check_free(folder, overwrite)
    record = read_run(folder) if folder and resume else {}
    if record and (other := record.get("command", "evolve")) != command:
        raise InputError(str(folder), None, f"`{other}` began this run. Resume it with: evocoref {other}")
    if folder and resume and (edited := next(filter(is_edited, _rule_files(folder)), None)):
        fix = "Rename it, and give it as --model by its new name; or delete it"
        raise InputError(edited, None, f"you have edited it, and --resume would replace it. {fix}")
    return record


def _rule_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in _RULE_FILES for path in folder.glob(pattern))


def clear_rule_files(folder: Path) -> None:
    """Make way for a run's new rules files. One that may hold an edit is kept under another name."""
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


def read_run(folder: Path) -> dict[str, Any]:
    if not (folder / RUN).is_file():
        raise InputError(folder, None, "there is no run to resume here. Check --out, or leave out --resume")
    record = read_record(folder / RUN)
    if record.get("format_version") != FORMAT_VERSION:
        raise InputError(folder / RUN, None, f"its format_version is not {FORMAT_VERSION}. Upgrade evocoref")
    return record


def write_run(folder: Path, record: Mapping[str, Any]) -> None:
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    with atomic_write(folder / RUN) as file:
        json.dump({"format_version": FORMAT_VERSION, **record, "versions": versions}, file, indent=1)
        file.write("\n")


def write_history(folder: Path, history: Sequence[Generation]) -> None:
    with atomic_write(folder / HISTORY) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(Generation._fields)
        writer.writerows(
            [number, *("" if x is None else f"{x:.4f}" for x in rest)] for number, *rest in history
        )


def write_rule_file(model: Model, votes: VoteSet, path: Path, base: str) -> None:
    """`base` is the path from this file to the model that holds all but the rules."""
    content = RuleFile({"with": base}, dict(model.rules), dict(model.weights), dict(model.first_pass))
    write_rules(path, content, {own.name: own.description for own in votes.heuristics})
