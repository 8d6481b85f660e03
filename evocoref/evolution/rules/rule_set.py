"""The rules adopted so far, on one sample of links: adopting, rewriting, removing and weighing them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from scipy.sparse import csc_array

from evocoref.evolution.rules.problem import Links
from evocoref.evolution.rules.softmax import L2, best_step, curvature, shares
from evocoref.evolution.rules.table import Table, Test, Tests
from evocoref.voting.ballots import offsets_of

HEAVIEST = 15.0  # logits
LEAST_WORTH = 1.5  # a rule that gains less, beyond the price of its conditions, is likely to be chance
FIT_STEPS = 8


class RuleSet:
    """`weights` are logits. The rule without conditions sets the threshold, and is never removed."""

    def __init__(self, table: Table, links: Links, weights: dict[Tests, float], price: float) -> None:
        self.table, self.links, self.price = table, links, price
        self.weights: dict[Tests, float] = {}
        self.logits = links.raised.copy()
        self._firing: dict[Tests, NDArray] = {}
        for rule, weight in weights.items():
            self._add(rule, weight)

    def firing(self, rule: Tests) -> NDArray:
        if rule not in self._firing:
            self._firing[rule] = self.table.firing(rule, self.links.edges)
        return self._firing[rule]

    def _add(self, rule: Tests, weight: float) -> None:
        self.weights[rule] = self.weights.get(rule, 0.0) + weight
        self.logits[self.firing(rule)] += weight

    def _cost(self, rule: Tests) -> float:
        return self.price * self.table.features.length(rule)

    def _offers(self, rules: Iterable[Tests], logits: NDArray) -> list[tuple[float, float, Tests]]:
        """What each rule is worth after its cost, with its best weight; the best first."""
        now = shares(self.links.choices, logits)
        steps = ((rule, *best_step(self.links.choices, now, self.firing(rule))) for rule in rules)
        return sorted(((gain - self._cost(rule), weight, rule) for rule, gain, weight in steps), reverse=True)

    def adopt(self, candidates: Sequence[Tests], count: int) -> list[float]:
        """Add the best, then the best beside that one, and so on. Returns what each was worth."""
        offers = self._offers((own for own in candidates if own not in self.weights), self.logits)
        worths: list[float] = []
        while offers and len(worths) < count and offers[0][0] > LEAST_WORTH:
            worth, weight, rule = offers.pop(0)
            self._add(rule, weight)
            worths.append(worth)
            # An offer seldom rises when another is taken, so only the leaders are judged again.
            fresh: list[tuple[float, float, Tests]] = []
            while offers and len(worths) < count and (not fresh or offers[0][0] > fresh[0][0]):
                again, offers = offers[:4], offers[4:]
                fresh = sorted(fresh + self._offers((own[2] for own in again), self.logits), reverse=True)
            offers = sorted(fresh + offers, reverse=True)
        return worths

    def without(self, *rules: Tests) -> NDArray:
        logits = self.logits.copy()
        for rule in rules:
            logits[self.firing(rule)] -= self.weights[rule]
        return logits

    def rewrite(self, rule: Tests, variants: Iterable[Tests]) -> None:
        """Put the best variant in a rule's place, if it is worth more. Each shorter form is tried too."""
        shorter = (own for own in combinations(rule, len(rule) - 1) if own)
        others = [own for own in dict.fromkeys([*variants, *shorter]) if own not in self.weights]
        logits = self.without(rule)
        _, weight, best = self._offers([rule, *others], logits)[0]
        if best != rule:
            self.logits = logits
            self.logits[self.firing(best)] += weight
            self.weights = dict((best, weight) if own[0] == rule else own for own in self.weights.items())

    def merge(self) -> None:
        """Put one rule in the place of two that differ in one test, if that loses less than it saves."""
        choices = self.links.choices
        for first, second, union in list(self._mergers()):
            if union in self.weights or not {first, second} <= self.weights.keys():
                continue
            logits = self.without(first, second)
            [(worth, weight, _)] = self._offers([union], logits)
            costs = sum(self._cost(own) + L2 / 2 * self.weights[own] ** 2 for own in (first, second))
            if worth > shares(choices, logits).loss - shares(choices, self.logits).loss - costs:
                del self.weights[first], self.weights[second]
                self.logits = logits
                self._add(union, weight)

    def _mergers(self) -> Iterator[tuple[Tests, Tests, Tests]]:
        features = self.table.features
        alike: dict[tuple[Tests, int], tuple[Test, Tests]] = {}
        for rule, weight in self.weights.items():
            for test in rule:
                rest = tuple(own for own in rule if own != test)
                other, sibling = alike.setdefault((rest, test.feature), (test, rule))
                union = test.accepted | other.accepted
                unbroken = not features.ordered[test.feature] or "0" not in f"{union:b}".strip("0")
                if other != test and unbroken and weight * self.weights[sibling] > 0:
                    yield sibling, rule, features.tidied([*rest, Test(test.feature, union)])

    def _votes(self) -> csc_array:
        firing = list(map(self.firing, self.weights))
        starts = offsets_of(list(map(len, firing))).astype(np.int32)
        shape = len(self.logits), len(firing)
        return csc_array((np.ones(starts[-1]), np.concatenate(firing), starts), shape)

    def fit(self) -> NDArray:
        """Fit all the weights together. Returns the loss's curvature by them."""
        choices, votes = self.links.choices, self._votes().tocsr()
        start, importance = np.array(list(self.weights.values())), choices.importance[choices.mentions]
        predicted = shares(choices, self.logits).predicted
        matrix = curvature(
            choices.starts, choices.importance, predicted, votes.indptr, votes.indices, len(start)
        )
        # In these coordinates the loss is nearly round, so a few steps reach the bottom.
        whiten = solve_triangular(np.linalg.cholesky(matrix), np.eye(len(start)), lower=True)

        def loss(moved: NDArray) -> tuple[float, NDArray]:
            weights = start + moved @ whiten
            now = shares(choices, self.links.raised + votes @ weights)
            slopes = (importance * (now.predicted - now.wanted)) @ votes + L2 * weights
            return now.loss + L2 / 2 * weights @ weights, whiten @ slopes

        options = {"maxiter": FIT_STEPS, "ftol": 1e-5}
        moved = minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options).x
        weights = np.clip(start + moved @ whiten, -HEAVIEST, HEAVIEST)
        self.weights = dict(zip(self.weights, weights.tolist(), strict=True))
        self.logits = self.links.raised + votes @ weights
        return matrix

    def prune(self, count: int) -> None:
        """Fit, and remove the rules that the others best make up for: down to `count`, and any idle one.

        This is the Optimal Brain Surgeon of Hassibi and Stork (1992).
        """
        inverse = np.linalg.inv(self.fit())
        rules, weights = list(self.weights), np.array(list(self.weights.values()))
        costs = np.array([self._cost(rule) if rule else -np.inf for rule in rules])
        while True:
            worths = weights**2 / (2 * np.diag(inverse)) - costs
            worst = int(worths.argmin())
            if len(rules) <= count and worths[worst] > 0:
                break
            column, kept = inverse[worst] / inverse[worst, worst], np.arange(len(rules)) != worst
            weights, costs = (weights - weights[worst] * column)[kept], costs[kept]
            inverse = (inverse - np.outer(column, inverse[worst]))[kept][:, kept]
            del rules[worst]
        if len(rules) < len(self.weights):
            self.weights = dict(zip(rules, weights.tolist(), strict=True))
            self.logits = self.links.raised + self._votes() @ weights
            self.fit()
