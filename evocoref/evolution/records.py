"""What a search takes and gives."""

from dataclasses import dataclass
from typing import NamedTuple

from numpy.typing import NDArray

from evocoref.voting.ballots import Answers, Ballots


class Labelled(NamedTuple):
    ballots: Ballots
    answers: Answers


class Generation(NamedTuple):
    """The fitness of one generation. Generation 0 is the first population."""

    generation: int
    best: float  # so far
    mean: float
    worst: float
    dev: float | None  # of the best chromosome so far


@dataclass(frozen=True, slots=True)
class SearchResult:
    weights: NDArray
    generation: int  # the one in which these weights were found
    history: list[Generation]
    evaluations: int  # chromosomes really scored
    search_seconds: float
    interrupted: bool
