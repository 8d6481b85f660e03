"""The paper's genetic algorithm on DEAP, with the fittest chromosome always kept."""

import random
from array import array
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from deap import base, tools
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.engines import State
from evocoref.evolution.engines.genetic import TOURNAMENT, Genetic


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(array):
    """An `array`, because DEAP swaps slices, and NumPy's are views."""

    fitness: Fitness


class DeapEngine(Genetic):
    def propose(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        toolbox = self._toolbox(generator)
        population = list(map(_individual, state["chromosomes"], state["scores"].tolist()))
        children = list(map(toolbox.clone, toolbox.select(population, len(population) - 1)))
        for first, second in zip(children[::2], children[1::2], strict=False):
            if random.random() < self.settings.pc and len(first) > 1:
                toolbox.mate(first, second)
        elite = population[state["scores"].argmax()]
        chromosomes = np.frombuffer(bytearray().join([elite, *children]), np.int16).reshape(
            len(population), -1
        )
        toolbox.mutate(chromosomes[1:])
        return chromosomes, state

    def _toolbox(self, generator: Generator) -> base.Toolbox:
        def on_arrays(cross: Callable[[NDArray, NDArray, Generator], None]) -> Callable[[array, array], None]:
            return lambda first, second: cross(np.asarray(first), np.asarray(second), generator)

        selections: dict[str, Callable] = {
            "tournament": partial(tools.selTournament, tournsize=TOURNAMENT),
            "roulette": _select_by_share,
            "rank": _select_by_rank,
        }
        crossovers = {
            "one-point": tools.cxOnePoint,
            "two-point": tools.cxTwoPoint,
            "uniform": on_arrays(self.cross_uniform),
            "blend": on_arrays(self.cross_blend),
        }
        toolbox = base.Toolbox()
        toolbox.register("clone", array, "h")  # the default, deepcopy, would take most of the time
        toolbox.register("select", selections[self.settings.selection])
        toolbox.register("mate", crossovers[self.settings.crossover])
        toolbox.register("mutate", self.mutate, chance=self.settings.pm, generator=generator)
        return toolbox


def _individual(chromosome: NDArray, score: float) -> Individual:
    individual = Individual("h", chromosome.tobytes())
    individual.fitness = Fitness((score,))
    return individual


def _select_by_share(population: Sequence[Individual], count: int) -> list[Individual]:
    chosen = tools.selRoulette(population, count)
    return chosen + tools.selRandom(population, count - len(chosen))  # it gives none if all score 0


def _select_by_rank(population: Sequence[Individual], count: int) -> list[Individual]:
    return random.choices(tools.selBest(population, len(population)), range(len(population), 0, -1), k=count)


ENGINE = DeapEngine
