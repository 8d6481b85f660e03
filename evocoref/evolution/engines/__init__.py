"""Engines propose chromosomes and learn from their scores. The caller owns scoring, randomness and state."""

import importlib
from typing import Protocol

from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space

State = dict[str, NDArray]  # all that an engine carries between generations; never changed in place


class Engine(Protocol):
    def begin(self, generator: Generator) -> tuple[NDArray, State]:
        """The first chromosomes, the start among them if there is one."""

    def propose(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        """The next chromosomes."""

    def learn(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        """The state after these chromosomes got these scores."""


def make_engine(space: Space, settings: SearchSettings) -> Engine:
    return importlib.import_module(f"{__name__}.{settings.engine}_engine").ENGINE(space, settings)
