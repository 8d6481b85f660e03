"""Calling a user's selection, crossover and mutation as DEAP would.

They get individuals as DEAP's `creator` makes them: lists of weights, with a `fitness`. Each is a fresh copy,
since DEAP's operators work in place.
"""

import inspect
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from deap import base
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.space import Space
from evocoref.runtime.user_code import UserPart
from evocoref.voting.ballots import POINTS


class Individual(list):
    """A chromosome's weights, with its fitness and its row in the population."""

    def __init__(
        self, weights: Sequence[float] = (), scores: Sequence[float] = (0.0,), row: int = -1
    ) -> None:
        super().__init__(weights)
        self.fitness, self.row = _fitness_class(len(scores))(tuple(scores)), row


@cache
def _fitness_class(objectives: int) -> type:
    return type("Fitness", (base.Fitness,), {"weights": (1.0,) * objectives})


def individuals(chromosomes: NDArray, scores: NDArray) -> list[Individual]:
    rows = zip((chromosomes / POINTS).tolist(), scores.reshape(len(scores), -1).tolist(), strict=True)
    return [Individual(weights, values, row) for row, (weights, values) in enumerate(rows)]


def select(part: UserPart, population: list[Individual], count: int) -> list[int]:
    """Call `selection(individuals, k)`, and return the rows that it chose."""
    with part.running("selection"):
        rows = [getattr(chosen, "row", -1) for chosen in part.value(population, count)][:count]
    if len(rows) < count or min(rows) < 0:
        raise EvocorefError(f"--selection {part} must return k of the individuals that it gets, here {count}")
    return rows


class Variation:
    """A user's `crossover(first, second)` or `mutation(individual)`."""

    def __init__(self, part: UserPart, setting: str, space: Space, **offered: Any) -> None:
        """Bind the bounds, and what is `offered`, to any required arguments that DEAP names for them."""
        offered |= {"low": (space.lower / POINTS).tolist(), "up": (space.upper / POINTS).tolist()}
        with part.running(setting):
            parameters = inspect.signature(part.value).parameters
        required = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
        self.function = partial(part.value, **{name: offered[name] for name in required if name in offered})
        self.part, self.setting, self.space = part, setting, space

    def __call__(self, chromosomes: NDArray, scores: NDArray) -> NDArray:
        given = individuals(chromosomes, scores)
        with self.part.running(self.setting):
            returned = self.function(*given)
        try:
            weights = np.array(given if returned is None else returned, float).reshape(chromosomes.shape)
            return self.space.confine(np.asarray_chkfinite(weights) * POINTS)
        except (ValueError, TypeError) as error:
            raise EvocorefError(
                f"--{self.setting} {self.part} must return a tuple of as many individuals as it gets, "
                f"each of {chromosomes.shape[1]} finite numbers"
            ) from error
