"""The rule kernel and operators against plain NumPy, on random features."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evocoref.evolution.rules.genetic import Breeding, evolve_rules, mutated, random_test
from evocoref.evolution.rules.problem import Links
from evocoref.evolution.rules.rule_set import RuleSet
from evocoref.evolution.rules.scorer import RuleScorer
from evocoref.evolution.rules.softmax import L2, LinkOptions, softmax
from evocoref.evolution.rules.table import EDGE, MOST_CONDITIONS, CodeTest, EdgeIndex, Features, Table, lookup

MENTIONS, WIDTH, COUNT, SIZE = 1500, 3, 14, 5
PLANTED = (CodeTest(2, 0b01010), CodeTest(7, 0b11100))  # a set of labels, and a threshold

generator = np.random.default_rng(0)
CODES = generator.integers(0, SIZE, (COUNT, MENTIONS * WIDTH)).astype(np.uint8)
FEATURES = Features(np.full(COUNT, SIZE), np.arange(COUNT) >= 7, np.zeros(COUNT, bool))
OWNERS = np.repeat(np.arange(MENTIONS, dtype=np.int32), WIDTH)


def fires(rule):
    return np.all([lookup(accepted)[CODES[feature]] for feature, accepted in rule], axis=0)


RIGHT = generator.random(len(OWNERS)) < np.where(fires(PLANTED), 0.9, 0.02)
CHOICES = LinkOptions(np.arange(MENTIONS + 1) * WIDTH, OWNERS, RIGHT, np.zeros(MENTIONS), np.ones(MENTIONS))
SCORER = RuleScorer(FEATURES, CODES, CHOICES, np.full(len(OWNERS), -1.0), 2.0)


def any_rule(rng):
    return FEATURES.normalised([random_test(SCORER, rng) for _ in range(rng.randint(1, MOST_CONDITIONS))])


def rule_set(*rules):
    edges = EdgeIndex(np.arange(len(OWNERS), dtype=np.int32), OWNERS, OWNERS)
    table = Table(FEATURES, np.full(COUNT, EDGE), np.arange(COUNT), CODES[:0], CODES, edges)
    rules = RuleSet(
        table, Links(edges, CHOICES, np.zeros(len(OWNERS))), dict.fromkeys([(), *rules], 0.0), 2.0
    )
    rules.fit()
    rules.fit()
    return rules


@given(st.integers(0, 10**6))
def test_the_kernel_gives_the_gain_that_numpy_does(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 20, rng.integers(1, 200))
    owners = np.repeat(np.arange(len(counts)), counts)
    importance, logits = rng.random(len(counts)) * 9, rng.normal(size=len(owners))
    starts = np.cumsum([0, *counts])
    choices = LinkOptions(starts, owners, RIGHT[: len(owners)], np.zeros(len(counts)), importance)
    rule = any_rule(random.Random(seed)) or PLANTED
    met, now = fires(rule)[: len(owners)], softmax(choices, logits)
    totals = np.bincount(owners, now.predicted * met)
    slope = abs((importance[owners] * (now.wanted - now.predicted)) @ met)
    curvature = importance @ (totals * (1 - totals)) + L2
    expected = (slope + curvature) * np.log1p(slope / curvature) - slope
    scorer = RuleScorer(FEATURES, CODES[:, : len(owners)].copy(), choices, logits, 2.0)
    assert scorer.gains([rule])[0] == pytest.approx(expected, rel=1e-3, abs=1e-3)


@given(st.integers(0, 10**6))
def test_a_mutant_is_a_tidy_rule_whose_numbers_are_unbroken_ranges(seed):
    rng = random.Random(seed)
    rule = any_rule(rng)
    for _ in range(10):
        rule = mutated(SCORER, rule, rng)
        assert len(rule) <= MOST_CONDITIONS and rule == FEATURES.normalised(list(rule))
        assert all(
            "0" not in f"{test.accepted:b}".strip("0") for test in rule if FEATURES.ordered[test.feature]
        )


@pytest.mark.parametrize("seed", range(3))
def test_evolution_finds_a_planted_set_of_labels_and_threshold(seed):
    assert evolve_rules(SCORER, [], Breeding(0.5, 0.9, 40, 10), seed)[0].rule == PLANTED


def test_an_idle_rule_is_removed():
    rules = rule_set(PLANTED, (CodeTest(0, 0b1),))
    rules.prune(10)
    assert list(rules.weights) == [(), PLANTED]


def test_an_idle_condition_is_dropped():
    padded = (CodeTest(0, 0b1111), *PLANTED)
    rules = rule_set(padded)
    rules.rewrite(padded, [])
    assert list(rules.weights) == [(), PLANTED]


def test_two_rules_that_differ_in_one_label_are_merged():
    rules = rule_set(*((CodeTest(2, label), PLANTED[1]) for label in (0b10, 0b1000)))
    rules.merge()
    assert list(rules.weights) == [(), PLANTED]


def test_two_rules_of_unlike_worth_stay_apart():
    pair = [(CodeTest(2, label), PLANTED[1]) for label in (0b10, 0b1001)]  # half of the second is idle
    rules = rule_set(*pair)
    rules.merge()
    assert list(rules.weights) == [(), *pair]
