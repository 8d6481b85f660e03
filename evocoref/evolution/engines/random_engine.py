"""Random search, the baseline: it samples first populations again and again, and learns nothing."""

from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.engines.genetic import Genetic
from evocoref.evolution.engines.protocol import State


class RandomEngine(Genetic):
    def ask(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        return self.first_population(generator), {}

    def tell(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        return {}


ENGINE = RandomEngine
