"""The base of the genetic engines: the first population, and operators that work on whole arrays.

The libraries' own mutations and gene-by-gene crossovers draw each number in a Python loop, which with
thousands of genes takes longer than fitness.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.engines.protocol import State
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space
from evocoref.voting.ballots import POINTS

RANDOM_STEP = 0.3
SEEDED_STEP = 0.05
BLEND_ALPHA = 0.5  # how far beyond its parents a blended gene may fall, as a share of their distance
MIN_FIRST_MUTATIONS = 10  # the fewest genes that move, on average, in a first population's copy of the start


class Genetic:
    """The base of the genetic engines. A subclass implements `breed`."""

    def setup(self, space: Space, settings: SearchSettings) -> None:
        self.space, self.settings = space, settings
        self.step = POINTS * (settings.step or (RANDOM_STEP if space.start is None else SEEDED_STEP))

    def ask(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        return self.breed(state, generator) if state else self.first_population(generator), state

    def tell(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        if self.settings.selection == "roulette" and scores.min() < 0:
            raise EvocorefError("--selection roulette cannot use a negative fitness. Use tournament or rank")
        return {"chromosomes": chromosomes, "scores": scores}

    def first_population(self, generator: Generator) -> NDArray:
        space, size = self.space, self.settings.population
        if space.start is None:
            return generator.integers(space.lower, space.upper, (size, len(space.lower)), np.int16, True)
        chromosomes = np.tile(space.start, (size, 1))
        self.mutate(
            chromosomes[1:], min(max(self.settings.pm, MIN_FIRST_MUTATIONS / len(space.start)), 1), generator
        )
        return chromosomes

    def breed(self, state: State, generator: Generator) -> NDArray:
        """Return the next population: the elite, and then the children."""
        raise NotImplementedError

    def mutate(self, chromosomes: NDArray, probability: float, generator: Generator) -> None:
        """Mutate each gene with this probability, in place."""
        count = generator.binomial(chromosomes.size, probability)
        places = generator.choice(chromosomes.size, count, False, shuffle=False)
        if self.settings.mutation == "uniform":
            moves = generator.uniform(-self.step, self.step, count) * np.sqrt(3)  # the same deviation
        else:
            moves = generator.normal(0, self.step, count)
        genes, moved = places % chromosomes.shape[1], np.rint(chromosomes.take(places) + moves)
        chromosomes.put(
            places, np.minimum(np.maximum(moved, self.space.lower[genes]), self.space.upper[genes])
        )

    def cross_uniform(self, first: NDArray, second: NDArray, generator: Generator) -> None:
        swapped = generator.integers(0, 2, len(first), np.bool_)
        first[:], second[:] = np.where(swapped, second, first), np.where(swapped, first, second)

    def cross_blend(self, first: NDArray, second: NDArray, generator: Generator) -> None:
        shift = generator.uniform(-BLEND_ALPHA, 1 + BLEND_ALPHA, len(first)) * (
            second.astype(np.int32) - first
        )
        first[:], second[:] = self.space.confine(first + shift), self.space.confine(second - shift)
