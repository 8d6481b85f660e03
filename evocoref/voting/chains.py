"""What a heuristic of the second pass is given: the chains that the first pass built, as arrays."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.ballots import NONE
from evocoref.voting.graph import MentionGraph
from evocoref.voting.sides import Candidates, Mentions


class ChainsSoFar:
    """For each edge, its candidate's chain as it stood before the anaphor.

    A condition is a boolean for each of `mentions`, such as `chain.mentions.type == "he"`.
    """

    def __init__(self, graph: MentionGraph, probabilities: NDArray, parents: NDArray) -> None:
        """`probabilities` are those of the edges, and `parents` each mention's antecedent or NONE."""
        self._graph, self._parents, count = graph, parents.tolist(), len(parents)
        self.mentions = Mentions(graph, np.arange(count))
        self.link_probability = probabilities
        roots = list(range(count))
        for mention, parent in enumerate(self._parents):
            if parent != NONE:
                roots[mention] = roots[parent]
        self._roots = np.array(roots, np.int64)
        self._chains = self._roots[graph.antecedents]
        # With the mentions sorted by chain, each edge's chain so far is the run from `_starts` to `_ends`.
        self._order = np.argsort(self._roots, kind="stable")
        places = self._roots[self._order] * count + self._order
        self._starts, self._ends, self._whole_ends = (
            np.searchsorted(places, self._chains * count + before) for before in (0, graph.anaphors, count)
        )

    @property
    def size(self) -> NDArray:
        return self._ends - self._starts

    @cached_property
    def probability(self) -> NDArray:
        """By the first pass, that the anaphor joins this chain through any of its candidates."""
        _, options = np.unique(self._graph.anaphors * len(self._roots) + self._chains, return_inverse=True)
        return np.bincount(options, self.link_probability)[options]

    def count(self, condition: NDArray) -> NDArray:
        """How many of the chain's mentions so far meet a condition."""
        totals = _running_total(condition[self._order])
        return totals[self._ends] - totals[self._starts]

    def latest(self, condition: NDArray) -> tuple[Mentions, NDArray]:
        """The last of them that meets it, and whether there is one."""
        places = np.maximum.accumulate(np.where(condition[self._order], np.arange(len(self._order)), NONE))
        found = places[self._ends - 1]
        return Mentions(self._graph, self._order[found]), found >= self._starts

    def holds(self, values: NDArray, wanted: NDArray, condition: NDArray) -> NDArray:
        """Whether one that meets it has the edge's `wanted` number as its own in `values`."""
        members, width = np.flatnonzero(condition), int(max(values.max(), wanted.max(initial=0))) + 2
        if not len(members):
            return np.zeros(len(wanted), bool)
        held, firsts = np.unique(self._roots[members] * width + values[members] + 1, return_index=True)
        sought = self._chains * width + wanted + 1
        places = np.minimum(np.searchsorted(held, sought), len(held) - 1)
        return (held[places] == sought) & (members[firsts[places]] < self._graph.anaphors)

    def followers(self, condition: NDArray) -> NDArray:
        """How many later mentions that meet it hang from the anaphor, and would come along with it."""
        totals = condition.astype(int).tolist()
        for mention in reversed(range(len(totals))):
            if self._parents[mention] != NONE:
                totals[self._parents[mention]] += totals[mention]
        return (np.array(totals) - condition)[self._graph.anaphors]

    def count_in_all(self, condition: NDArray) -> NDArray:
        """As `count` over the whole document, less the anaphor and its followers."""
        totals, anaphors = _running_total(condition[self._order]), self._graph.anaphors
        own = (self._roots[anaphors] == self._chains) * (self.followers(condition) + condition[anaphors])
        return totals[self._whole_ends] - totals[self._starts] - own

    def reach(self, condition: NDArray) -> NDArray:
        """The probability that the candidate is, or leads back to, a mention that meets a condition."""
        graph, found = self._graph, condition.astype(float).tolist()
        open_edges = ~condition[graph.anaphors]
        edges = (
            own[open_edges].tolist() for own in (graph.anaphors, graph.antecedents, self.link_probability)
        )
        for anaphor, antecedent, probability in zip(*edges, strict=True):
            found[anaphor] += probability * found[antecedent]
        return np.array(found)[graph.antecedents]


def _running_total(condition: NDArray) -> NDArray:
    return np.concatenate([[0], np.cumsum(condition, dtype=np.int32)])


def chain_of(candidate: Candidates) -> ChainsSoFar:
    """The candidate's chain so far. Only a heuristic with `second_pass=True` can ask for it."""
    if ChainsSoFar not in candidate.graph.remembered:
        raise ValueError("there are no chains yet. Mark it @heuristic(second_pass=True)")
    return candidate.graph.remembered[ChainsSoFar]
