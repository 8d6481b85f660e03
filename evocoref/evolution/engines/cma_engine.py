"""CMA-ES with a diagonal covariance (sep-CMA-ES), whose time and memory are linear in the genes.

Names follow the usual notation of CMA-ES: `sigma` is the step size, `p_sigma` and `p_c` are the evolution
paths, and each `c_` is a learning rate. The state's keys are stored in checkpoints, so they cannot change.

Not `deap.cma`: a full covariance takes 800 MB for 10,000 genes, and minutes a generation to factor.
Not `cmaes.SepCMA`: its state is private, to be saved by pickling; it has no floor on the deviation, which
integer genes need; it refuses a single gene; and its other learning rates would change each seed's result.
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
MIN_DEVIATION = 0.3  # genes are integers: with less, rounding would make every sample the mean


class CmaEngine:
    def setup(self, space: Space, settings: SearchSettings) -> None:
        self.space, self.settings = space, settings
        n, mu = len(space.lower), settings.population // 2  # genes, and parents
        weights = np.log(mu + 0.5) - np.log(np.arange(1, mu + 1))
        self.weights = weights / weights.sum()  # for recombination, the fittest parent's first
        self.mu_eff = mu_eff = 1 / np.square(self.weights).sum()  # the effective number of parents
        self.c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
        self.d_sigma = 1 + self.c_sigma + 2 * max(np.sqrt((mu_eff - 1) / (n + 1)) - 1, 0)  # damping
        self.c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
        speedup = (n + 2) / 3  # a diagonal can be learnt this much faster than a full matrix
        self.c_1 = speedup * 2 / ((n + 1.3) ** 2 + mu_eff)
        c_mu = speedup * 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff)
        self.c_mu = min(c_mu, 0.9 - self.c_1)
        self.chi_n = np.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))  # the expected length of N(0, I)

    def ask(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        return self._sample(state, generator) if state else self._begin(generator)

    def _begin(self, generator: Generator) -> tuple[NDArray, State]:
        space = self.space
        step = self.settings.step or (RANDOM_STEP if space.start is None else SEEDED_STEP)
        centre = (space.lower.astype(float) + space.upper) / 2
        state = {
            "mean": centre if space.start is None else space.start.astype(float),
            "step": np.array(POINTS * step),  # sigma
            "variances": np.ones_like(centre),  # the diagonal of C
            "step_path": np.zeros_like(centre),  # p_sigma
            "path": np.zeros_like(centre),  # p_c
        }
        chromosomes, state = self._sample(state, generator)
        if space.start is not None:
            chromosomes[0], state["noise"][0] = space.start, 0
        return chromosomes, state

    def _sample(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        z = generator.standard_normal((self.settings.population, len(state["mean"])), np.float32)
        samples = state["mean"] + state["step"] * np.sqrt(state["variances"]) * z
        return self._reflect(samples), state | {"noise": z}

    def tell(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        # Selection and recombination. `einsum` avoids BLAS, whose sums depend on its number of threads.
        z = state["noise"][np.argsort(-scores, kind="stable")[: len(self.weights)]]
        z_w = np.einsum("i,ij->j", self.weights, z)
        y_w = np.sqrt(state["variances"]) * z_w

        # Step-size control: sigma grows when its path is longer than a random walk's.
        p_sigma = self._cumulate(state["step_path"], z_w, self.c_sigma)
        path_ratio = np.sqrt(np.square(p_sigma).sum()) / self.chi_n
        sigma = state["step"] * np.exp(self.c_sigma / self.d_sigma * (path_ratio - 1))
        sigma = np.clip(sigma, MIN_DEVIATION, POINTS)

        # Covariance adaptation: the rank-mu update, then the rank-one update.
        h_sigma = path_ratio < 1.4 + 2 / (len(y_w) + 1)  # false while sigma grows fast, which stalls p_c
        p_c = self._cumulate(state["path"], h_sigma * y_w, self.c_c)
        z_squared = np.einsum("i,ij->j", self.weights, np.square(z))
        variances = state["variances"] * (1 - self.c_1 + self.c_mu * (z_squared - 1))
        variances += self.c_1 * np.square(p_c)
        return {
            "mean": state["mean"] + state["step"] * y_w,
            "step": np.array(sigma),
            "variances": np.clip(variances, (MIN_DEVIATION / sigma) ** 2, (POINTS / sigma) ** 2),
            "step_path": p_sigma,
            "path": p_c,
        }

    def _cumulate(self, path: NDArray, move: NDArray, rate: float) -> NDArray:
        """An evolution path after one more move: a fading sum of the moves so far."""
        return (1 - rate) * path + np.sqrt(rate * (2 - rate) * self.mu_eff) * move

    def _reflect(self, samples: NDArray) -> NDArray:
        """Mirror samples at the bounds. With clipping, fitness is flat outside, and genes stick there."""
        lower, period = self.space.lower, 2.0 * np.maximum(self.space.upper.astype(int) - self.space.lower, 1)
        phase = (samples - lower) / period
        return self.space.confine(lower + period * np.abs(phase - np.rint(phase)))


ENGINE = CmaEngine
