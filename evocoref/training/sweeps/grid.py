"""A sweep's grid: the settings that it may vary, and their values."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import product
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.evolution import SearchSettings
from evocoref.evolution.settings import PARTS, WORKER_SETTINGS
from evocoref.training.parts import load_part

Grid = dict[str, list[Any]]
Point = dict[str, Any]

EACH = "each"  # as a value of `without`: no heuristic, then every one in turn
VOTE_SETTINGS = ("heuristics", "init", "parser", "reparse")  # each of their combinations has its own ballots
SEARCH_SETTINGS = tuple(
    field.name for field in fields(SearchSettings) if field.name not in ("seed", *WORKER_SETTINGS)
)
NAMES = (*SEARCH_SETTINGS, "start", "share", "without", *VOTE_SETTINGS)


def _boolean(text: str) -> bool:
    return bool(("false", "true").index(text.lower()))


_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    **dict.fromkeys(("pc", "pm", "step", "pull", "share"), (float, "numbers")),
    **dict.fromkeys(
        ("population", "generations", "patience", "evaluations", "restart", "elite", "tournament"),
        (int, "whole numbers"),
    ),
    "reparse": (_boolean, "true or false"),
}


def parse_grid(flags: Iterable[str]) -> Grid:
    """Parse flags such as `pc=0.5,0.7`. A setting that is named twice gets the values of both."""
    grid: Grid = {}
    for flag in flags:
        name, _, values = flag.partition("=")
        if not values.strip():
            raise EvocorefError(f"--grid takes a setting and its values, as in pc=0.5,0.7, not {flag!r}")
        grid.setdefault(name.strip(), []).extend(filter(None, map(str.strip, values.split(","))))
    return grid


def checked_grid(grid: Mapping[str, Iterable[Any]]) -> Grid:
    """Check a grid, convert each value to its setting's type, and drop repeated values."""
    checked = {}
    for name, values in grid.items():
        if name not in NAMES:
            hint = "Use --seeds" if name == "seed" else f"It can vary {', '.join(NAMES)}"
            raise EvocorefError(f"--grid cannot vary {name!r}. {hint}")
        read, expected = _READERS.get(name, (str, ""))
        given = [] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
        if not given:
            raise EvocorefError(f"--grid {name} needs a list of values")
        if name in PARTS:
            checked[name] = list(dict.fromkeys(load_part(name, value) for value in given))
            continue
        texts = list(map(str, given))
        try:
            checked[name] = list(dict.fromkeys(map(read, texts)))
        except ValueError as error:
            raise EvocorefError(f"--grid {name} takes {expected}, not {','.join(texts)!r}") from error
    if not all(0 < share <= 1 for share in checked.get("share", ())):
        raise EvocorefError("--grid share is a share of the training documents: above 0 and at most 1")
    return checked


def needs_budget(grid: Grid) -> bool:
    """Whether the grid compares searches that make different numbers of evaluations in a generation."""
    return "evaluations" not in grid and any(len(grid.get(name, ())) > 1 for name in ("engine", "population"))


def points(grid: Grid) -> Iterator[Point]:
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))


def only(settings: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name in names}
