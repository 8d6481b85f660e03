"""The ask-and-tell protocol between the search loop and an engine."""

from typing import Protocol

from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space

State = dict[str, NDArray]  # all that an engine carries between generations; never changed in place


class Engine(Protocol):
    """A search algorithm. A chromosome is a row of weights in thousandths, and higher scores are better.

    An engine with several objectives names them, as in `objectives = ("precision", "recall")`. Its scores
    then have a column for each, and it keeps its front in `state["chromosomes"]`.
    """

    def setup(self, space: Space, settings: SearchSettings) -> None:
        """Take the bounds and the settings. This is called first, also when a run resumes."""

    def ask(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        """Return the next chromosomes. The first state is empty; then include any `space.start`."""

    def tell(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        """Return the state after these chromosomes got these scores."""


def objectives_of(engine: object) -> tuple[str, ...]:
    return tuple(getattr(engine, "objectives", ()))
