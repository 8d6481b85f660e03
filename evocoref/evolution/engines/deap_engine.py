"""The paper's genetic algorithm on DEAP, with the fittest chromosomes always kept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from deap import tools
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.engines import user_operators
from evocoref.evolution.engines.genetic import Genetic
from evocoref.evolution.engines.protocol import State
from evocoref.evolution.engines.randomness import DEAP_RANDOM
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space
from evocoref.runtime.user_code import UserPart


class Fitness(NamedTuple):
    """All that DEAP's selection reads of a fitness. As a tuple, it compares without a call to Python."""

    values: tuple[float]


class ScoredRow(NamedTuple):
    """An individual without its genes, which the built-in selections do not read."""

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
    def setup(self, space: Space, settings: SearchSettings) -> None:
        super().setup(space, settings)
        self.user_crossover = self.user_mutation = None
        if isinstance(settings.crossover, UserPart):
            self.user_crossover = user_operators.Variation(settings.crossover, "crossover", space)
        if isinstance(settings.mutation, UserPart):
            self.user_mutation = user_operators.Variation(
                settings.mutation, "mutation", space, indpb=settings.pm
            )

    def breed(self, state: State, generator: Generator) -> NDArray:
        elite = self.elite(state)
        parents = self.select(state, self.settings.population - len(elite))
        chromosomes, scores = state["chromosomes"][[*elite, *parents]], state["scores"][parents]
        children = chromosomes[len(elite) :]
        for first in range(0, len(children) - 1, 2):
            if DEAP_RANDOM.random() < self.settings.pc and children.shape[1] > 1:
                if self.user_crossover:
                    pair = slice(first, first + 2)
                    children[pair] = self.user_crossover(children[pair], scores[pair])
                else:
                    self._mate(children[first], children[first + 1], generator)
        if self.user_mutation:
            for row in range(len(children)):
                children[row] = self.user_mutation(children[[row]], scores[[row]])[0]
        else:
            self.mutate(children, self.settings.pm, generator)
        return chromosomes

    def elite(self, state: State) -> list[int]:
        return np.argsort(-state["scores"], kind="stable")[: self.settings.elite].tolist()

    def select(self, state: State, count: int) -> list[int]:
        """Return the rows of the parents."""
        if isinstance(selection := self.settings.selection, UserPart):
            individuals = user_operators.individuals(state["chromosomes"], state["scores"])
            return user_operators.select(selection, individuals, count)
        population = [ScoredRow(row, Fitness((score,))) for row, score in enumerate(state["scores"].tolist())]
        if selection == "tournament":
            parents = tools.selTournament(population, count, self.settings.tournament)
        else:
            parents = SELECTIONS[selection](population, count)
        return [parent.row for parent in parents]

    def _mate(self, first: NDArray, second: NDArray, generator: Generator) -> None:
        if crossover := POINT_CROSSOVERS.get(self.settings.crossover):
            crossover(Genes(first), Genes(second))
        elif self.settings.crossover == "uniform":
            self.cross_uniform(first, second, generator)
        else:
            self.cross_blend(first, second, generator)


def _select_by_roulette(population: Sequence[ScoredRow], count: int) -> list[ScoredRow]:
    chosen = tools.selRoulette(population, count)
    return chosen + tools.selRandom(population, count - len(chosen))  # it gives none if all score 0


def _select_by_rank(population: Sequence[ScoredRow], count: int) -> list[ScoredRow]:
    ranked = tools.selBest(population, len(population))
    return DEAP_RANDOM.choices(ranked, range(len(population), 0, -1), k=count)


SELECTIONS = {"roulette": _select_by_roulette, "rank": _select_by_rank}
POINT_CROSSOVERS = {"one-point": tools.cxOnePoint, "two-point": tools.cxTwoPoint}
ENGINE = DeapEngine
