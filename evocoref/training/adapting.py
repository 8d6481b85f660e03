"""Adapting a model to a few labels, by a gradient fit with an L2 penalty toward its present weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from evocoref.document import Document
from evocoref.evolution import Labelled
from evocoref.evolution.partial_labels import label_coverage
from evocoref.formats.writers.records import shown
from evocoref.model import Model
from evocoref.resolving.linker import VoteLinker
from evocoref.resolving.voter import Voter
from evocoref.scoring.names import judge_names
from evocoref.training.corpus import join_labelled, labelled
from evocoref.training.evaluation import Evaluation, ModelsToScore, evaluate_models
from evocoref.training.genes import bounds, by_gene, with_useful_genes
from evocoref.training.privacy import PrivateWords
from evocoref.voting import VoteSet
from evocoref.voting.ballots import JUDGED, Ballots
from evocoref.voting.graph import MentionGraph

# A missed link costs more CoNLL F1 than a wrong one, so `false_new` weighs it more in the loss.
GRADIENT: Mapping[str, Any] = {"l2": 50.0, "false_new": 1.5, "iterations": 60}
ADAPTING_PULL = 2.0  # the default --pull with --init
REFIT_L2 = 0.25  # times --pull and the judged mentions, since the fit's loss is a sum and fitness is a mean
# Partial labels tend to be on the hardest pronouns. With a weaker penalty, a fit to 200 spoils the easy ones.
PARTIAL_L2, MOST_PARTIAL_L2 = 2.5, 500
FOLDS = 5


def refit_options(data: Labelled, votes: VoteSet, pull: float) -> dict[str, Any]:
    """The options of `fit_gradient` for a refit, with an L2 penalty that grows with the labels."""
    options = {**GRADIENT, **votes.gradient}
    judged = int((label_coverage(data.answers) == JUDGED).sum())
    partial = min(PARTIAL_L2 * judged, MOST_PARTIAL_L2) if judged < data.ballots.mention_count else 0
    return options | {"l2": max(options["l2"], pull * max(REFIT_L2 * judged, partial))}


def refit(
    model: Model, data: Labelled, private: PrivateWords, votes: VoteSet, pull: float = ADAPTING_PULL
) -> Model:
    """Fit a model's weights to some data by gradient, keeping them near their present values."""
    from evocoref.evolution import fit_gradient

    data = with_useful_genes(private.removed_from(data), votes, model.weights)
    genes = data.ballots.genes
    start = np.array([model.weights.get(gene, 0.0) for gene in genes])
    fitted = fit_gradient(data, *bounds(genes, votes), start=start, **refit_options(data, votes, pull))
    moved = {gene: w for gene, w in by_gene(genes, fitted).items() if w or gene in model.weights}
    return replace(model, weights={**model.weights, **moved})


class NameChange(NamedTuple):
    """A labelled anaphor whose name differs under the adapted model. An empty string is no name."""

    thread: str
    post: str
    anaphor: str
    before: str
    after: str
    was_right: bool
    is_right: bool


@dataclass(frozen=True)
class Adaptation:
    model: Model  # fitted to all the labels
    evaluation: Evaluation  # by cross-validation over the threads; empty if there is only one
    changes: list[NameChange]


def adapt(linker: VoteLinker, gold: Sequence[Document]) -> Adaptation:
    """Refit a model to parsed documents. The first pass stays as it is, so each is voted on only once."""
    model, votes = linker.model, linker.voter.votes
    if votes.has_second_pass:
        model = replace(model, first_pass=model.first_pass_weights)
    voter = CachingVoter(linker.voter.language, votes, linker.voter.network, model.first_pass)
    folds = [gold[first::FOLDS] for first in range(min(FOLDS, len(gold)))]
    parts = [labelled(fold, voter, cache=False) for fold in folds]
    private = PrivateWords(gold, voter)

    def holding_out(number: int) -> ModelsToScore:
        fitted = refit(model, join_labelled(parts[:number] + parts[number + 1 :]), private, votes)
        return ModelsToScore(folds[number], {"init": VoteLinker(model, voter)}, VoteLinker(fitted, voter))

    scored = list(map(holding_out, range(len(folds)))) if len(folds) > 1 else []
    evaluation = evaluate_models(scored, "start", held_out=bool(scored))
    versions = zip(evaluation.gold, evaluation.resolved["init"], evaluation.resolved["start"], strict=True)
    changes = [change for key, old, new in versions for change in _changes(key, old, new)]
    return Adaptation(refit(model, join_labelled(parts), private, votes), evaluation, changes)


def _changes(key: Document, old: Document, new: Document) -> list[NameChange]:
    """List the anaphors whose name differs between two resolutions of a labelled document."""
    verdicts = [list(judge_names(key, result)) for result in (old, new)]
    before, after = (
        {v.mention: (v.chain.label if v.chain else "", v.right or not (v.chain or v.expected)) for v in side}
        for side in verdicts
    )
    nameable = {v.mention for side in verdicts for v in side if v.expected}
    found = []
    for mention in before | after:
        (was, was_right), (now, is_right) = (
            names.get(mention, ("", mention not in nameable)) for names in (before, after)
        )
        if was != now:
            post, anaphor = key.post_of(mention).id, shown(key, mention)
            found.append(NameChange(key.id, post, anaphor, was, now, was_right, is_right))
    return found


@dataclass(frozen=True)
class CachingVoter(Voter):
    """A voter that caches the graph and ballots of each batch, keyed by its documents' ids."""

    _graphs: dict[tuple[str, ...], MentionGraph] = field(default_factory=dict)
    _ballots: dict[int, Ballots] = field(default_factory=dict)

    def graph(self, documents: Sequence[Document], for_naming: bool = False) -> MentionGraph:
        if (key := tuple(document.id for document in documents)) not in self._graphs:
            self._graphs[key] = super().graph(documents, for_naming)
        return self._graphs[key]

    def ballots(self, graph: MentionGraph) -> Ballots:
        if id(graph) not in self._ballots:
            self._ballots[id(graph)] = super().ballots(graph)
        return self._ballots[id(graph)]
