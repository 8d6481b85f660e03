"""The features of every link, and rules over them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit

ANAPHOR, CANDIDATE, EDGE = range(3)  # whose feature it is
CODES = 256  # the most values of one feature
MOST_CONDITIONS = 4
MOST_VALUES = 5  # that one condition lists
VALUE_COST = 0.5  # of each listed value after the first, in conditions
WORD_COST = 1.0  # more for each value of an open list: among so many, some fit the labels by chance
DENIAL_COST = 0.3  # more for each value that is refused, since "neither... nor" is harder to read


class CodeTest(NamedTuple):
    """A condition: bit `c` of `accepted` is set if it accepts the code `c`."""

    feature: int
    accepted: int


CodedRule = tuple[CodeTest, ...]  # sorted, and with at most one test of each feature


class Features(NamedTuple):
    sizes: NDArray  # how many codes each has
    ordered: NDArray  # its codes are bands of a number, and a test accepts a run of them
    open: NDArray  # code 0 stands for all the rare labels, which cannot be listed

    def everything(self, feature: int) -> int:
        return (1 << self.sizes.item(feature)) - 1

    def is_negated(self, test: CodeTest) -> bool:
        """Whether a test is written as the labels that it rejects, with "is not"."""
        if self.open.item(test.feature):
            return bool(test.accepted & 1)
        return 2 * test.accepted.bit_count() > self.sizes.item(test.feature)

    def listed(self, test: CodeTest) -> int:
        """The codes that the written test lists, as bits."""
        return test.accepted ^ self.everything(test.feature) * self.is_negated(test)

    def length(self, rule: CodedRule) -> float:
        """A rule's complexity: its conditions, plus a cost for further values. Infinite if it is too long."""
        length = float(len(rule)) if len(rule) <= MOST_CONDITIONS else np.inf
        for test in rule:
            if not self.ordered.item(test.feature):
                count = self.listed(test).bit_count()
                refuses = self.sizes.item(test.feature) > 2 and self.is_negated(test)
                # A list of words to reject would only overfit the training data.
                if count > MOST_VALUES or (refuses and self.open.item(test.feature)):
                    return np.inf
                length += VALUE_COST * (count - 1) + DENIAL_COST * count * refuses
                length += WORD_COST * count * self.open.item(test.feature)
        return length

    def normalised(self, tests: list[CodeTest]) -> CodedRule:
        """Merge the tests of each feature, and drop those that accept everything or nothing."""
        accepted: dict[int, int] = {}
        for feature, bits in tests:
            accepted[feature] = accepted.get(feature, bits) & bits
        return tuple(
            CodeTest(f, bits) for f, bits in sorted(accepted.items()) if 0 < bits < self.everything(f)
        )


@lru_cache(maxsize=1 << 14)
def lookup(accepted: int) -> NDArray:
    """Unpack the bits of accepted codes into a table with an entry for each code."""
    return np.unpackbits(np.frombuffer(accepted.to_bytes(CODES // 8, "little"), np.uint8), bitorder="little")


class EdgeIndex(NamedTuple):
    numbers: NDArray
    anaphors: NDArray
    antecedents: NDArray


@dataclass(frozen=True)
class Table:
    """Feature `f` is row `rows[f]` of `of_edges` or, for one of a mention, of `of_mentions`."""

    features: Features
    scopes: NDArray
    rows: NDArray
    of_mentions: NDArray  # uint8
    of_edges: NDArray  # uint8
    edges: EdgeIndex

    def some(self, numbers: NDArray) -> EdgeIndex:
        return EdgeIndex(*(column.take(numbers) for column in self.edges))

    def _column(self, feature: int, edges: EdgeIndex) -> tuple[NDArray, NDArray]:
        scope = self.scopes.item(feature)
        codes = (self.of_edges if scope == EDGE else self.of_mentions)[self.rows.item(feature)]
        return codes, (edges.anaphors, edges.antecedents, edges.numbers)[scope]

    def codes(self, edges: EdgeIndex) -> NDArray:
        """A row for each feature, and a column for each of some edges."""
        found = np.empty((len(self.rows), len(edges.numbers)), np.uint8)
        for feature, row in enumerate(found):
            _gather(*self._column(feature, edges), row)
        return found

    def firing(self, rule: CodedRule, edges: EdgeIndex) -> NDArray:
        """The indices, among some edges, of those that meet a rule."""
        places = np.arange(len(edges.numbers), dtype=np.int32)
        for feature, accepted in reversed(rule):  # features of edges come last, and rule out most
            places = places[: _keep(places, *self._column(feature, edges), lookup(accepted))]
        return places.copy()


@cached_njit(nogil=True)
def _gather(codes: NDArray, rows: NDArray, found: NDArray) -> None:
    for place in range(len(rows)):
        found[place] = codes[np.uint32(rows[place])]


@cached_njit(nogil=True)
def _keep(places: NDArray, codes: NDArray, rows: NDArray, accepted: NDArray) -> int:
    """Move the accepted places to the front, and count them."""
    count = 0
    for index in range(len(places)):
        place = places[index]
        places[count] = place
        count += accepted[codes[np.uint32(rows[np.uint32(place)])]]
    return count
