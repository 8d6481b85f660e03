"""The rules adopted so far, on one sample of links: adopting, rewriting, removing and weighing them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from scipy.sparse import csc_array

from evocoref.evolution.rules.problem import Links
from evocoref.evolution.rules.softmax import L2, best_step, choices_mended, curvature, softmax
from evocoref.evolution.rules.table import LONG, SHORT, CodedRule, CodeTest, Table
from evocoref.voting.ballots import offsets_of

MAX_LOGIT = 15.0
LEAST_WORTH = 1.5  # a rule that gains less, beyond the penalty of its conditions, is likely to be chance
LONG_SHARE = 0.42  # of the rules; under a half, so that the median sentence stays short as others are removed
FIT_STEPS = 8


class RuleSet:
    """Rules with logits for weights. The rule without conditions sets the threshold, and is never removed."""

    def __init__(self, table: Table, links: Links, weights: dict[CodedRule, float], penalty: float) -> None:
        self.table, self.links, self.penalty = table, links, penalty
        self.weights: dict[CodedRule, float] = {}
        self.logits = links.base_logits.copy()
        self._firing: dict[CodedRule, NDArray] = {}
        for rule, weight in weights.items():
            self._add(rule, weight)

    def firing(self, rule: CodedRule) -> NDArray:
        if rule not in self._firing:
            self._firing[rule] = self.table.firing(rule, self.links.edges)
        return self._firing[rule]

    def _add(self, rule: CodedRule, weight: float) -> None:
        self.weights[rule] = self.weights.get(rule, 0.0) + weight
        self.logits[self.firing(rule)] += weight

    def _cost(self, rule: CodedRule) -> float:
        return self.penalty * self.table.features.length(rule)

    def most_words(self, *replaced: CodedRule) -> int:
        """The limit on the sentence of a new rule. It may be long only while most of the others are short."""
        others = [self.table.sentence_words(rule) for rule in self.weights if rule not in replaced]
        has_room = sum(words > SHORT.sentence for words in others) + 1 <= LONG_SHARE * (len(others) + 1)
        return (LONG if has_room else SHORT).sentence

    def _has_wrong_sign(self, rule: CodedRule, weight: float) -> bool:
        return weight * self.table.features.sign(rule) < 0

    def _evaluate(
        self, rules: Iterable[CodedRule], logits: NDArray, *replaced: CodedRule
    ) -> list[tuple[float, float, CodedRule]]:
        """Return each rule's gain less its penalty, its best weight and the rule, with the best first."""
        now, most_words = softmax(self.links.choices, logits), self.most_words(*replaced)

        def evaluated(rule: CodedRule) -> tuple[float, float, CodedRule]:
            if rule not in replaced and self.table.sentence_words(rule) > most_words:
                return -np.inf, 0.0, rule
            gain, weight = best_step(self.links.choices, now, self.firing(rule))
            is_allowed = rule in replaced or not self._has_wrong_sign(rule, weight)
            return gain - self._cost(rule) if is_allowed else -np.inf, weight, rule

        return sorted(map(evaluated, rules), reverse=True)

    def adopt(self, candidates: Sequence[CodedRule], count: int) -> list[float]:
        """Add up to `count` candidates by lazy greedy selection, and return the net gain of each."""
        ranked = self._evaluate((rule for rule in candidates if rule not in self.weights), self.logits)
        worths: list[float] = []
        while ranked and len(worths) < count and ranked[0][0] > LEAST_WORTH:
            worth, weight, rule = ranked.pop(0)
            self._add(rule, weight)
            worths.append(worth)
            # A rule's gain seldom rises when another is added, so only the best few are evaluated again.
            fresh: list[tuple[float, float, CodedRule]] = []
            while ranked and len(worths) < count and (not fresh or ranked[0][0] > fresh[0][0]):
                again, ranked = ranked[:4], ranked[4:]
                fresh = sorted(
                    fresh + self._evaluate((entry[2] for entry in again), self.logits), reverse=True
                )
            ranked = sorted(fresh + ranked, reverse=True)
        return worths

    def without(self, *rules: CodedRule) -> NDArray:
        """The links' logits without the votes of some rules."""
        logits = self.logits.copy()
        for rule in rules:
            logits[self.firing(rule)] -= self.weights[rule]
        return logits

    def rewrite(self, rule: CodedRule, variants: Iterable[CodedRule]) -> None:
        """Put the best variant in a rule's place, if it is worth more. Each shorter form is tried too."""
        shorter = (variant for variant in combinations(rule, len(rule) - 1) if variant)
        others = [variant for variant in dict.fromkeys([*variants, *shorter]) if variant not in self.weights]
        logits = self.without(rule)
        _, weight, best = self._evaluate([rule, *others], logits, rule)[0]
        if best != rule:
            self.logits = logits
            self.logits[self.firing(best)] += weight
            self.weights = dict((best, weight) if item[0] == rule else item for item in self.weights.items())

    def merge(self) -> None:
        """Merge two rules that differ in one test, if the saved penalty outweighs the lost gain."""
        choices = self.links.choices
        for first, second, union in list(self._mergers()):
            if union in self.weights or not {first, second} <= self.weights.keys():
                continue
            logits = self.without(first, second)
            [(worth, weight, _)] = self._evaluate([union], logits, first, second)
            costs = sum(self._cost(rule) + L2 / 2 * self.weights[rule] ** 2 for rule in (first, second))
            if worth > softmax(choices, logits).loss - softmax(choices, self.logits).loss - costs:
                del self.weights[first], self.weights[second]
                self.logits = logits
                self._add(union, weight)

    def _mergers(self) -> Iterator[tuple[CodedRule, CodedRule, CodedRule]]:
        features = self.table.features
        alike: dict[tuple[CodedRule, int], tuple[CodeTest, CodedRule]] = {}
        for rule, weight in self.weights.items():
            for test in rule:
                rest = tuple(kept for kept in rule if kept != test)
                other, sibling = alike.setdefault((rest, test.feature), (test, rule))
                union = test.accepted | other.accepted
                unbroken = not features.ordered[test.feature] or "0" not in f"{union:b}".strip("0")
                if other != test and unbroken and weight * self.weights[sibling] > 0:
                    yield sibling, rule, features.normalised([*rest, CodeTest(test.feature, union)])

    def _votes(self) -> csc_array:
        firing = list(map(self.firing, self.weights))
        starts = offsets_of(list(map(len, firing))).astype(np.int32)
        shape = len(self.logits), len(firing)
        return csc_array((np.ones(starts[-1]), np.concatenate(firing), starts), shape)

    def fit(self) -> NDArray:
        """Fit all the weights together. Returns the Hessian of the loss."""
        choices, votes = self.links.choices, self._votes().tocsr()
        start, importance = np.array(list(self.weights.values())), choices.importance[choices.mentions]
        predicted = softmax(choices, self.logits).predicted
        matrix = curvature(
            choices.starts, choices.importance, predicted, votes.indptr, votes.indices, len(start)
        )
        # Whitening makes the problem well conditioned, so a few steps reach the minimum.
        whiten = solve_triangular(np.linalg.cholesky(matrix), np.eye(len(start)), lower=True)

        def loss(moved: NDArray) -> tuple[float, NDArray]:
            weights = start + moved @ whiten
            now = softmax(choices, self.links.base_logits + votes @ weights)
            slopes = (importance * (now.predicted - now.wanted)) @ votes + L2 * weights
            return now.loss + L2 / 2 * weights @ weights, whiten @ slopes

        options = {"maxiter": FIT_STEPS, "ftol": 1e-5}
        moved = minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options).x
        weights = np.clip(start + moved @ whiten, -MAX_LOGIT, MAX_LOGIT)
        self.weights = dict(zip(self.weights, weights.tolist(), strict=True))
        self.logits = self.links.base_logits + votes @ weights
        return matrix

    def prune(self, count: int) -> None:
        """Fit, and remove the most redundant rules: down to `count`, and any not worth their penalty.

        A rule goes too if the others have pushed its weight to the wrong sign.
        This is the Optimal Brain Surgeon of Hassibi and Stork (1992).
        """
        inverse = np.linalg.inv(self.fit())
        rules, weights = list(self.weights), np.array(list(self.weights.values()))
        costs = np.array([self._cost(rule) if rule else -np.inf for rule in rules])
        signs = np.array(list(map(self.table.features.sign, rules)))
        while True:
            worths = np.where(weights * signs < 0, -np.inf, weights**2 / (2 * np.diag(inverse)) - costs)
            worst = int(worths.argmin())
            if len(rules) <= count and worths[worst] > 0:
                break
            column, kept = inverse[worst] / inverse[worst, worst], np.arange(len(rules)) != worst
            weights, costs, signs = (weights - weights[worst] * column)[kept], costs[kept], signs[kept]
            inverse = (inverse - np.outer(column, inverse[worst]))[kept][:, kept]
            del rules[worst]
        if len(rules) < len(self.weights):
            self.weights = dict(zip(rules, weights.tolist(), strict=True))
            self.logits = self.links.base_logits + self._votes() @ weights
            self.fit()
            self._remove(
                [rule for rule, weight in self.weights.items() if self._has_wrong_sign(rule, weight)]
            )

    def _remove(self, rules: Sequence[CodedRule]) -> None:
        self.logits = self.without(*rules)
        self.weights = {rule: weight for rule, weight in self.weights.items() if rule not in rules}

    def idle(self) -> set[CodedRule]:
        """The rules that can all go without more mentions taking a wrong antecedent. The weakest go first."""
        found, logits = set(), self.logits.copy()
        for rule in sorted(filter(None, self.weights), key=lambda rule: abs(self.weights[rule])):
            if choices_mended(self.links.choices, logits, self.firing(rule), self.weights[rule]) <= 0:
                found.add(rule)
                logits[self.firing(rule)] -= self.weights[rule]
        return found
