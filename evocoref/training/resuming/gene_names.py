"""Recovering the gene names of a checkpoint from the first release, which stored none."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution import Labelled
from evocoref.model import Model
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import labelled
from evocoref.training.folder import MODEL
from evocoref.training.genes import with_useful_genes
from evocoref.training.plan import Plan
from evocoref.voting.ballots import POINTS
from evocoref.voting.heuristics import heuristic_of

_ALIKE = 10  # points, between two weights that are half alike
_PAIR, _SKIP_VALUE, _SKIP_GENE = range(3)


def earlier_votes(plan: Plan) -> Iterator[tuple[Voter, Labelled]]:
    """Each earlier version of the plan's set, the oldest first, with its votes on the training documents."""
    votes, known = plan.voter.votes, plan.init.weights if plan.init else ()
    for earlier in sorted(votes.earlier, key=lambda earlier: earlier.version):
        if earlier.heuristics and (votes.network or not earlier.network):
            voter = replace(
                plan.voter,
                votes=earlier,
                network=plan.voter.network if earlier.network else None,
                first_pass=None,
            )
            yield voter, with_useful_genes(labelled(plan.train_documents, voter), earlier, known)


def recover_genes(chosen: NDArray, folder: Path, run: Mapping[str, Any], plan: Plan) -> Sequence[str] | None:
    """The genes of a checkpoint's `chosen` chromosome, from model.json or else from votes that fit."""
    # run.json counts the genes once its run has written a model. Until then, a model is an overwritten run's.
    weights = _model_weights(folder) if run.get("genes") == len(chosen) else {}
    if len(weights) == len(chosen):
        return list(weights)
    earlier = list(earlier_votes(plan))
    versions = [data.ballots.genes for _, data in earlier]
    if plan.voter.votes.version == 1:  # votes can change without a new version
        versions.append(plan.train.ballots.genes)
    fitting = next((genes for genes in versions if len(genes) == len(chosen)), None)
    likely = set(fitting) if fitting else set(plan.train.ballots.genes).union(*versions)
    found = (_align(chosen, weights, likely) if weights else None) or fitting
    if not found and earlier:  # today's mentions are not quite those that the run saw
        voter, train = earlier[0]
        if (start := replace(plan, voter=voter, train=train).starting_weights()) is not None:
            return _nearest_in_order(chosen, train.ballots.genes, start * POINTS)
    return found


def _nearest_in_order(chromosome: NDArray, genes: Sequence[str], start: NDArray) -> list[str]:
    """Line a chromosome up with nearly the weights that it started from, as one would two texts.

    A slip mistakes a gene for a neighbour of about its weight, which does little harm.
    """
    best, moves = np.zeros(len(genes) + 1), np.empty((len(chromosome), len(genes)), np.uint8)
    for place, value in enumerate(chromosome.tolist()):
        paired = best[:-1] + 1 / (1 + np.abs(start - value) / _ALIKE)
        reached = np.maximum.accumulate(np.maximum(paired, best[1:]))
        moves[place] = np.select([reached == paired, reached == best[1:]], [_PAIR, _SKIP_VALUE], _SKIP_GENE)
        best[1:] = reached
    names = [f"unknown[{place}]" for place in range(len(chromosome))]
    place, gene = len(chromosome) - 1, len(genes) - 1
    while place >= 0 and gene >= 0:
        move = moves.item(place, gene)
        if move == _PAIR:
            names[place] = genes[gene]
        place, gene = place - (move != _SKIP_GENE), gene - (move != _SKIP_VALUE)
    return names


def _model_weights(folder: Path) -> dict[str, int]:
    """The weights of the run's model as integers, in a chromosome's order: by heuristic, then by name."""
    try:
        model = Model.load(folder / MODEL)
    except EvocorefError:
        return {}
    ranks = {name: rank for rank, name in enumerate(model.votes)}
    genes = sorted(model.weights, key=lambda gene: (ranks.get(heuristic_of(gene), -1), gene))
    return {gene: round(model.weights[gene] * POINTS) for gene in genes}


def _align(chromosome: NDArray, weights: Mapping[str, int], likely: Collection[str]) -> list[str] | None:
    """The genes of a model whose weights, in order, are the chromosome's.

    A run with --init adds to its model the genes that it never evolved, so the chromosome is a subsequence
    of the model. Where equal weights allow several, this finds the one with the most `likely` genes.
    """
    genes, values = list(weights), np.array(list(weights.values()))
    bonus = np.array([gene in likely for gene in genes])
    # `best[i]` scores the best match of the chromosome so far within the first i genes.
    best, steps = np.zeros(len(genes) + 1), []
    for value in chromosome.tolist():
        ending_here = np.where(values == value, best[:-1] + bonus, -np.inf)
        best = np.maximum.accumulate(np.append(-np.inf, ending_here))
        steps.append(np.flatnonzero(best[1:] > best[:-1]))  # the genes at which a better match ends
    if best[-1] == -np.inf:
        return None
    matched, end = [], len(genes)
    for places in reversed(steps):
        end = places[places < end][-1]
        matched.append(genes[end])
    return matched[::-1]
