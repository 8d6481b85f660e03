"""What each of some heuristics is worth to a model: the fitness that is lost without it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.evolution import Labelled, evaluate
from evocoref.formats.writers.records import shown
from evocoref.model import Model
from evocoref.reports.breakdown import Excerpt, in_context
from evocoref.reports.rule_rows import RuleRow
from evocoref.resolution import Resolution
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import labelled
from evocoref.voting.ballots import NONE, Column, snap
from evocoref.voting.heuristics import heuristic_of


def rule_rows(
    model: Model,
    voter: Voter,
    names: Sequence[str],
    gold: Sequence[Document],
    resolutions: Sequence[Resolution],
    fitness: str,
) -> list[RuleRow]:
    """The worthiest first. A rule of the first pass is judged there, before it has ruled any link out."""
    heuristics = {own.name: own for own in voter.votes.heuristics}
    early = [n for n in names if n in model.rules and model.first_pass and not heuristics[n].second_pass]
    passes = [
        (early, replace(voter, first_pass=None), model.first_pass),
        ([name for name in names if name not in early], voter, model.weights),
    ]
    rows = []
    for own_names, own_voter, by_gene in passes:
        if own_names:
            data = labelled(gold, own_voter, cache=False)
            weights = snap(np.array([by_gene.get(gene, 0.0) for gene in data.ballots.genes]))
            owners = np.array(list(map(heuristic_of, data.ballots.genes)))
            without = [np.where(owners == name, 0.0, weights) for name in own_names]
            whole, *rest = evaluate(data, np.array([weights, *without]), fitness).tolist()
            examples = _Examples(data, weights, resolutions)
            for name, left in zip(own_names, rest, strict=True):
                own = weights[owners == name]
                weight = model.weights.get(name, float(own[np.abs(own).argmax()]) if len(own) else 0.0)
                columns = [c for c in data.ballots.links if heuristic_of(c.name) == name]
                every = columns or [c for c in data.ballots.alone if heuristic_of(c.name) == name]
                voted = np.any([(c.values != 0)[c.codes] for c in every], axis=0)
                share = float(voted.mean()) if voted.size else 0.0
                example = examples.of(columns)
                rows.append(RuleRow(name, weight, heuristics[name].description, whole - left, share, example))
    return sorted(rows, key=lambda row: -row.worth)


class _Examples:
    def __init__(self, data: Labelled, weights: NDArray, resolutions: Sequence[Resolution]) -> None:
        ballots, chains = data.ballots, data.answers.chains
        self._ballots, self._weights = ballots, weights
        self._mentions = [(own.document, mention) for own in resolutions for mention in own.mentions]
        self._anaphors = np.repeat(np.arange(ballots.mention_count), np.diff(ballots.offsets))
        ours, theirs = chains[self._anaphors], chains[ballots.antecedents]
        self._right = (ours != NONE) & (ours == theirs)
        said = data.answers.said
        self._judged = np.ones(len(ours), bool) if said is None else said[self._anaphors] == 0
        self._points = ballots.points(weights)[0]

    def of(self, columns: Sequence[Column]) -> Excerpt | None:
        """A link on which it voted the right way: of those, the one where that came nearest to deciding."""
        if not columns:
            return None
        votes = np.sum([column.points(self._weights)[column.codes] for column in columns], axis=0)
        edges = np.flatnonzero(self._judged & (votes != 0) & ((votes > 0) == self._right))
        if not len(edges):
            return None
        edge = edges[np.abs(self._points[edges] - votes[edges] / 2).argmin()]
        document, mention = self._mentions[self._anaphors[edge]]
        candidate = shown(document, self._mentions[self._ballots.antecedents[edge]][1])
        return Excerpt(document.id, *in_context(document, mention), candidate, "")
