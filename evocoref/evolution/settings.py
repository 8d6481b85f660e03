"""The settings of a search, each named after its flag."""

import math
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.runtime.parallel import BACKENDS
from evocoref.runtime.user_code import UserPart, identity_of

BY_NAMES = ("names", "balanced")  # the fitnesses that need the names score
CHOICES = {
    "engine": ("deap", "pygad", "cma", "nsga2", "random"),
    "fitness": ("f1", "precision", "recall", "accuracy", "conll", "lea", "names", "balanced"),
    "selection": ("tournament", "roulette", "rank"),
    "crossover": ("one-point", "two-point", "uniform", "blend"),
    "mutation": ("gaussian", "uniform"),
    "backend": BACKENDS,
}
OPERATORS = ("selection", "crossover", "mutation")
PARTS = ("engine", "fitness", *OPERATORS)  # each may be a function or object of the user's
WORKER_SETTINGS = ("jobs", "backend", "scheduler")  # no result depends on these
MAX_POPULATION = 1_000_000
MAX_WEIGHTS = 200_000_000  # in a generation: 1.6 GB, of which a search holds a few copies
_LEAST = {
    **dict.fromkeys(("patience", "seed", "elite", "evaluations", "restart"), 0),
    **{"population": 2, "jobs": 1, "tournament": 1},
}


@dataclass(frozen=True, slots=True)
class SearchSettings:
    pc: float = 0.7  # the chance that a pair of parents is crossed
    pm: float = 0.01  # the chance that each gene of a child moves
    population: int = 50
    generations: int | None = 1000  # None leaves the limit to `evaluations`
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
    elite: int = 1  # how many of the fittest survive unchanged
    tournament: int = 3  # how many compete to be a parent
    evaluations: int = 0  # stop when this many different chromosomes are scored; 0 never does
    restart: int = 0  # begin a new population after this many generations without a gain in it; 0 never does

    def __post_init__(self) -> None:
        for name in PARTS:
            object.__setattr__(self, name, as_part(name, getattr(self, name)))
        for name, choices in CHOICES.items():
            expected = f"one of {', '.join(choices)}" + ", or FILE:NAME" * (name in PARTS)
            self._require(name, getattr(self, name) in choices or name in self.user_parts, expected)
        for name, least in _LEAST.items():
            check_whole_number(name, getattr(self, name), least)
        if self.generations is not None or not self.evaluations:
            check_whole_number("generations", self.generations, 0)
        self._require(
            "elite", self.elite < self.population, f"below --population, which is {self.population}"
        )
        enough = not 0 < self.evaluations < self.population
        self._require("evaluations", enough, f"at least --population, which is {self.population}")
        for name in OPERATORS if self.engine in ("pygad", "cma", "random") else ():
            if name in self.user_parts:
                raise EvocorefError(f"--engine {self.engine} cannot call your --{name}. Use deap or nsga2")
        self._require("population", self.population <= MAX_POPULATION, f"at most {MAX_POPULATION:,}")
        for name in ("pc", "pm"):
            self._require(name, _within(getattr(self, name), 0, 1), "a probability from 0 to 1")
        self._require("step", self.step is None or _within(self.step, 0.001, 2), "from 0.001 to 2")
        self._require("pull", _within(self.pull, 0, math.inf), "a number from 0 up")
        if self.scheduler is not None and self.backend != "dask":
            raise EvocorefError("--scheduler is the address of a Dask scheduler: add --backend dask")

    @property
    def user_parts(self) -> list[str]:
        """The settings whose values are the user's code."""
        return [name for name in PARTS if isinstance(getattr(self, name), UserPart)]

    def identity(self) -> dict[str, Any]:
        """The settings as they are compared on resuming, with a digest for each of the user's parts."""
        return {field.name: identity_of(getattr(self, field.name)) for field in fields(self)}

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise EvocorefError(f"--{name} must be {expected}, not {getattr(self, name)!r}")


def as_part(setting: str, value: Any) -> Any:
    """Wrap a user's function or engine as the value of a setting. Any other value is returned as it is."""
    is_engine = setting == "engine" and not isinstance(value, str | Real | None)
    part = UserPart.from_object(value) if callable(value) or is_engine else value
    if isinstance(part, UserPart) and setting != "engine" and not callable(part.value):
        raise EvocorefError(f"--{setting} {part} must be a function, not {type(part.value).__name__}")
    return part


def check_whole_number(flag: str, value: object, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise EvocorefError(f"--{flag} must be a whole number from {least} up, not {value!r}")


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high
