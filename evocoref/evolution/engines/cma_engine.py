"""CMA-ES with a diagonal covariance (sep-CMA-ES), whose time and memory are linear in the genes.

A full covariance, as in `deap.cma`, would take 800 MB for 10,000 genes, and minutes a generation to factor.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.engines.protocol import State
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space
from evocoref.voting.ballots import POINTS

RANDOM_STEP = 0.3
SEEDED_STEP = 0.02  # smaller than a mutation's, since every gene moves
LEAST_DEVIATION = 0.3  # in points: below it, rounding would make every sample the mean


class CmaEngine:
    def __init__(self, space: Space, settings: SearchSettings) -> None:
        self.space, self.settings = space, settings
        genes, parents = len(space.lower), settings.population // 2
        shares = np.log(parents + 0.5) - np.log(np.arange(1, parents + 1))
        self.shares = shares / shares.sum()
        self.effective = effective = 1 / np.square(self.shares).sum()  # parents, were their shares equal
        self.step_rate = (effective + 2) / (genes + effective + 5)
        self.damping = 1 + self.step_rate + 2 * max(np.sqrt((effective - 1) / (genes + 1)) - 1, 0)
        self.path_rate = (4 + effective / genes) / (genes + 4 + 2 * effective / genes)
        haste = (genes + 2) / 3  # a diagonal is learnt this much faster than a full matrix
        self.rank_one = haste * 2 / ((genes + 1.3) ** 2 + effective)
        rank_many = haste * 2 * (effective - 2 + 1 / effective) / ((genes + 2) ** 2 + effective)
        self.rank_many = min(rank_many, 0.9 - self.rank_one)
        self.usual_length = np.sqrt(genes) * (1 - 1 / (4 * genes) + 1 / (21 * genes**2))  # of a normal vector

    def begin(self, generator: Generator) -> tuple[NDArray, State]:
        space = self.space
        step = self.settings.step or (RANDOM_STEP if space.start is None else SEEDED_STEP)
        centre = (space.lower.astype(float) + space.upper) / 2
        state = {
            "mean": centre if space.start is None else space.start.astype(float),
            "step": np.array(POINTS * step),
            "variances": np.ones_like(centre),
            "step_path": np.zeros_like(centre),
            "path": np.zeros_like(centre),
        }
        chromosomes, state = self.propose(state, generator)
        if space.start is not None:
            chromosomes[0], state["noise"][0] = space.start, 0
        return chromosomes, state

    def propose(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        noise = generator.standard_normal((self.settings.population, len(state["mean"])), np.float32)
        samples = state["mean"] + state["step"] * np.sqrt(state["variances"]) * noise
        # Samples are mirrored at the bounds. Clipping would leave a plateau outside, on which genes stick.
        lower, period = self.space.lower, 2.0 * np.maximum(self.space.upper.astype(int) - self.space.lower, 1)
        turns = (samples - lower) / period
        return self.space.confine(lower + period * np.abs(turns - np.rint(turns))), state | {"noise": noise}

    def learn(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        fittest = state["noise"][np.argsort(-scores, kind="stable")[: len(self.shares)]]
        drift = np.einsum("i,ij->j", self.shares, fittest)  # not BLAS, whose sums depend on its threads
        spread = np.einsum("i,ij->j", self.shares, np.square(fittest))
        move = np.sqrt(state["variances"]) * drift
        step_path = self._follow(state["step_path"], drift, self.step_rate)
        length = np.sqrt(np.square(step_path).sum()) / self.usual_length
        steady = length < 1.4 + 2 / (len(move) + 1)  # while the step is growing fast, the path waits
        path = self._follow(state["path"], steady * move, self.path_rate)
        variances = state["variances"] * (1 - self.rank_one + self.rank_many * (spread - 1))
        variances += self.rank_one * np.square(path)
        step = np.clip(
            state["step"] * np.exp(self.step_rate / self.damping * (length - 1)), LEAST_DEVIATION, POINTS
        )
        return {
            "mean": state["mean"] + state["step"] * move,
            "step": np.array(step),
            "variances": np.clip(variances, (LEAST_DEVIATION / step) ** 2, (POINTS / step) ** 2),
            "step_path": step_path,
            "path": path,
        }

    def _follow(self, path: NDArray, move: NDArray, rate: float) -> NDArray:
        return (1 - rate) * path + np.sqrt(rate * (2 - rate) * self.effective) * move


ENGINE = CmaEngine
