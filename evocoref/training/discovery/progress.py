"""The results of a discovery's rounds so far, and its checkpoint file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from evocoref.evolution.checkpoint import damaged_checkpoint, different_run
from evocoref.evolution.rules.rounds import RoundState
from evocoref.evolution.rules.table import CodedRule, CodeTest
from evocoref.model import read_record
from evocoref.rules.rule import Rule
from evocoref.storage.files import atomic_write
from evocoref.storage.upgrades import format_version

CHECKPOINT_FORMAT = 1


class RoundResult(NamedTuple):
    """The rules after one round, with their fitness."""

    rules: list[tuple[Rule, float]]  # each with its weight
    train: float
    held_out: float | None

    @property
    def conditions(self) -> int:
        return sum(len(rule.conditions) for rule, _ in self.rules)


def front_of(results: Sequence[RoundResult], on_held_out: bool) -> list[RoundResult]:
    """The Pareto front: the results that no other beats with as few conditions, the simplest first."""

    def score(result: RoundResult) -> float:
        return (result.held_out or 0.0) if on_held_out else result.train

    front: list[RoundResult] = []
    for result in sorted(results, key=lambda result: (result.conditions, -score(result))):
        if not front or score(result) > score(front[-1]):
            front.append(result)
    return front


@dataclass
class DiscoveryProgress:
    identity: dict[str, Any]  # everything on which the result depends, by flag
    rounds: list[RoundResult] = field(default_factory=list)
    state: RoundState = field(default_factory=RoundState)  # of the pass under way
    features: str = ""  # a digest of the legend of that state's codes

    def save(self, path: Path) -> None:
        record = {
            "format_version": CHECKPOINT_FORMAT,
            "identity": self.identity,
            "points": [[[(r.to_json(), w) for r, w in p.rules], p.train, p.held_out] for p in self.rounds],
            "weights": list(self.state.weights.items()),
            "runners_up": self.state.runners_up,
            "price": self.state.penalty,
            "features": self.features,
        }
        with atomic_write(path) as file:
            json.dump(record, file)

    @classmethod
    def load(cls, path: Path, identity: Mapping[str, Any]) -> "DiscoveryProgress":
        record = read_record(path)
        format_version(record, path, CHECKPOINT_FORMAT)
        try:
            changed = [name for name, value in identity.items() if record["identity"].get(name) != value]
            rounds = [
                RoundResult([(Rule.from_json(rule, str(path)), weight) for rule, weight in rules], *scores)
                for rules, *scores in record["points"]
            ]
            weights = {_coded_rule(rule): float(weight) for rule, weight in record["weights"]}
            state = RoundState(weights, tuple(map(_coded_rule, record["runners_up"])), float(record["price"]))
            progress = cls(dict(identity), rounds, state, record["features"])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise damaged_checkpoint(path) from error
        if changed:
            raise different_run(path, changed)
        return progress


def _coded_rule(stored: Sequence[Sequence[int]]) -> CodedRule:
    return tuple(CodeTest(*test) for test in stored)
