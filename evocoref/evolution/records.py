"""The input and the results of a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from numpy.typing import NDArray

from evocoref.voting.ballots import Answers, Ballots


class Labelled(NamedTuple):
    """The votes on some documents, with their gold labels."""

    ballots: Ballots
    answers: Answers

    def with_genes(self, genes: Sequence[str]) -> "Labelled":
        """The same data over another list of genes. Votes for a gene outside it are dropped."""
        return self if genes == self.ballots.genes else Labelled(self.ballots.with_genes(genes), self.answers)

    def select(self, documents: Sequence[int]) -> "Labelled":
        return Labelled(self.ballots.select(documents), self.answers.select(documents, self.ballots))


class Generation(NamedTuple):
    """The fitness of one generation. Generation 0 is the first population."""

    generation: int
    best: float  # so far
    mean: float
    worst: float
    dev: float | None  # of the best chromosome so far
    # The next two are None for the generations of an earlier release, and for rules.
    diversity: float | None = None  # the standard deviation of a gene's weight, averaged over the genes
    evaluations: int | None = None  # so far


class Population(NamedTuple):
    """The chromosomes that were scored in one generation."""

    generation: int
    genes: Sequence[str]
    weights: NDArray  # a row for each chromosome, and a column for each gene
    fitness: NDArray


@dataclass(frozen=True, slots=True)
class SearchResult:
    weights: NDArray
    generation: int  # the one in which these weights were found
    history: list[Generation]
    evaluations: int  # how many chromosomes were scored, not counting repeats
    search_seconds: float
    interrupted: bool
    survivors: NDArray | None = None  # the last chromosomes of an engine with several objectives
