"""Which genes a run evolves, and their bounds and hand weights."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution import Labelled
from evocoref.voting import VoteSet
from evocoref.voting.ballots import Ballots
from evocoref.voting.heuristics import heuristic_of

LEXICAL_FAMILY = 300  # a heuristic with more genes than this is taken to have a gene for each word
MIN_DOCUMENTS = 8  # in which such a gene must be voted


def with_useful_genes(data: Labelled, votes: VoteSet, known: Collection[str] = ()) -> Labelled:
    """Keep only the genes worth evolving, ordered by heuristic and then by name.

    Those are the genes that were voted. A word's gene must be voted in several documents, or be `known`.
    """
    ballots = data.ballots
    voted = ballots.gene_counts() > 0
    common = ~_rare(ballots)
    families: dict[str, list[str]] = {heuristic.name: [] for heuristic in votes.heuristics}
    for gene, was_voted, is_common in zip(ballots.genes, voted.tolist(), common.tolist(), strict=True):
        if was_voted and (is_common or gene in known):
            families[heuristic_of(gene)].append(gene)
    genes = [gene for name, family in families.items() for gene in sorted(family) or [name]]
    return data.with_genes(genes)


def _rare(ballots: Ballots) -> NDArray:
    """Mark the genes of single words that are voted in too few documents."""
    lexical = np.zeros(len(ballots.genes), bool)
    for column in ballots.links + ballots.alone:
        if len(genes := np.unique(column.genes[column.values != 0])) > LEXICAL_FAMILY:
            lexical[genes] = True
    return lexical & (documents_voting(ballots, lexical) < MIN_DOCUMENTS)


def documents_voting(ballots: Ballots, wanted: NDArray) -> NDArray:
    """Count the documents in which each gene is voted. Genes not marked in `wanted` may be skipped."""
    counts = np.zeros(len(ballots.genes) + 1, np.int64)  # the extra last item takes the rows without a vote
    for columns, starts in (
        (ballots.links, ballots.offsets[ballots.documents]),
        (ballots.alone, ballots.documents),
    ):
        for column in columns:
            if wanted[column.genes[column.values != 0]].any():
                genes = np.where(column.values != 0, column.genes, -1)
                for codes in np.split(column.codes, starts[1:-1]):
                    counts[genes[codes]] += 1  # once a document, however often a gene recurs
    return counts[:-1]


def bounds(genes: Sequence[str], votes: VoteSet) -> tuple[NDArray, NDArray]:
    """The lowest and the highest weight of each gene, from its heuristic's sign."""
    signs = {heuristic.name: heuristic.sign.value for heuristic in votes.heuristics}
    lower, upper = np.array([signs[heuristic_of(gene)] for gene in genes]).T
    return lower, upper


def by_gene(genes: Sequence[str], weights: NDArray) -> dict[str, float]:
    """Weights as a model stores them: rounded to thousandths, and with 0.0 for -0.0."""
    return {gene: round(w, 3) + 0.0 for gene, w in zip(genes, weights.tolist(), strict=True)}


def hand_weights(genes: Sequence[str], votes: VoteSet) -> NDArray:
    heuristics = {heuristic.name: heuristic for heuristic in votes.heuristics}
    return np.clip(
        [heuristics[heuristic_of(gene)].hand_weight(gene) for gene in genes], *bounds(genes, votes)
    )
