"""The speed of the search, side by side with what DEAP, PyGAD and SciPy give out of the box.

    python experiments/benchmark_search.py [CORPUS] [--lang en] [--heuristics full] [--jobs 2] [--rounds 3]

Every contender gets the same votes, population and rates, and is timed over its whole loop, after its data
is laid out. The baselines use float32, a vectorised arg-max and a cheap clone, and score only changed
chromosomes. All but the first have our cores, as threads (SciPy releases the interpreter lock). Their fitness
is checked against ours first.

A baseline's speed does not depend on the weights. Ours does, since it skips the candidates that a population
cannot choose, so it is timed from the gradient fit, as `evolve` starts, and from random weights.
"""

import argparse
import os
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pygad
from deap import algorithms, base, tools
from numpy.typing import NDArray
from scipy.sparse import csr_array

from evocoref import registry
from evocoref.evolution import Labelled, SearchSettings, evaluate, fit_gradient, search
from evocoref.training.adapting import GRADIENT
from evocoref.training.corpus import load_labelled
from evocoref.training.genes import bounds, hand_weights
from evocoref.voting import VoteSet
from evocoref.voting.ballots import NONE, Ballots, snap

DEFAULT_CORPUS = Path(os.environ.get("EVOCOREF_DATA", "../shared"), "corpora/en_gum/train.conllu.gz")
BASELINE_GENERATIONS = 4
GENERATIONS = 150
STEP = 0.05
TOLERANCE = 0.3  # of F1: float32 sums break near ties otherwise than whole points do


def sparse_votes(ballots: Ballots) -> csr_array:
    """The votes for SciPy. A mention's rows start at `offsets[m] + m`, with "no antecedent" first."""
    mentions = np.arange(ballots.mention_count)
    alone_rows = ballots.offsets[:-1] + mentions
    link_rows = np.arange(len(ballots.antecedents)) + np.repeat(mentions, np.diff(ballots.offsets)) + 1
    rows, genes, values = [], [], []
    for places, columns in ((link_rows, ballots.links), (alone_rows, ballots.alone)):
        for column in columns:
            voted = np.flatnonzero((column.values != 0)[column.codes])
            rows.append(places[voted].astype(np.int32))
            genes.append(column.genes[column.codes[voted]])
            values.append(column.values[column.codes[voted]].astype(np.float32))
    shape = (len(link_rows) + len(alone_rows), len(ballots.genes))
    return csr_array((np.concatenate(values), (np.concatenate(rows), np.concatenate(genes))), shape=shape)


class ScipyFitness:
    """Link F1 by a sparse product and an arg-max over each mention's rows."""

    def __init__(self, data: Labelled) -> None:
        ballots, answers = data
        self.votes, self.threshold = sparse_votes(ballots), ballots.threshold
        self.firsts = ballots.offsets[:-1] + np.arange(ballots.mention_count)
        self.lengths = np.diff(ballots.offsets) + 1
        chains = np.repeat(answers.chains, self.lengths - 1)
        right = (chains != NONE) & (chains == answers.chains[ballots.antecedents])
        self.right = np.insert(right, ballots.offsets[:-1], False)
        self.gold = int((answers.sizes - 1).sum())

    def one(self, weights: Any) -> float:
        return self._f1(self.votes @ np.asarray(weights, np.float32))

    def batch(self, weights: NDArray) -> list[float]:
        scores = self.votes @ np.ascontiguousarray(weights.T, np.float32)
        by_chromosome = np.empty(scores.shape[::-1], np.float32)
        for first in range(0, len(scores), 4096):  # in pieces that fit the cache: several times faster
            by_chromosome[:, first : first + 4096] = scores[first : first + 4096].T
        return list(map(self._f1, by_chromosome))

    def _f1(self, scores: NDArray) -> float:
        scores[self.firsts] += self.threshold
        tops = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, self.firsts), self.lengths))
        winners = tops[np.searchsorted(tops, self.firsts)]
        return 200 * self.right[winners].sum() / (np.count_nonzero(winners != self.firsts) + self.gold)


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(list):
    def __init__(self, weights: Any, scores: tuple[float, ...] = ()) -> None:
        super().__init__(weights)
        self.fitness = Fitness(scores)


def plain_deap(fitness: ScipyFitness, first: NDArray, settings: SearchSettings) -> float:
    """Chromosomes scored a second."""
    random.seed(settings.seed)
    population = list(map(Individual, first.tolist()))
    toolbox = base.Toolbox()
    toolbox.register("clone", lambda individual: Individual(individual, individual.fitness.values))
    toolbox.register("evaluate", lambda individual: (fitness.one(individual),))
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=STEP, indpb=settings.pm)
    with ThreadPoolExecutor(settings.jobs) as pool:
        toolbox.register("map", pool.map)
        began = time.perf_counter()
        _, log = algorithms.eaSimple(population, toolbox, settings.pc, 1, BASELINE_GENERATIONS, verbose=False)
        return sum(log.select("nevals")) / (time.perf_counter() - began)


def plain_pygad(fitness: ScipyFitness, first: NDArray, settings: SearchSettings) -> float:
    """Chromosomes scored a second."""
    scored: list[float] = []

    def score_batch(ga: pygad.GA, chromosomes: NDArray, indices: NDArray) -> list[float]:
        parts = pool.map(fitness.batch, np.array_split(np.asarray(chromosomes), settings.jobs))
        scores = [score for part in parts for score in part]
        scored.extend(scores)
        return scores

    def mutate(children: NDArray, ga: pygad.GA) -> NDArray:  # PyGAD's own goes gene by gene in Python
        moving = generator.random(children.shape) < settings.pm
        children[moving] += generator.normal(0, STEP, moving.sum())
        return children

    generator = np.random.default_rng(settings.seed)
    ga = pygad.GA(
        num_generations=BASELINE_GENERATIONS,
        num_parents_mating=len(first),
        fitness_func=score_batch,
        fitness_batch_size=len(first),
        initial_population=first,
        parent_selection_type="tournament",
        mutation_type=mutate,
        random_seed=settings.seed,
        suppress_warnings=True,
    )
    with ThreadPoolExecutor(settings.jobs) as pool:
        began = time.perf_counter()
        ga.run()
        return len(scored) / (time.perf_counter() - began)


def compare(data: Labelled, votes: VoteSet, jobs: int, rounds: int) -> None:
    ballots = data.ballots
    lower, upper = bounds(ballots.genes, votes)
    print(
        f"{ballots.mention_count:,} mentions, {len(ballots.antecedents):,} candidates, "
        f"{ballots.nonzeros:,} votes, {len(ballots.genes):,} genes; {jobs} jobs, median of {rounds} rounds\n"
    )
    settings = SearchSettings(generations=GENERATIONS, jobs=jobs)
    fitted = fit_gradient(data, lower, upper, start=hand_weights(ballots.genes, votes), jobs=jobs, **GRADIENT)
    drawn = snap(np.random.default_rng(0).uniform(lower, upper, (settings.population, len(lower))))
    scipy_fitness, probes = ScipyFitness(data), np.stack([fitted, drawn[0]])
    for scores in (list(map(scipy_fitness.one, probes)), scipy_fitness.batch(probes)):
        np.testing.assert_allclose(scores, evaluate(data, probes, "f1"), atol=TOLERANCE)

    def ours(fitness: str, start: NDArray | None) -> float:
        chosen = replace(settings, fitness=fitness)
        result = search(data, lower, upper, chosen, start=start)
        return result.evaluations / result.search_seconds

    starts = {"seeded": fitted, "random": None}
    for start in starts.values():  # compiles, for sums of both widths
        search(data, lower, upper, replace(settings, fitness="conll", generations=0), start=start)
    contenders: dict[str, Callable[[], float]] = {
        "DEAP, one SciPy product a chromosome": lambda: plain_deap(
            scipy_fitness, drawn, replace(settings, jobs=1)
        ),
        "DEAP, the same on threads": lambda: plain_deap(scipy_fitness, drawn, settings),
        "PyGAD, batched SciPy products on threads": lambda: plain_pygad(scipy_fitness, drawn, settings),
    } | {
        f"evocoref, {fitness}, {name} start": partial(ours, fitness, start)
        for name, start in starts.items()
        for fitness in ("f1", "conll")
    }
    rates = np.array([[rate() for rate in contenders.values()] for _ in range(rounds)]).T
    print("| Search | Chromosomes a second |\n|---|---|")
    for name, measured in zip(contenders, rates, strict=True):
        print(f"| {name} | {statistics.median(measured):,.0f} |")
    print("\n| Start | Against DEAP | DEAP on threads | PyGAD | Cost of `conll` |\n|---|---|---|---|---|")
    for name, f1, conll in zip(starts, rates[3::2], rates[4::2], strict=True):
        ratios = (statistics.median(f1 / other) for other in (*rates[:3], conll))
        print(f"| {name} | {' | '.join(f'{ratio:.1f} times' for ratio in ratios)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", nargs="?", type=Path, default=DEFAULT_CORPUS)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--heuristics", default="full")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    data = load_labelled([options.corpus], options.lang, options.heuristics)
    votes = registry.vote_set(options.lang, options.heuristics)
    compare(data, votes, options.jobs, options.rounds)


if __name__ == "__main__":
    main()
