"""The settings of a search, each named after its flag."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from evocoref.errors import EvocorefError
from evocoref.runtime.parallel import BACKENDS

BY_NAMES = ("names", "balanced")  # the fitnesses that need the names score
CHOICES = {
    "engine": ("deap", "pygad", "cma"),
    "fitness": ("f1", "accuracy", "conll", "names", "balanced"),
    "selection": ("tournament", "roulette", "rank"),
    "crossover": ("one-point", "two-point", "uniform", "blend"),
    "mutation": ("gaussian", "uniform"),
    "backend": BACKENDS,
}
WORKER_SETTINGS = ("jobs", "backend", "scheduler")  # no result depends on these
MAX_POPULATION = 1_000_000
MAX_WEIGHTS = 200_000_000  # in a generation: 1.6 GB, of which a search holds a few copies
_LEAST = {"population": 2, "generations": 0, "patience": 0, "seed": 0, "jobs": 1}


@dataclass(frozen=True, slots=True)
class SearchSettings:
    pc: float = 0.7  # the chance that a pair of parents is crossed
    pm: float = 0.01  # the chance that each gene of a child moves
    population: int = 50
    generations: int = 1000
    engine: str = "deap"
    fitness: str = "f1"
    selection: str = "tournament"
    crossover: str = "one-point"
    mutation: str = "gaussian"
    step: float | None = None  # the standard deviation of a move; by default it depends on the start
    patience: int = 0  # stop after this many generations without a gain; 0 never does
    pull: float = 0.0  # an L2 penalty on the distance from the starting weights
    seed: int = 0
    jobs: int = 1
    backend: str = "threads"
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            self._require(name, getattr(self, name) in choices, f"one of {', '.join(choices)}")
        for name, least in _LEAST.items():
            check_whole_number(name, getattr(self, name), least)
        self._require("population", self.population <= MAX_POPULATION, f"at most {MAX_POPULATION:,}")
        for name in ("pc", "pm"):
            self._require(name, _within(getattr(self, name), 0, 1), "a probability from 0 to 1")
        self._require("step", self.step is None or _within(self.step, 0.001, 2), "from 0.001 to 2")
        self._require("pull", _within(self.pull, 0, math.inf), "a number from 0 up")
        if self.scheduler is not None and self.backend != "dask":
            raise EvocorefError("--scheduler is the address of a Dask scheduler: add --backend dask")

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise EvocorefError(f"--{name} must be {expected}, not {getattr(self, name)!r}")


def check_whole_number(flag: str, value: object, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise EvocorefError(f"--{flag} must be a whole number from {least} up, not {value!r}")


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high
