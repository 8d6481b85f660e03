"""How far a discovery has got, and its checkpoint."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from evocoref.errors import InputError
from evocoref.evolution.checkpoint import START_AFRESH
from evocoref.evolution.rules.rounds import State
from evocoref.evolution.rules.table import Test, Tests
from evocoref.model import read_record
from evocoref.rules.rule import Rule
from evocoref.storage.files import atomic_write

FORMAT_VERSION = 1
CHECKPOINT = "checkpoint.json"


class Point(NamedTuple):
    """The rules after one round, with their fitness."""

    rules: list[tuple[Rule, float]]  # each with its weight
    train: float
    held_out: float | None

    @property
    def conditions(self) -> int:
        return sum(len(rule.conditions) for rule, _ in self.rules)


def front_of(points: Sequence[Point], on_held_out: bool) -> list[Point]:
    """The points that no other beats with as few conditions, the simplest first."""

    def score(point: Point) -> float:
        return (point.held_out or 0.0) if on_held_out else point.train

    front: list[Point] = []
    for point in sorted(points, key=lambda own: (own.conditions, -score(own))):
        if not front or score(point) > score(front[-1]):
            front.append(point)
    return front


@dataclass
class Progress:
    identity: dict[str, Any]  # all that the result depends on, by flag
    points: list[Point] = field(default_factory=list)
    state: State = field(default_factory=State)  # of the pass under way
    features: str = ""  # a digest of what that state's codes stand for

    def save(self, path: Path) -> None:
        record = {
            "format_version": FORMAT_VERSION,
            "identity": self.identity,
            "points": [[[(r.to_json(), w) for r, w in p.rules], p.train, p.held_out] for p in self.points],
            "weights": list(self.state.weights.items()),
            "runners_up": self.state.runners_up,
            "price": self.state.price,
            "features": self.features,
        }
        with atomic_write(path) as file:
            json.dump(record, file)

    @classmethod
    def load(cls, path: Path, identity: Mapping[str, Any]) -> "Progress":
        record = read_record(path)
        if record.get("format_version") != FORMAT_VERSION:
            raise InputError(path, None, f"its format_version is not {FORMAT_VERSION}. Upgrade evocoref")
        try:
            changed = [name for name, own in identity.items() if record["identity"].get(name) != own]
            points = [
                Point([(Rule.from_json(rule, str(path)), weight) for rule, weight in rules], *scores)
                for rules, *scores in record["points"]
            ]
            weights = {_tests(rule): float(weight) for rule, weight in record["weights"]}
            state = State(weights, tuple(map(_tests, record["runners_up"])), float(record["price"]))
            progress = cls(dict(identity), points, state, record["features"])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(path, None, f"this checkpoint is damaged. Restore it, {START_AFRESH}") from error
        if changed:
            cause = f"this run differs from the checkpoint's in {', '.join(changed)}. Change that back"
            raise InputError(path, None, f"{cause}, {START_AFRESH}")
        return progress


def _tests(stored: Sequence[Sequence[int]]) -> Tests:
    return tuple(Test(*own) for own in stored)
