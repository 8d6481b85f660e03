"""Random search, the baseline: it samples first populations again and again, and learns nothing."""

from numpy.typing import NDArray

from evocoref.evolution.engines.genetic import Genetic
from evocoref.evolution.engines.protocol import State


class RandomEngine(Genetic):
    def tell(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        return {}  # with an empty state, `ask` draws a first population again


ENGINE = RandomEngine
