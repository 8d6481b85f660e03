"""Measuring what a heuristic or rule is worth to a model: the fitness that is lost without it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution import Labelled, evaluate
from evocoref.evolution.partial_labels import label_coverage
from evocoref.model import Model
from evocoref.reports.rule_rows import LinkExcerpt, RuleRow
from evocoref.resolution import Resolution
from evocoref.resolving.voter import Voter
from evocoref.rules.sentences import sentence
from evocoref.training.corpus import labelled
from evocoref.training.evaluation import Evaluation
from evocoref.voting.ballots import JUDGED, NONE, Column, snap
from evocoref.voting.heuristics import heuristic_of


def rule_rows(
    model: Model, voter: Voter, names: Sequence[str], evaluation: Evaluation, fitness: str
) -> list[RuleRow]:
    """Measure each named heuristic on the evaluation's documents, and sort them by worth.

    A rule of the first pass is measured on that pass, since the second lacks the links that it ruled out.
    """
    heuristics = {heuristic.name: heuristic for heuristic in voter.votes.heuristics}
    early = [n for n in names if n in model.rules and model.first_pass and not heuristics[n].second_pass]
    passes = [
        (early, replace(voter, first_pass=None), model.first_pass),
        ([name for name in names if name not in early], voter, model.weights),
    ]
    rows = []
    for pass_names, pass_voter, by_gene in passes:
        if pass_names:
            data = labelled(evaluation.gold, pass_voter, cache=False)
            weights = snap(np.array([by_gene.get(gene, 0.0) for gene in data.ballots.genes]))
            owners = np.array(list(map(heuristic_of, data.ballots.genes)))
            without = [np.where(owners == name, 0.0, weights) for name in pass_names]
            whole, *rest = evaluate(data, np.array([weights, *without]), fitness).tolist()
            examples = _ExampleFinder(data, weights, evaluation.resolutions)
            for name, left in zip(pass_names, rest, strict=True):
                family = weights[owners == name]
                weight = model.weights.get(
                    name, float(family[np.abs(family).argmax()]) if len(family) else 0.0
                )
                columns = [c for c in data.ballots.links if heuristic_of(c.name) == name]
                every = columns or [c for c in data.ballots.alone if heuristic_of(c.name) == name]
                voted = np.any([(c.values != 0)[c.codes] for c in every], axis=0)
                share = float(voted.mean()) if voted.size else 0.0
                text = heuristics[name].description
                text = sentence(weight, text) if name in model.rules else text
                rows.append(RuleRow(name, weight, text, whole - left, share, examples.best(columns)))
    return sorted(rows, key=lambda row: -row.worth)


class _ExampleFinder:
    def __init__(self, data: Labelled, weights: NDArray, resolutions: Sequence[Resolution]) -> None:
        ballots, chains = data.ballots, data.answers.chains
        self._ballots, self._weights = ballots, weights
        self._mentions = [(result.document, mention) for result in resolutions for mention in result.mentions]
        self._anaphors = np.repeat(np.arange(ballots.mention_count), np.diff(ballots.offsets))
        ours, theirs = chains[self._anaphors], chains[ballots.antecedents]
        self._right = (ours != NONE) & (ours == theirs)
        self._judged = label_coverage(data.answers)[self._anaphors] == JUDGED
        self._points = ballots.points(weights)[0]

    def best(self, columns: Sequence[Column]) -> LinkExcerpt | None:
        """Find the link where these columns mattered most, among those on which they voted the right way."""
        if not columns:
            return None
        votes = np.sum([column.points(self._weights)[column.codes] for column in columns], axis=0)
        edges = np.flatnonzero(self._judged & (votes != 0) & ((votes > 0) == self._right))
        if not len(edges):
            return None
        edge = edges[np.abs(self._points[edges] - votes[edges] / 2).argmin()]
        document, mention = self._mentions[self._anaphors[edge]]
        return LinkExcerpt.of(document, self._mentions[self._ballots.antecedents[edge]][1], mention)
