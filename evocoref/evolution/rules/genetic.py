"""The genetic algorithm over single rules, on DEAP."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from deap import tools

from evocoref.evolution.engines.deap_engine import Fitness
from evocoref.evolution.engines.randomness import seeded
from evocoref.evolution.rules.scorer import Scorer
from evocoref.evolution.rules.table import MOST_CONDITIONS, Test, Tests

TOURNAMENT_SIZE = 3
FEATURES_TRIED = 12  # by a mutation that looks for a good condition
SHARING = 0.2  # of the survivors, the most that may ask about one feature in one way


class Breeding(NamedTuple):
    pc: float
    pm: float
    population: int
    generations: int


class Individual(NamedTuple):
    rule: Tests
    fitness: Fitness


def evolve_rules(
    scorer: Scorer, founders: Sequence[Tests], breeding: Breeding, seed: int, sharing: float = SHARING
) -> list[Individual]:
    """The survivors, fittest first. Without enough founders, the population starts from new short rules."""
    chance, seen = random.Random(seed), set[Tests]()

    def scored(rules: Sequence[Tests]) -> list[Individual]:
        new = [rule for rule in dict.fromkeys(rules) if rule and rule not in seen]
        seen.update(new)
        new = [rule for rule in new if scorer.features.length(rule) < float("inf")]
        return [Individual(rule, Fitness((own,))) for rule, own in zip(new, scorer.fitness(new), strict=True)]

    fresh = (
        _guided(scorer, (random_test(scorer, chance),), chance)
        for _ in range(breeding.population - len(founders))
    )
    population = _survivors(scored([*founders, *fresh]), breeding.population, sharing)
    for generation in range(breeding.generations if population else 0):
        with seeded(seed, generation):
            parents = tools.selTournament(population, breeding.population, TOURNAMENT_SIZE)
            children = [chance.sample(parent.rule, len(parent.rule)) for parent in parents]
            for first, second in zip(children[::2], children[1::2], strict=False):
                if chance.random() < breeding.pc:
                    tools.cxMessyOnePoint(first, second)
        rules = (scorer.features.tidied(child[:MOST_CONDITIONS]) for child in children)
        mutants = [mutated(scorer, rule, chance) if chance.random() < breeding.pm else rule for rule in rules]
        population = _survivors(population + scored(mutants), breeding.population, sharing)
    return population


def _survivors(individuals: Sequence[Individual], count: int, sharing: float) -> list[Individual]:
    """The fittest, but only so many with one test, so that one good rule does not fill the population."""
    kept: list[Individual] = []
    uses = Counter[Test]()
    for individual in tools.selBest(individuals, len(individuals)):
        if len(kept) < count and all(uses[test] < max(sharing * count, 2) for test in individual.rule):
            kept.append(individual)
            uses.update(individual.rule)
    return kept


def mutated(scorer: Scorer, rule: Tests, chance: random.Random) -> Tests:
    """Add, swap, drop or retune one condition."""
    if not rule:
        return _guided(scorer, (random_test(scorer, chance),), chance)
    place, draw = chance.randrange(len(rule)), chance.random()
    rest = rule[:place] + rule[place + 1 :]
    if draw < 0.4 and len(rule) < MOST_CONDITIONS:
        return _guided(scorer, rule, chance)
    if draw < 0.6:
        return _guided(scorer, rest, chance)
    if draw < 0.7:
        return rest
    if draw < 0.85:
        return scorer.features.tidied([*rest, scorer.best_test(rest, [rule[place].feature])])
    return scorer.features.tidied([*rest, _shifted(scorer, rule[place], chance)])


def _guided(scorer: Scorer, rule: Tests, chance: random.Random) -> Tests:
    count = len(scorer.features.sizes)
    tried = chance.sample(range(count), min(FEATURES_TRIED, count))
    return scorer.features.tidied([*rule, scorer.best_test(rule, tried)])


def random_test(scorer: Scorer, chance: random.Random) -> Test:
    """One that a random link meets, so common values come up most."""
    features, codes = scorer.features, scorer.codes
    feature = chance.randrange(len(features.sizes))
    code, everything = codes.item(feature, chance.randrange(codes.shape[1])), features.everything(feature)
    if features.ordered[feature]:
        return Test(feature, (2 << code) - 1 if chance.random() < 0.5 else everything >> code << code)
    if features.open[feature]:
        return Test(feature, 1 << (code or chance.randrange(1, features.sizes.item(feature))))
    return Test(feature, 1 << code if chance.random() < 0.8 else everything ^ 1 << code)


def _shifted(scorer: Scorer, test: Test, chance: random.Random) -> Test:
    """Move a threshold by one band, or add or remove one label."""
    features, (feature, accepted) = scorer.features, test
    if features.ordered[feature]:
        up, down = accepted << 1 & features.everything(feature), accepted >> 1
        return Test(feature, chance.choice([accepted | up, accepted | down, accepted & up, accepted & down]))
    codes = range(int(features.open[feature]), features.sizes.item(feature))
    listed = [code for code in codes if features.listed(test) >> code & 1]
    return Test(feature, accepted ^ 1 << chance.choice(listed if listed and chance.random() < 0.5 else codes))
