"""The paper's genetic algorithm on DEAP, with the fittest chromosome always kept."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from deap import tools
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.engines.genetic import TOURNAMENT_SIZE, Genetic
from evocoref.evolution.engines.protocol import State
from evocoref.evolution.engines.randomness import DEAP_RANDOM


class Fitness(NamedTuple):
    """All that DEAP's selection reads of a fitness. As a tuple, it compares without a call to Python."""

    values: tuple[float]


class Individual(NamedTuple):
    row: int
    fitness: Fitness


class Genes:
    """A chromosome whose slices are copies: DEAP swaps slices, and NumPy's are views."""

    def __init__(self, chromosome: NDArray) -> None:
        self.chromosome = chromosome

    def __len__(self) -> int:
        return len(self.chromosome)

    def __getitem__(self, genes: slice) -> NDArray:
        return self.chromosome[genes].copy()

    def __setitem__(self, genes: slice, weights: NDArray) -> None:
        self.chromosome[genes] = weights


class DeapEngine(Genetic):
    def propose(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        population = [
            Individual(row, Fitness((score,))) for row, score in enumerate(state["scores"].tolist())
        ]
        parents = SELECTIONS[self.settings.selection](population, len(population) - 1)
        elite = int(state["scores"].argmax())
        chromosomes = state["chromosomes"][[elite, *(parent.row for parent in parents)]]
        children = chromosomes[1:]
        for first, second in zip(children[::2], children[1::2], strict=False):
            if DEAP_RANDOM.random() < self.settings.pc and len(first) > 1:
                self._mate(first, second, generator)
        self.mutate(children, self.settings.pm, generator)
        return chromosomes, state

    def _mate(self, first: NDArray, second: NDArray, generator: Generator) -> None:
        if crossover := POINT_CROSSOVERS.get(self.settings.crossover):
            crossover(Genes(first), Genes(second))
        elif self.settings.crossover == "uniform":
            self.cross_uniform(first, second, generator)
        else:
            self.cross_blend(first, second, generator)


def _select_by_roulette(population: Sequence[Individual], count: int) -> list[Individual]:
    chosen = tools.selRoulette(population, count)
    return chosen + tools.selRandom(population, count - len(chosen))  # it gives none if all score 0


def _select_by_rank(population: Sequence[Individual], count: int) -> list[Individual]:
    ranked = tools.selBest(population, len(population))
    return DEAP_RANDOM.choices(ranked, range(len(population), 0, -1), k=count)


SELECTIONS: dict[str, Callable[..., list[Individual]]] = {
    "tournament": partial(tools.selTournament, tournsize=TOURNAMENT_SIZE),
    "roulette": _select_by_roulette,
    "rank": _select_by_rank,
}
POINT_CROSSOVERS = {"one-point": tools.cxOnePoint, "two-point": tools.cxTwoPoint}
ENGINE = DeapEngine
