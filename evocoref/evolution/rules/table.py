"""The features of every link, and rules over them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit

ANAPHOR, CANDIDATE, EDGE = range(3)  # whose feature it is
CODES = 256  # the most values of one feature
MOST_CONDITIONS = 4
MOST_VALUES = 3  # that one condition lists
# The length of a rule is counted in words of its sentence, and these add to it.
DENIAL_COST = 3  # for each value that is refused, since "neither... nor" is harder to read
THRESHOLD_COST = 1
LEXICAL_COST = 5  # for each word that is a value: among so many, some fit the labels by chance
WORDS_PER_CONDITION = 5  # the penalty is for this many


class WordLimit(NamedTuple):
    sentence: int
    estimate: int  # the sum of `Features.words` that usually gives such a sentence


SHORT, LONG = WordLimit(20, 14), WordLimit(40, 26)


class CodeTest(NamedTuple):
    """A condition: bit `c` of `accepted` is set if it accepts the code `c`."""

    feature: int
    accepted: int


CodedRule = tuple[CodeTest, ...]  # sorted, and with at most one test of each feature


class _TestCost(NamedTuple):
    words: float
    extra: float  # the price of its denials, thresholds and lexical values
    sense: int  # 1 if it is known to favour a link, and -1 if it is known to speak against one


_FORBIDDEN = _TestCost(np.inf, 0, 0)


@dataclass(frozen=True)
class Features:
    sizes: NDArray  # how many codes each has
    ordered: NDArray  # its codes are bands of a number, and a test accepts a run of them
    open: NDArray  # code 0 stands for all the labels that cannot be listed
    lexical: NDArray  # its labels are words of the text
    words: NDArray  # by feature and code, about how many words it takes to state that value
    senses: NDArray  # by feature and code, higher where a value is known to favour a link more
    most_words: int = LONG.estimate
    _costs: dict[CodeTest, _TestCost] = field(default_factory=dict)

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
        """A rule's complexity, in conditions of a usual length. Infinite if the rule is not allowed."""
        costs = list(map(self._cost, rule))
        senses = {cost.sense for cost in costs}
        if (
            len(rule) > MOST_CONDITIONS
            or sum(cost.words for cost in costs) > self.most_words
            or {1, -1} <= senses
        ):
            return np.inf
        return sum(cost.words + cost.extra for cost in costs) / WORDS_PER_CONDITION

    def sign(self, rule: CodedRule) -> int:
        """The sign that a rule's weight must have, or 0 if it may have either."""
        return next((sense for test in rule if (sense := self._cost(test).sense)), 0)

    def _cost(self, test: CodeTest) -> _TestCost:
        if test not in self._costs:
            self._costs[test] = self._measured(test)
        return self._costs[test]

    def _measured(self, test: CodeTest) -> _TestCost:
        feature, size = test.feature, self.sizes.item(test.feature)
        accepted, senses = lookup(test.accepted)[:size].astype(bool), self.senses[feature, :size]
        sense = int(senses[accepted].min() >= senses[~accepted].max())
        sense -= int(senses[accepted].max() <= senses[~accepted].min())
        if senses.any() and not sense:
            return _FORBIDDEN  # such as a middling distance, which could hide a wrong sign
        if self.ordered[feature]:
            thresholds = int(np.count_nonzero(np.diff(accepted)))
            return _TestCost(
                self.words.item(feature, int(accepted.argmax())), THRESHOLD_COST * thresholds**2, sense
            )
        listed, negated = accepted != self.is_negated(test), size > 2 and self.is_negated(test)
        count, lexical = int(listed.sum()), self.lexical.item(feature)
        # A list of words to reject would only overfit the training data.
        if count > min(MOST_VALUES, size // 2) or (negated and lexical):
            return _FORBIDDEN
        words = int(self.words[feature, :size] @ listed) + negated
        return _TestCost(words, count * (DENIAL_COST * negated + LEXICAL_COST * lexical), sense)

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
    sentence_words: Callable[[CodedRule], int] = len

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
