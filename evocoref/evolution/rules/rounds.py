"""One round of the search: evolve rules for what is still wrong, adopt the best, and revise the others."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.rules.genetic import Breeding, evolve_rules
from evocoref.evolution.rules.problem import Problem
from evocoref.evolution.rules.rule_set import RuleSet
from evocoref.evolution.rules.scorer import Scorer
from evocoref.evolution.rules.softmax import Choices, shares
from evocoref.evolution.rules.table import Features, Tests

ISLANDS = 4  # populations that evolve apart, on any workers
FINALISTS = 12  # of each island, which are judged exactly
SPARE = 2  # rules adopted beyond the round's size, so that they can displace weaker ones
REWRITTEN = 12  # rules a round
SAMPLE_LINKS = 50_000
PRICE = 0.25  # of a condition, as a share of what the latest rules were worth
LEAST_PRICE = 1.0
STEEPEST_RISE = 1.25  # of the price, from one round to the next
MILESTONES = (10, 15, 25, 50, 100, 200)  # sizes that a search stops at, and polishes


@dataclass(frozen=True)
class State:
    weights: dict[Tests, float] = field(default_factory=dict)  # logits
    runners_up: tuple[Tests, ...] = ()  # which found the next round's populations
    price: float = LEAST_PRICE


class Island(NamedTuple):
    """All that a worker needs to search for rules."""

    features: Features
    codes: NDArray
    choices: Choices
    logits: NDArray
    price: float
    founders: Sequence[Tests]
    breeding: Breeding
    seed: int

    def scorer(self) -> Scorer:
        return Scorer(*self[:5])


Finder = Callable[[Sequence[Island]], Iterable[list[Tests]]]  # gives each island's rules, the best first


def search_island(island: Island) -> list[Tests]:
    return [own.rule for own in evolve_rules(island.scorer(), island.founders, island.breeding, island.seed)]


def sizes_up_to(count: int) -> list[int]:
    """The most rules after each round. A size that repeats is a round that only swaps and rewrites."""
    sizes = [1]
    while sizes[-1] < count:
        stop = min([count, *(own for own in MILESTONES if own > sizes[-1])])
        size = min(sizes[-1] + min(2 + sizes[-1] // 12, 8), stop)
        sizes += [size] * (3 if size == stop else 1)
    return sizes[1:] or sizes


def advance(
    problem: Problem,
    state: State,
    size: int,
    breeding: Breeding,
    generator: Generator,
    find: Finder,
    revise: bool = True,
    sample: int = SAMPLE_LINKS,
) -> State:
    weights = state.weights or {(): 0.0}
    rules = RuleSet(problem.table, problem.sample(weights, generator), weights, state.price)
    if not len(rules.logits):
        return State(weights)
    if not state.weights:
        rules.fit()
    places, choices = _hardest(rules, sample, generator)
    codes = problem.table.codes(problem.table.some(rules.links.edges.numbers[places]))
    shared = problem.table.features, codes, choices, rules.logits[places], state.price
    islands = [
        Island(*shared, state.runners_up[number::ISLANDS], breeding, seed)
        for number, seed in enumerate(generator.integers(1 << 31, size=ISLANDS).tolist())
    ]
    finalists = (found[:FINALISTS] for found in find(islands))
    candidates = list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*finalists)))))
    wanted = size + SPARE - len(weights)
    rules.price = _next_price(state, rules.adopt(candidates, wanted), wanted)
    if revise:
        rules.merge()
    rules.prune(size)
    if revise:
        scorer = Scorer(*shared[:4], rules.price)
        _rewrite_some(rules, [own for own in rules.weights if own not in weights], scorer, places, generator)
        rules.prune(size)
    return State(rules.weights, tuple(own for own in candidates if own not in rules.weights), rules.price)


def _next_price(state: State, worths: Sequence[float], wanted: int) -> float:
    """It follows what the latest rules were worth, and falls when too few could pay it."""
    # The very first rules are worth so much that their price would shut out the next.
    latest = worths[-3:] if state.weights else worths[-1:]
    price = PRICE * float(np.median(latest) if latest else state.price)
    if state.weights:
        # A lucky round must not set a price that prunes the rules of all the others.
        price = min(price, state.price * (STEEPEST_RISE if len(worths) == wanted else 0.5))
    return max(price, LEAST_PRICE)


def _hardest(rules: RuleSet, size: int, generator: Generator) -> tuple[NDArray, Choices]:
    """A sample of the mentions that favours those in doubt or in error, weighted to stand for them all."""
    choices = rules.links.choices
    now = shares(choices, rules.logits)
    trouble = np.abs(now.wanted - now.predicted) + now.predicted * (1 - now.predicted) / 2
    counts = np.diff(choices.starts)
    need = choices.importance * np.sqrt((np.bincount(choices.mentions, trouble) + 0.01) / counts)
    chances = need
    for _ in range(8):
        chances = np.minimum(chances * size / max(chances @ counts, 1e-9), 1)
    mentions = np.flatnonzero(generator.random(len(chances)) < chances)
    links, places = rules.links.of_mentions(mentions, choices.importance[mentions] / chances[mentions])
    return places, links.choices


def _rewrite_some(
    rules: RuleSet, newest: list[Tests], scorer: Scorer, places: NDArray, generator: Generator
) -> None:
    """Let each of some rules evolve alone, against the errors that would be left without it."""
    older = [rule for rule in rules.weights if rule and rule not in newest]
    picked = [older[number] for number in generator.permutation(len(older))[:REWRITTEN]]
    for rule in filter(None, newest + picked):
        own, seed = scorer.under(rules.without(rule)[places]), int(generator.integers(1 << 31))
        variants = evolve_rules(own, [rule] * 16, Breeding(0.0, 1.0, 16, 4), seed, sharing=1.0)
        rules.rewrite(rule, [variant.rule for variant in variants[:2]])
