"""One round of the search: evolve rules for what is still wrong, adopt the best, and revise the others."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.rules.genetic import Breeding, evolve_rules
from evocoref.evolution.rules.problem import Problem
from evocoref.evolution.rules.rule_set import RuleSet
from evocoref.evolution.rules.scorer import RuleScorer
from evocoref.evolution.rules.softmax import LinkOptions, softmax
from evocoref.evolution.rules.table import SHORT, CodedRule, Features

ISLANDS = 4  # populations that evolve apart, on any workers; half of them breed only short rules
FINALISTS = 12  # how many of each island's rules get an exact score
SPARE = 2  # rules adopted beyond the round's size, so that they can displace weaker ones
REWRITTEN = 12  # how many older rules a round tries to improve
SAMPLE_LINKS = 50_000
PENALTY_SHARE = 0.25  # the complexity penalty of a condition, as a share of the latest rules' gains
MIN_PENALTY = 1.0
STEEPEST_RISE = 1.25  # of the penalty, from one round to the next
MILESTONES = (10, 15, 25, 50, 100, 200)  # sizes at which a search spends extra rounds on revising


@dataclass(frozen=True)
class RoundState:
    weights: dict[CodedRule, float] = field(default_factory=dict)  # logits
    runners_up: tuple[CodedRule, ...] = ()  # seeds for the next round
    penalty: float = MIN_PENALTY
    idle: Collection[CodedRule] = ()  # these mend no link yet, and stay only in case they do with later rules

    @property
    def useful(self) -> dict[CodedRule, float]:
        return {rule: weight for rule, weight in self.weights.items() if rule not in self.idle}


class Island(NamedTuple):
    """All that a worker needs to search for rules."""

    features: Features
    codes: NDArray
    choices: LinkOptions
    logits: NDArray
    penalty: float
    seed_rules: Sequence[CodedRule]
    breeding: Breeding
    seed: int

    def scorer(self) -> RuleScorer:
        return RuleScorer(*self[:5])


Finder = Callable[[Sequence[Island]], Iterable[list[CodedRule]]]  # gives each island's rules, the best first


def search_island(island: Island) -> list[CodedRule]:
    survivors = evolve_rules(island.scorer(), island.seed_rules, island.breeding, island.seed)
    return [survivor.rule for survivor in survivors]


def sizes_up_to(count: int) -> list[int]:
    """The limit on the rules after each round. Where it repeats, a round only swaps and rewrites rules."""
    sizes = [1]
    while sizes[-1] < count:
        stop = min([count, *(milestone for milestone in MILESTONES if milestone > sizes[-1])])
        size = min(sizes[-1] + min(2 + sizes[-1] // 12, 8), stop)
        sizes += [size] * (3 if size == stop else 1)
    return sizes[1:] or sizes


def advance(
    problem: Problem,
    state: RoundState,
    size: int,
    breeding: Breeding,
    generator: Generator,
    find: Finder,
    revise: bool = True,
    sample: int = SAMPLE_LINKS,
) -> RoundState:
    """Run one round, which ends with at most `size` rules."""
    weights = state.weights or {(): 0.0}
    rules = RuleSet(problem.table, problem.sample(weights, generator), weights, state.penalty)
    if not len(rules.logits):
        return RoundState(weights)
    if not state.weights:
        rules.fit()
    places, choices = _hardest(rules, sample, generator)
    codes = problem.table.codes(problem.table.some(rules.links.edges.numbers[places]))
    shared = codes, choices, rules.logits[places]
    long = problem.table.features
    short = replace(long, most_words=SHORT.estimate)
    islands = [
        Island(
            long if number % 2 else short,
            *shared,
            state.penalty,
            state.runners_up[number::ISLANDS],
            breeding,
            seed,
        )
        for number, seed in enumerate(generator.integers(1 << 31, size=ISLANDS).tolist())
    ]
    finalists = (found[:FINALISTS] for found in find(islands))
    candidates = list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*finalists)))))
    wanted = size + SPARE - len(weights)
    rules.penalty = _next_penalty(state, rules.adopt(candidates, wanted), wanted)
    if revise:
        rules.merge()
    rules.prune(size)
    if revise:
        scorer = RuleScorer(long, *shared, rules.penalty)
        newest = [rule for rule in rules.weights if rule not in weights]
        _rewrite_some(rules, newest, scorer, places, generator)
        rules.prune(size)
    runners_up = tuple(rule for rule in candidates if rule not in rules.weights)
    return RoundState(rules.weights, runners_up, rules.penalty, rules.idle())


def _next_penalty(state: RoundState, worths: Sequence[float], wanted: int) -> float:
    """Set the complexity penalty from the latest rules' gains, and lower it if too few were accepted."""
    # The very first rules gain so much that a penalty based on them would reject all later ones.
    latest = worths[-3:] if state.weights else worths[-1:]
    penalty = PENALTY_SHARE * float(np.median(latest) if latest else state.penalty)
    if state.weights:
        # A lucky round must not set a penalty that prunes the rules of all the others.
        penalty = min(penalty, state.penalty * (STEEPEST_RISE if len(worths) == wanted else 0.5))
    return max(penalty, MIN_PENALTY)


def _hardest(rules: RuleSet, size: int, generator: Generator) -> tuple[NDArray, LinkOptions]:
    """Sample about `size` links, favouring mentions in doubt or in error, with importance weights."""
    choices = rules.links.choices
    now = softmax(choices, rules.logits)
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
    rules: RuleSet, newest: list[CodedRule], scorer: RuleScorer, places: NDArray, generator: Generator
) -> None:
    """Let each of some rules evolve alone, against the errors that would be left without it."""
    older = [rule for rule in rules.weights if rule and rule not in newest]
    picked = [older[number] for number in generator.permutation(len(older))[:REWRITTEN]]
    for rule in filter(None, newest + picked):
        local, seed = scorer.under(rules.without(rule)[places]), int(generator.integers(1 << 31))
        if rules.most_words(rule) == SHORT.sentence:
            local.features = replace(local.features, most_words=SHORT.estimate)
        variants = evolve_rules(local, [rule] * 16, Breeding(0.0, 1.0, 16, 4), seed, sharing=1.0)
        rules.rewrite(rule, [variant.rule for variant in variants[:2]])
