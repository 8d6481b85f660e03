"""Scoring rules on a sample, by bitsets: the estimated gain of each, and the best condition to add to one."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.kernel.lanes import (
    EVERY_LANE,
    LANES,
    add,
    first_lane,
    load,
    multiply,
    repeat,
    store,
    where,
    without_first_lane,
)
from evocoref.evolution.rules.layout import LaneLayout
from evocoref.evolution.rules.softmax import L2, LinkOptions, softmax
from evocoref.evolution.rules.table import (
    CODES,
    DENIAL_COST,
    LEXICAL_COST,
    MOST_CONDITIONS,
    MOST_VALUES,
    WORDS_PER_CONDITION,
    CodedRule,
    CodeTest,
    Features,
    lookup,
)

_EVERY_LINK = CodeTest(-1, 0)
_TEST_SAMPLE = 6000  # the most links on which to look for a test


class RuleScorer:
    """Estimates the fitness of rules: their gain in the loss, less `penalty` times their length."""

    def __init__(
        self, features: Features, codes: NDArray, choices: LinkOptions, logits: NDArray, penalty: float
    ) -> None:
        self.features, self.choices, self.penalty = features, choices, penalty
        self._layout = LaneLayout.of(choices)
        self.codes = codes.take(self._layout.links.ravel(), axis=1)
        self._bitsets = _Bitsets(self.codes)
        self._set(logits)

    def _set(self, logits: NDArray) -> None:
        now, importance = softmax(self.choices, logits), self.choices.importance[self.choices.mentions]
        slopes, predicted = importance * (now.wanted - now.predicted), now.predicted
        columns = slopes, importance * predicted * (1 - predicted), predicted
        self._slopes, self._curvatures, self._predicted = map(self._layout.spread, columns)

    def under(self, logits: NDArray) -> "RuleScorer":
        """A scorer of the same links under other logits."""
        other = copy(self)
        other._set(logits)
        return other

    def gains(self, rules: Sequence[CodedRule]) -> NDArray:
        """Estimate how much each rule would lower the loss, with a weight of the sign that it may have."""
        rows = np.array([self._bitsets.rows(rule) for rule in rules], np.int64).reshape(-1, MOST_CONDITIONS)
        *_, blocks, importance = self._layout
        signs = np.array(list(map(self.features.sign, rules)), np.int64)
        return _gains(self._bitsets.table, rows, signs, blocks, importance, self._slopes, self._predicted)

    def fitness(self, rules: Sequence[CodedRule]) -> list[float]:
        return (self.gains(rules) - self.penalty * np.array(list(map(self.features.length, rules)))).tolist()

    def best_test(self, rule: CodedRule, features: Sequence[int]) -> CodeTest:
        """Find the test of one of these features that is estimated to improve a rule most."""
        places = _places(self._bitsets.table, np.array(self._bitsets.rows(rule)))
        stride = len(places) // _TEST_SAMPLE + 1
        places = places[features[0] % stride :: stride].copy()
        known = self.features
        described = known.sizes, known.ordered, known.open, known.lexical, known.words
        links = self._slopes.ravel(), self._curvatures.ravel()
        feature, accepted = _best_test(
            places,
            self.codes,
            *links,
            np.array(features),
            *described,
            self.penalty / stride / WORDS_PER_CONDITION,
        )
        return CodeTest(feature, int.from_bytes(np.packbits(accepted, bitorder="little").tobytes(), "little"))


class _Bitsets:
    """A row of `table` for each test that has been used, with a bit for each link."""

    def __init__(self, codes: NDArray) -> None:
        self._codes, self._rows = codes, {_EVERY_LINK: 0}
        self.table = np.empty((1024, codes.shape[1] // LANES), np.uint64)
        _pack(codes[0], np.ones(CODES, np.uint8), self.table[0])

    def rows(self, rule: CodedRule) -> list[int]:
        found = [self._rows.get(test) or self._add(test) for test in rule]
        return found + [0] * (MOST_CONDITIONS - len(found))

    def _add(self, test: CodeTest) -> int:
        row = self._rows[test] = len(self._rows)
        if row == len(self.table):
            self.table = np.concatenate([self.table, np.empty_like(self.table)])
        _pack(self._codes[test.feature], lookup(test.accepted), self.table[row])
        return row


@cached_njit(nogil=True)
def _pack(codes: NDArray, accepted: NDArray, bitset: NDArray) -> None:
    for word in range(len(bitset)):
        bits, word_codes = np.uint64(0), codes[LANES * word : LANES * word + LANES]
        for bit in range(LANES):
            bits |= np.uint64(accepted[word_codes[bit]]) << np.uint64(bit)
        bitset[word] = bits


@cached_njit(nogil=True)
def _met(table: NDArray, rows: NDArray, met: NDArray) -> None:
    met.fill(EVERY_LANE)
    for row in rows:
        bitset = table[row]
        for word in range(len(met)):
            met[word] &= bitset[word]


@cached_njit(nogil=True)
def _places(table: NDArray, rows: NDArray) -> NDArray:
    met, places, count = np.empty(table.shape[1], np.uint64), np.empty(LANES * table.shape[1], np.uint32), 0
    _met(table, rows, met)
    for word in range(len(met)):
        bits = met[word]
        while bits:
            places[count] = LANES * word + np.int64(first_lane(bits))
            count += 1
            bits = without_first_lane(bits)
    return places[:count]


@cached_njit(nogil=True)
def _gain(slope: float, curvature: float) -> float:
    """Newton's G²/2H for a small step. It grows more slowly for a large one, as the real gain does."""
    slope, curvature = abs(slope), max(curvature, 0.0) + L2
    return (slope + curvature) * np.log1p(slope / curvature) - slope


@cached_njit(nogil=True)
def _gains(
    table: NDArray,
    rules: NDArray,
    signs: NDArray,
    blocks: NDArray,
    importance: NDArray,
    slopes: NDArray,
    predicted: NDArray,
) -> NDArray:
    gains, met = np.empty(len(rules)), np.empty(table.shape[1], np.uint64)
    sums = np.empty((2, LANES), np.float32)
    zero, one, minus_one = repeat(sums, 0), repeat(sums, 1), repeat(sums, -1)
    for number in range(len(rules)):
        _met(table, rules[number], met)
        slope = curvature = zero
        for block in range(len(blocks) - 1):
            total = zero
            for row in range(blocks[block], blocks[block + 1]):
                slope = where(met[row], add(slope, load(slopes, row)), slope)
                total = where(met[row], add(total, load(predicted, row)), total)
            # A mention adds P(1 - P), where P is the total probability of its links that fire.
            variance = multiply(total, add(one, multiply(minus_one, total)))
            curvature = add(curvature, multiply(load(importance, block), variance))
        store(sums, 0, slope)
        store(sums, 1, curvature)
        total_slope = sums[0].sum()
        gains[number] = _gain(total_slope, sums[1].sum()) if total_slope * signs[number] >= 0 else 0.0
    return gains


@cached_njit(nogil=True)
def _best_test(
    places: NDArray,
    codes: NDArray,
    slopes: NDArray,
    curvatures: NDArray,
    features: NDArray,
    sizes: NDArray,
    ordered: NDArray,
    is_open: NDArray,
    lexical: NDArray,
    words: NDArray,
    word_penalty: float,
) -> tuple[int, NDArray]:
    derivatives = np.empty((len(places), 2), np.float32)
    for index in range(len(places)):
        derivatives[index, 0], derivatives[index, 1] = slopes[places[index]], curvatures[places[index]]
    best, best_feature, accepted = -np.inf, features[0], np.zeros(CODES, np.bool_)
    for feature in features:
        size, row = sizes[feature], codes[feature]
        sums = np.zeros((size, 2), np.float32)
        for index in range(len(places)):
            code = row[places[index]]
            sums[code, 0] += derivatives[index, 0]
            sums[code, 1] += derivatives[index, 1]
        all_slope, all_curvature = sums[:, 0].sum(), sums[:, 1].sum()
        # The best set of labels is a run from one end, once they are sorted by the step that each wants.
        order = np.arange(size) if ordered[feature] else np.argsort(sums[:, 0] / (sums[:, 1] + 10 * L2))
        order = order[order != 0] if is_open[feature] else order
        for run in (order, order[::-1].copy()):
            slope = curvature = cost = 0.0
            for count in range(size - 1 if ordered[feature] else min(size // 2, MOST_VALUES)):
                slope += sums[run[count], 0]
                curvature += sums[run[count], 1]
                inside, outside = _gain(slope, curvature), _gain(all_slope - slope, all_curvature - curvature)
                if ordered[feature]:
                    cost = float(words[feature, run[count]])
                else:
                    cost += words[feature, run[count]] + LEXICAL_COST * lexical[feature]
                    denials = DENIAL_COST * (count + 1) * (size > 2)
                    outside = -np.inf if lexical[feature] else outside - word_penalty * denials
                gain = max(inside, outside) - word_penalty * cost
                if gain > best:
                    best, best_feature = gain, feature
                    accepted[:size], accepted[size:] = outside > inside, False
                    accepted[run[: count + 1]] = outside <= inside
    return best_feature, accepted
