"""Evolution against other ways to find rules on GUM, and the bitset kernel against NumPy under DEAP's GP.

python experiments/benchmark_rules.py search [--seeds 5]    # needs: pip install imodels
python experiments/benchmark_rules.py speed
python experiments/benchmark_rules.py growth

Every search has the same features, and the same code adopts, weighs and prunes what it proposes. Random
search and the beam get, in each round, the time that evolution's round took. RuleFit proposes all at once.
"""

import argparse
import operator
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from time import process_time

import numpy as np
from deap import gp
from numpy.typing import NDArray
from real_corpora import print_table, split, spread

from evocoref.evolution.rules.fitness import fitness_of, with_best_threshold
from evocoref.evolution.rules.genetic import FEATURES_TRIED, evolve_rules, random_test
from evocoref.evolution.rules.problem import Problem
from evocoref.evolution.rules.rounds import (
    ISLANDS,
    MIN_PENALTY,
    Island,
    RoundState,
    advance,
    search_island,
    sizes_up_to,
)
from evocoref.evolution.rules.rule_set import RuleSet
from evocoref.evolution.rules.scorer import RuleScorer
from evocoref.evolution.rules.softmax import L2, softmax
from evocoref.evolution.rules.table import MOST_CONDITIONS, CodedRule, CodeTest, lookup
from evocoref.training.discovery.passes import RuleSearch
from evocoref.training.discovery.progress import DiscoveryProgress
from evocoref.training.discovery.settings import DiscoverySettings

SIZES = (15, 25, 50)
BEAM = 5
SETTINGS = DiscoverySettings.of({"corpus": split("en", "train"), "dev": split("en", "dev"), "lang": "en"})

Weights = dict[CodedRule, float]
Proposer = Callable[
    [RuleScorer, random.Random], Iterator[list[CodedRule]]
]  # endless batches of rules to score


def at_random(scorer: RuleScorer, rng: random.Random) -> Iterator[list[CodedRule]]:
    while True:
        lengths = (rng.randint(1, MOST_CONDITIONS) for _ in range(50))
        yield [scorer.features.normalised([random_test(scorer, rng) for _ in range(n)]) for n in lengths]


def by_beam(scorer: RuleScorer, rng: random.Random) -> Iterator[list[CodedRule]]:
    """Extend the best few rules by their best conditions. With time left, start from a random condition."""
    features = list(range(len(scorer.features.sizes)))
    beam: list[CodedRule] = [()]
    while True:
        while beam:
            found = []
            for rule in beam:
                rng.shuffle(features)
                groups = (
                    features[at : at + FEATURES_TRIED] for at in range(0, len(features), FEATURES_TRIED)
                )
                longer = [
                    scorer.features.normalised([*rule, scorer.best_test(rule, group)]) for group in groups
                ]
                found += [extended for extended in longer if len(extended) > len(rule)]
                yield longer
            ranked = sorted(set(zip(scorer.fitness(found), found, strict=True)), reverse=True)
            beam = [rule for _, rule in ranked[:BEAM] if len(rule) < MOST_CONDITIONS]
        beam = [scorer.features.normalised([random_test(scorer, rng)])]


def search_for(seconds: float, propose: Proposer, islands: Sequence[Island]) -> list[list[CodedRule]]:
    deadline, scorer = process_time() + seconds, islands[0].scorer()
    fitness: dict[CodedRule, float] = {}
    for batch in propose(scorer, random.Random(islands[0].seed)):
        new = [
            rule
            for rule in (*batch, *(seed_rule for i in islands for seed_rule in i.seed_rules))
            if rule not in fitness
        ]
        fitness |= dict(zip(new, scorer.fitness(new), strict=True))
        if process_time() > deadline:
            break
    ranked = sorted(filter(None, fitness), key=fitness.__getitem__, reverse=True)
    return [ranked[first::ISLANDS] for first in range(ISLANDS)]


def rounds(
    train: Problem, seed: int, propose: Proposer | None = None, allowed: Sequence[float] = ()
) -> tuple[dict[int, Weights], list[float]]:
    """The rules at each size, and the seconds of each round."""
    state, found, seconds = RoundState(), {}, list[float]()
    others = given = 0.0
    for number, size in enumerate(sizes_up_to(SIZES[-1])):
        find: Callable = partial(map, search_island)
        if propose:
            given = max(sum(allowed[: number + 1]) - sum(seconds) - others, 0.0)
            find = partial(search_for, given, propose)
        start, generator = process_time(), np.random.default_rng([seed, number])
        state = advance(train, state, size, SETTINGS.breeding, generator, find, revise=not propose)
        seconds.append(process_time() - start)
        others, found[size] = seconds[-1] - given, state.weights
    return found, seconds


def by_rulefit(train: Problem, seed: int) -> dict[int, Weights]:
    """The rules of RuleFit's boosted trees, which tell right links from wrong ones."""
    from imodels.util.extract import extract_rulefit

    generator, features = np.random.default_rng(seed), train.table.features
    links = train.sample({(): 0.0}, generator)
    right = links.choices.right
    rows = np.concatenate(
        [generator.choice(np.flatnonzero(right == is_right), 10_000) for is_right in (True, False)]
    )
    codes = train.table.codes(train.table.some(links.edges.numbers[rows]))
    tests = [
        CodeTest(feature, (2 << code) - 1 if features.ordered[feature] else 1 << code)
        for feature, column in enumerate(codes)
        for code in np.flatnonzero(np.bincount(column) > len(rows) / 200).tolist()
        if code or not features.open[feature]
    ]
    table = np.column_stack([lookup(test.accepted)[codes[test.feature]] for test in tests]).astype(np.float32)
    names = [f"X_{number}" for number in range(len(tests))]

    def as_test(number: str, sign: str) -> CodeTest:
        feature, accepted = tests[int(number)]
        return CodeTest(feature, accepted if sign == ">" else accepted ^ features.everything(feature))

    trees = {"n_estimators": 100, "tree_size": 5, "memory_par": 0.1, "exp_rand_tree_size": False}
    written = extract_rulefit(table, right[rows].astype(float), names, random_state=seed, **trees)
    rules = [
        features.normalised([as_test(*term) for term in re.findall(r"X_(\d+) ([<>])", r)]) for r in written
    ]
    weights, found = dict.fromkeys([(), *rules], 0.0), {}
    for size in (len(weights),) * 3 + (100, *reversed(SIZES)):
        fitted = RuleSet(train.table, train.sample(weights, generator), weights, MIN_PENALTY)
        fitted.prune(size)
        found[size] = weights = fitted.weights
    return found


def compare_searches(train: Problem, dev: Problem, seeds: int) -> None:
    results: dict[str, list[list[float]]] = {}

    def record(name: str, found: dict[int, Weights], seconds: float) -> None:
        rules = (with_best_threshold(train, found[size], "conll")[0] for size in SIZES)
        scores = [float(fitness_of(dev, rule_set, "conll", np.zeros(1))[0]) for rule_set in rules]
        results.setdefault(name, []).append([*scores, seconds])

    # The first round compiles the kernels, which must not count as time.
    advance(train, RoundState(), 3, SETTINGS.breeding, np.random.default_rng(0), partial(map, search_island))
    for seed in range(seeds):
        found, allowed = rounds(train, seed)
        record("Evolution", found, sum(allowed))
        for name, propose in (("Greedy beam search", by_beam), ("Random search", at_random)):
            found, seconds = rounds(train, seed, propose, allowed)
            record(name, found, sum(seconds))
        start = process_time()
        record("RuleFit, of imodels", by_rulefit(train, seed), process_time() - start)
    rows = ([name, *map(spread, zip(*runs, strict=True))] for name, runs in results.items())
    print_table(["Search", *(f"{size} rules" for size in SIZES), "Seconds"], rows)


def under_gp(island: Island, rules: Sequence[CodedRule]) -> Callable[[], NDArray]:
    """The kernel's gains again, with each rule a GP tree over NumPy booleans made beforehand."""
    names = {
        test: f"test{number}" for number, test in zip(count(), {part for rule in rules for part in rule})
    }
    primitives = gp.PrimitiveSet("rule", 0)
    primitives.addPrimitive(operator.and_, 2)
    for test, name in names.items():
        primitives.addTerminal(lookup(test.accepted)[island.codes[test.feature]].astype(bool), name)
    prefixes = (["and_"] * (len(rule) - 1) + [names[test] for test in rule] for rule in rules)
    trees = [gp.PrimitiveTree([primitives.mapping[name] for name in prefix]) for prefix in prefixes]
    choices, now = island.choices, softmax(island.choices, island.logits)
    slopes = choices.importance[choices.mentions] * (now.wanted - now.predicted)

    def gain(tree: gp.PrimitiveTree) -> float:
        links = np.flatnonzero(gp.compile(tree, primitives))
        totals = np.bincount(choices.mentions[links], now.predicted[links], len(choices.importance))
        slope, curvature = abs(slopes[links].sum()), choices.importance @ (totals * (1 - totals)) + L2
        return (slope + curvature) * np.log1p(slope / curvature) - slope

    return lambda: np.array(list(map(gain, trees)))


def compare_speeds(train: Problem) -> None:
    """On the rules that evolution scores in a round that has 25 already."""
    islands: list[Island] = []
    state, rules = RoundState(), list[CodedRule]()

    def find(given: Sequence[Island]) -> Iterator[list[CodedRule]]:
        islands[:] = given
        return map(search_island, given)

    class Recording(RuleScorer):
        def gains(self, scored: Sequence[CodedRule]) -> NDArray:
            rules.extend(scored)
            return super().gains(scored)

    for number, size in enumerate(sizes_up_to(25)):
        state = advance(train, state, size, SETTINGS.breeding, np.random.default_rng(number), find)
    for island in islands:
        evolve_rules(Recording(*island[:5]), island.seed_rules, island.breeding, island.seed)
    contenders: dict[str, Callable[[], NDArray]] = {
        "Bitsets": partial(islands[0].scorer().gains, rules),
        "GP": under_gp(islands[0], rules),
    }
    np.testing.assert_allclose(contenders["Bitsets"](), contenders["GP"](), rtol=0.01, atol=0.01)
    seconds = dict.fromkeys(contenders, 0.0)
    for name, run in [*contenders.items()] * 5:
        start = process_time()
        run()
        seconds[name] += process_time() - start
    print(f"{len(rules):,} rules on {len(islands[0].logits):,} links")
    rows = (
        [name, f"{5 * len(rules) / taken:,.0f}", f"{seconds['GP'] / taken:.1f}"]
        for name, taken in seconds.items()
    )
    print_table(["RuleScorer", "Rules a second", "Times GP"], rows)


def compare_sizes(search: RuleSearch) -> None:
    """Describing the links and finding 25 rules, on more and more of train."""
    rows = []
    for every in (8, 4, 2, 1):
        documents = search.inputs.train[::every]
        part, start = (
            replace(search, inputs=replace(search.inputs, train=documents, held_out=[])),
            process_time(),
        )
        for _ in part.rounds(DiscoveryProgress({}), 0, sizes_up_to(25), partial(map, search_island)):
            pass
        words = sum(len(sentence.words) for document in documents for sentence in document.sentences)
        rows.append([f"{words:,}", f"{process_time() - start:.0f}"])
    print_table(["Words", "Seconds"], rows)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("what", choices=["search", "speed", "growth"], nargs="+")
    arguments.add_argument("--seeds", type=int, default=5)
    options = arguments.parse_args()
    search = RuleSearch.of(SETTINGS)
    _, train, dev = search.problems(search.base)
    assert dev
    if "speed" in options.what:
        compare_speeds(train)
    if "growth" in options.what:
        compare_sizes(search)
    if "search" in options.what:
        compare_searches(train, dev, options.seeds)


if __name__ == "__main__":
    main()
