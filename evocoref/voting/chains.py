"""The chains that the first pass built, as arrays for second-pass heuristics."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.ballots import NONE, offsets_of
from evocoref.voting.graph import MentionGraph
from evocoref.voting.mention_arrays import Candidates, Mentions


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
        """The number of mentions in the chain so far."""
        return self._ends - self._starts

    @cached_property
    def probability(self) -> NDArray:
        """The first pass's probability that the anaphor joins this chain, through any of its mentions."""
        _, options = np.unique(self._graph.anaphors * len(self._roots) + self._chains, return_inverse=True)
        return np.bincount(options, self.link_probability)[options]

    def count(self, condition: NDArray) -> NDArray:
        """How many of the chain's mentions so far meet a condition."""
        totals = offsets_of(condition[self._order])
        return totals[self._ends] - totals[self._starts]

    def latest(self, condition: NDArray) -> tuple[Mentions, NDArray]:
        """The chain's last mention so far that meets a condition, and whether there is one."""
        places = np.maximum.accumulate(np.where(condition[self._order], np.arange(len(self._order)), NONE))
        found = places[self._ends - 1]
        return Mentions(self._graph, self._order[found]), found >= self._starts

    def contains(self, values: NDArray, wanted: NDArray, condition: NDArray) -> NDArray:
        """Whether the chain so far has a mention that meets a condition, and whose value is the one wanted.

        `values` has a number for each mention, and `wanted` one for each edge.
        """
        members, width = np.flatnonzero(condition), int(max(values.max(), wanted.max(initial=0))) + 2
        if not len(members):
            return np.zeros(len(wanted), bool)
        held, firsts = np.unique(self._roots[members] * width + values[members] + 1, return_index=True)
        sought = self._chains * width + wanted + 1
        places = np.minimum(np.searchsorted(held, sought), len(held) - 1)
        return (held[places] == sought) & (members[firsts[places]] < self._graph.anaphors)

    def followers(self, condition: NDArray) -> NDArray:
        """How many later mentions meet a condition and link back to the anaphor, directly or not."""
        totals = condition.astype(int).tolist()
        for mention in reversed(range(len(totals))):
            if self._parents[mention] != NONE:
                totals[self._parents[mention]] += totals[mention]
        return (np.array(totals) - condition)[self._graph.anaphors]

    def count_in_all(self, condition: NDArray) -> NDArray:
        """Like `count`, but over the whole document, and without the anaphor and its `followers`."""
        totals, anaphors = offsets_of(condition[self._order]), self._graph.anaphors
        excluded = (self._roots[anaphors] == self._chains) * (self.followers(condition) + condition[anaphors])
        return totals[self._whole_ends] - totals[self._starts] - excluded

    def probability_of_reaching(self, condition: NDArray) -> NDArray:
        """The probability that the candidate is, or leads back to, a mention that meets a condition."""
        graph, found = self._graph, condition.astype(float).tolist()
        open_edges = ~condition[graph.anaphors]
        edges = (
            array[open_edges].tolist() for array in (graph.anaphors, graph.antecedents, self.link_probability)
        )
        for anaphor, antecedent, probability in zip(*edges, strict=True):
            found[anaphor] += probability * found[antecedent]
        return np.array(found)[graph.antecedents]


def chain_of(candidate: Candidates) -> ChainsSoFar:
    """The candidate's chain so far. Only a heuristic with `second_pass=True` can call this."""
    if ChainsSoFar not in candidate.graph.remembered:
        raise ValueError("chain_of() needs the first pass's chains. Mark it @heuristic(second_pass=True)")
    return candidate.graph.remembered[ChainsSoFar]
