"""The settings of a run, each named after its flag."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

from evocoref import registry
from evocoref.errors import EvocorefError
from evocoref.evolution import SearchSettings
from evocoref.resolving.user_graphs import GraphSource
from evocoref.runtime.user_code import UserPart
from evocoref.training.parts import load_part

Corpus = str | PathLike[str] | Sequence[str | PathLike[str]]

FROM_INIT = ("init", "refit")
STARTS = ("random", "hand", "gradient", *FROM_INIT)
CHROMOSOMES = ("weights", "scales")
_LISTS = ("corpus", "dev", "off", "graphs", "partial", "weight")
_PATHS = ("corpus", "dev", "add", "slang", "partial", "weight")


@dataclass(frozen=True)
class RunSettings:
    """What a run trains on and with. None leaves the choice to the corpus, the set or `init`."""

    corpus: tuple[str, ...] = ()
    dev: tuple[str, ...] = ()
    lang: str | None = None
    heuristics: str | None = None
    init: str | None = None
    start: str | None = None
    add: tuple[str, ...] = ()
    off: tuple[str, ...] = ()
    parser: str = "spacy"
    reparse: bool = False
    slang: str | None = None
    graphs: tuple[str, ...] = ()
    chromosome: str | None = None
    partial: tuple[str, ...] = ()
    weight: tuple[str, ...] = ()  # each is FILE=NUMBER

    def __post_init__(self) -> None:
        if self.chromosome not in (None, *CHROMOSOMES):
            raise EvocorefError(
                f"--chromosome must be one of {', '.join(CHROMOSOMES)}, not {self.chromosome!r}"
            )
        if self.start not in (None, *STARTS):
            raise EvocorefError(f"--start must be one of {', '.join(STARTS)}, not {self.start!r}")
        if self.start in FROM_INIT and not self.init:
            raise EvocorefError(f"--start {self.start} needs a model: add --init")
        for given in self.weight:
            split_weight(given)


def split_weight(given: str) -> tuple[str, float]:
    """Parse a value of --weight, such as `mine.jsonl=2`."""
    path, _, number = given.rpartition("=")
    if not (path and re.fullmatch(r"\d{1,4}(\.\d*)?|\.\d+", number)):
        raise EvocorefError(
            f"--weight takes a file and a number from 0 up, as in mine.jsonl=2, not {given!r}"
        )
    return path, float(number)


_RUN_NAMES = tuple(field.name for field in fields(RunSettings))
SETTING_NAMES = (*_RUN_NAMES, *(field.name for field in fields(SearchSettings)))


def split_settings(given: Mapping[str, Any]) -> tuple[RunSettings, dict[str, Any]]:
    """Check the given settings, and separate the search's, whose defaults are not yet known."""
    run: dict[str, Any] = {}
    search = {}
    for name, value in given.items():
        if name == "add":
            run[name] = tuple(
                a if isinstance(a, UserPart) else str(a) for a in registry.as_added(value or ())
            )
        elif name in _LISTS:
            run[name] = tuple(map(str, [value] if isinstance(value, str | PathLike) else value or ()))
        elif name in _RUN_NAMES:
            run[name] = str(value) if isinstance(value, PathLike) else value
        else:
            search[name] = load_part(name, value)
    SearchSettings(**search)
    return RunSettings(**run), search


def settings_record(run: RunSettings, search: SearchSettings) -> dict[str, Any]:
    """The settings as run.json stores them. Paths are absolute, so that a run resumes from any folder."""
    record = asdict(run) | asdict(search)
    record["budget"] = record.pop("evaluations")  # there, `evaluations` is how many were made
    for name in _PATHS:
        if value := record[name]:
            record[name] = _absolute(value) if isinstance(value, str) else list(map(_absolute, value))
    record["graphs"] = [GraphSource.of(value).absolute() for value in run.graphs]
    if run.init and Path(run.init).exists():
        record["init"] = _absolute(run.init)
    return record


def _absolute(path: str) -> str:
    return path if path == "-" or isinstance(path, UserPart) else str(Path(path).absolute())
