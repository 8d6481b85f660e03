"""The arguments of a heuristic: the anaphors or the candidates of all edges, with attributes as arrays."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.columns import with_checks
from evocoref.voting.graph import MentionGraph

Result = TypeVar("Result")


class Mentions:
    """Some of a graph's mentions. `mentions.number` is an array with the `number` of each."""

    def __init__(self, graph: MentionGraph, rows: NDArray) -> None:
        self.graph, self.rows = graph, rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getattr__(self, attribute: str) -> Any:
        value = self.each(attribute)
        setattr(self, attribute, value)
        return value

    def each(self, attribute: str | Callable[[Any], Any]) -> Any:
        """An attribute's array, given its name or a function from a profile to a string, number or set."""
        column = self.graph.column(attribute).take(self.rows)
        if not isinstance(attribute, str):
            return with_checks(column, getattr(attribute, "__name__", "an attribute"), None)
        return with_checks(column, attribute, self.graph.declarations.get(attribute))


class Candidates(Mentions):
    """The candidate of each edge. It also has the attributes of `CandidatePlace`."""

    def __init__(self, graph: MentionGraph) -> None:
        super().__init__(graph, graph.antecedents)
        for name, column in graph.distances().items():
            setattr(self, name, with_checks(column, name, graph.declarations[name]))
        self._first_edges = graph.offsets[graph.anaphors]

    def nearer(self, condition: NDArray) -> NDArray:
        """How many of the anaphor's nearer candidates meet a condition."""
        before = np.cumsum(condition, dtype=np.int32) - condition
        return before - before.take(self._first_edges)

    def anywhere(self, condition: NDArray) -> NDArray:
        """Whether any of the anaphor's candidates meets a condition."""
        met = np.zeros(len(self.graph.profiles), bool)
        met[self.graph.anaphors[condition]] = True
        return met.take(self.graph.anaphors)


def shared(function: Callable[[Mentions, Candidates], Result]) -> Callable[[Mentions, Candidates], Result]:
    """Cache a function of the edges, so that it runs once however many heuristics call it."""

    @wraps(function)
    def once(anaphor: Mentions, candidate: Candidates) -> Result:
        if function not in candidate.graph.remembered:
            candidate.graph.remembered[function] = function(anaphor, candidate)
        return candidate.graph.remembered[function]

    return once
