"""The ask-and-tell protocol between the search loop and an engine."""

from typing import Protocol

from numpy.random import Generator
from numpy.typing import NDArray

State = dict[str, NDArray]  # all that an engine carries between generations; never changed in place


class Engine(Protocol):
    def begin(self, generator: Generator) -> tuple[NDArray, State]:
        """The first population. It includes `space.start`, if there is one."""

    def propose(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        """The next chromosomes."""

    def learn(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        """The state after these chromosomes got these scores."""
