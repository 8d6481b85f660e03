"""The genetic algorithm over single rules, on DEAP."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from deap import tools

from evocoref.evolution.engines.deap_engine import Fitness
from evocoref.evolution.engines.randomness import seeded
from evocoref.evolution.rules.scorer import RuleScorer
from evocoref.evolution.rules.table import MOST_CONDITIONS, CodedRule, CodeTest

TOURNAMENT_SIZE = 3
FEATURES_TRIED = 12  # by a mutation that looks for a good condition
SHARING = 0.2  # the largest share of the survivors that may have the same test


class Breeding(NamedTuple):
    """The settings of the genetic algorithm."""

    pc: float
    pm: float
    population: int
    generations: int


class ScoredRule(NamedTuple):
    rule: CodedRule
    fitness: Fitness


def evolve_rules(
    scorer: RuleScorer,
    seed_rules: Sequence[CodedRule],
    breeding: Breeding,
    seed: int,
    sharing: float = SHARING,
) -> list[ScoredRule]:
    """Evolve a population from `seed_rules` and new short rules, and return its survivors, fittest first."""
    rng, seen = random.Random(seed), set[CodedRule]()

    def scored(rules: Sequence[CodedRule]) -> list[ScoredRule]:
        new = [rule for rule in dict.fromkeys(rules) if rule and rule not in seen]
        seen.update(new)
        new = [rule for rule in new if scorer.features.length(rule) < float("inf")]
        scores = zip(new, scorer.fitness(new), strict=True)
        return [ScoredRule(rule, Fitness((score,))) for rule, score in scores]

    fresh = (
        _with_best_test(scorer, (random_test(scorer, rng),), rng)
        for _ in range(breeding.population - len(seed_rules))
    )
    population = _survivors(scored([*seed_rules, *fresh]), breeding.population, sharing)
    for generation in range(breeding.generations if population else 0):
        with seeded(seed, generation):
            parents = tools.selTournament(population, breeding.population, TOURNAMENT_SIZE)
            children = [rng.sample(parent.rule, len(parent.rule)) for parent in parents]
            for first, second in zip(children[::2], children[1::2], strict=False):
                if rng.random() < breeding.pc:
                    tools.cxMessyOnePoint(first, second)
        rules = (scorer.features.normalised(child[:MOST_CONDITIONS]) for child in children)
        mutants = [mutated(scorer, rule, rng) if rng.random() < breeding.pm else rule for rule in rules]
        population = _survivors(population + scored(mutants), breeding.population, sharing)
    return population


def _survivors(individuals: Sequence[ScoredRule], count: int, sharing: float) -> list[ScoredRule]:
    """Keep the fittest, but limit how many share a test, so that one rule's variants do not take over."""
    kept: list[ScoredRule] = []
    uses = Counter[CodeTest]()
    for individual in tools.selBest(individuals, len(individuals)):
        if len(kept) < count and all(uses[test] < max(sharing * count, 2) for test in individual.rule):
            kept.append(individual)
            uses.update(individual.rule)
    return kept


def mutated(scorer: RuleScorer, rule: CodedRule, rng: random.Random) -> CodedRule:
    """Add, swap, drop or retune one condition."""
    if not rule:
        return _with_best_test(scorer, (random_test(scorer, rng),), rng)
    place, draw = rng.randrange(len(rule)), rng.random()
    rest = rule[:place] + rule[place + 1 :]
    if draw < 0.4 and len(rule) < MOST_CONDITIONS:
        return _with_best_test(scorer, rule, rng)
    if draw < 0.6:
        return _with_best_test(scorer, rest, rng)
    if draw < 0.7:
        return rest
    if draw < 0.85:
        return scorer.features.normalised([*rest, scorer.best_test(rest, [rule[place].feature])])
    return scorer.features.normalised([*rest, _shifted(scorer, rule[place], rng)])


def _with_best_test(scorer: RuleScorer, rule: CodedRule, rng: random.Random) -> CodedRule:
    count = len(scorer.features.sizes)
    tried = rng.sample(range(count), min(FEATURES_TRIED, count))
    return scorer.features.normalised([*rule, scorer.best_test(rule, tried)])


def random_test(scorer: RuleScorer, rng: random.Random) -> CodeTest:
    """Draw a test that a random link meets, so that common values come up most."""
    features, codes = scorer.features, scorer.codes
    feature = rng.randrange(len(features.sizes))
    code, everything = codes.item(feature, rng.randrange(codes.shape[1])), features.everything(feature)
    if features.ordered[feature]:
        return CodeTest(feature, (2 << code) - 1 if rng.random() < 0.5 else everything >> code << code)
    if features.open[feature]:
        code = code or rng.randrange(1, features.sizes.item(feature))
    return CodeTest(
        feature, 1 << code if features.lexical[feature] or rng.random() < 0.8 else everything ^ 1 << code
    )


def _shifted(scorer: RuleScorer, test: CodeTest, rng: random.Random) -> CodeTest:
    """Move a threshold by one band, or add or remove one label."""
    features, (feature, accepted) = scorer.features, test
    if features.ordered[feature]:
        up, down = accepted << 1 & features.everything(feature), accepted >> 1
        return CodeTest(feature, rng.choice([accepted | up, accepted | down, accepted & up, accepted & down]))
    codes = range(int(features.open[feature]), features.sizes.item(feature))
    listed = [code for code in codes if features.listed(test) >> code & 1]
    return CodeTest(feature, accepted ^ 1 << rng.choice(listed if listed and rng.random() < 0.5 else codes))
