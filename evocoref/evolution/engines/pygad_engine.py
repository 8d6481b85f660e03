"""The same genetic algorithm on PyGAD's selection, crossover and elitism.

PyGAD's `crossover_probability` is each parent's chance to be eligible, and its mutation is unbounded. So
pairs are drawn here, and mutation is the shared one: `--pc` and `--pm` mean what they mean with DEAP.
"""

import logging

import numpy as np
import pygad
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.engines.genetic import Genetic
from evocoref.evolution.engines.protocol import State
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space

SELECTIONS = {"tournament": "tournament", "roulette": "rws", "rank": "rank"}
CROSSOVERS = {"one-point": "single_point", "two-point": "two_points", "uniform": "uniform", "blend": None}


class PygadEngine(Genetic):
    def setup(self, space: Space, settings: SearchSettings) -> None:
        super().setup(space, settings)
        self.ga = pygad.GA(
            num_generations=1,
            num_parents_mating=settings.population,
            fitness_func=lambda ga, chromosome, index: 0.0,  # required, but scoring is the caller's
            initial_population=np.zeros((settings.population, len(space.lower)), np.int16),
            gene_type=np.int16,
            parent_selection_type=SELECTIONS[settings.selection],
            K_tournament=min(settings.tournament, settings.population),
            crossover_type=CROSSOVERS[settings.crossover],
            mutation_type=None,
            suppress_warnings=True,
            logger=logging.getLogger(__name__),
        )

    def breed(self, state: State, generator: Generator) -> NDArray:
        ga, scores = self.ga, state["scores"]
        ga.population = state["chromosomes"]
        ga.numpy_random_generator.seed(generator.integers(1 << 32))
        count = len(scores) - self.settings.elite
        children, _ = ga.select_parents(scores if scores.any() else scores + 1, num_parents=count)
        for pair in np.flatnonzero(generator.random(len(children) // 2) < self.settings.pc):
            parents = children[2 * pair : 2 * pair + 2]
            if self.settings.crossover == "blend":
                self.cross_blend(parents[0], parents[1], generator)
            else:
                parents[:] = ga.crossover(parents, offspring_size=parents.shape)
        self.mutate(children, self.settings.pm, generator)
        if not self.settings.elite:
            return children
        elite, _ = ga.steady_state_selection(scores, num_parents=self.settings.elite)
        return np.concatenate([elite, children])


ENGINE = PygadEngine
