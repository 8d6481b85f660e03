"""Parts for `evocoref evolve`: DEAP's operators, a fitness and an engine. See docs/your-own-parts.md."""

from functools import partial

import numpy as np
from deap import tools
from numpy.typing import NDArray

from evocoref.evolution import SearchSettings
from evocoref.evolution.engines.protocol import State
from evocoref.evolution.fitness import Counts
from evocoref.evolution.space import Space

select = partial(tools.selTournament, tournsize=5)
mate = partial(tools.cxBlend, alpha=0.5)
mutate = partial(tools.mutGaussian, mu=0, sigma=0.2, indpb=0.1)


def f_half(counts: Counts) -> float:
    """F0.5 of the links, which favours precision."""
    return 125 * counts.right_links / (counts.links + 0.25 * counts.gold_links)


class DifferentialEvolution:
    """DE/rand/1/bin (Storn and Price, 1997)."""

    def __init__(self, scale: float = 0.5, crossover_rate: float = 0.9) -> None:
        self.scale, self.crossover_rate = scale, crossover_rate

    def setup(self, space: Space, settings: SearchSettings) -> None:
        self.space, self.size = space, settings.population

    def ask(self, state: State, generator: np.random.Generator) -> tuple[NDArray, State]:
        if not state:
            first = generator.uniform(self.space.lower, self.space.upper, (self.size, len(self.space.lower)))
            if self.space.start is not None:
                first[0] = self.space.start
            return first, state
        parents = state["chromosomes"].astype(float)
        size, genes = parents.shape
        a, b, c = parents[np.transpose([generator.choice(size, 3, replace=False) for _ in range(size)])]
        crossed = generator.random(parents.shape) < self.crossover_rate
        crossed[np.arange(size), generator.integers(genes, size=size)] = True
        return np.where(crossed, a + self.scale * (b - c), parents), state

    def tell(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        if state:
            worse = scores < state["scores"]
            chromosomes[worse], scores[worse] = state["chromosomes"][worse], state["scores"][worse]
        return {"chromosomes": chromosomes, "scores": scores}
