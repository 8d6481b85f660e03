"""Adapting a model to a few labels: a gradient fit that is pulled back toward the model's own weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from evocoref import scoring
from evocoref.document import Document
from evocoref.evolution import Labelled
from evocoref.formats.writers.records import shown
from evocoref.model import Model
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import VoteLinker
from evocoref.resolving.voter import Voter
from evocoref.scoring.names import judge_names
from evocoref.training.answers import join_answers
from evocoref.training.corpus import labelled
from evocoref.training.genes import bounds, with_useful_genes
from evocoref.training.privacy import PrivateWords
from evocoref.voting import VoteSet
from evocoref.voting.ballots import JUDGED, Ballots, concatenate
from evocoref.voting.graph import MentionGraph

# A missed link costs more CoNLL F1 than a wrong one, so `false_new` weighs it more in the loss.
GRADIENT: Mapping[str, Any] = {"l2": 50.0, "false_new": 1.5, "iterations": 60}
ADAPTING_PULL = 2.0  # the default --pull with --init
REFIT_L2 = 0.25  # times --pull and the judged mentions, since the fit's loss is a sum and fitness is a mean
# Answers are about the hardest pronouns. Held less firmly, a fit to 200 of them spoils the easy ones.
PARTIAL_L2, MOST_PARTIAL_L2 = 2.5, 500
FOLDS = 5


def refit_options(data: Labelled, votes: VoteSet, pull: float) -> dict[str, Any]:
    said, options = data.answers.said, {**GRADIENT, **votes.gradient}
    judged = data.ballots.mention_count if said is None else int((said == JUDGED).sum())
    partial = min(PARTIAL_L2 * judged, MOST_PARTIAL_L2) if judged < data.ballots.mention_count else 0
    return options | {"l2": max(options["l2"], pull * max(REFIT_L2 * judged, partial))}


def joined(parts: Sequence[Labelled]) -> Labelled:
    return Labelled(concatenate([own.ballots for own in parts]), join_answers([own.answers for own in parts]))


def refitted(
    model: Model, data: Labelled, private: PrivateWords, votes: VoteSet, pull: float = ADAPTING_PULL
) -> Model:
    from evocoref.evolution import fit_gradient

    data = with_useful_genes(private.removed_from(data), votes, model.weights)
    genes = data.ballots.genes
    start = np.array([model.weights.get(gene, 0.0) for gene in genes])
    fitted = fit_gradient(data, *bounds(genes, votes), start=start, **refit_options(data, votes, pull))
    moved = {
        gene: round(w, 3) + 0.0
        for gene, w in zip(genes, fitted.tolist(), strict=True)
        if w or gene in model.weights
    }
    return replace(model, weights={**model.weights, **moved})


class Change(NamedTuple):
    """A labelled anaphor whose name differs under the adapted model. An empty name is none."""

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
    # Each thread is scored by a fit that left it out. With one thread, these are None.
    before: scoring.Scores | None
    after: scoring.Scores | None
    changes: list[Change]


def adapt(linker: VoteLinker, gold: Sequence[Document]) -> Adaptation:
    """`gold` is parsed. The first pass stays as it is, so each thread is voted on only once."""
    model, votes = linker.model, linker.voter.votes
    if votes.has_second_pass:  # a model of an earlier version had no other pass
        model = replace(model, first_pass=model.first_pass or model.weights)
    voter = RememberingVoter.of(replace(linker.voter, first_pass=model.first_pass))
    folds = [gold[first::FOLDS] for first in range(min(FOLDS, len(gold)))]
    parts = [labelled(fold, voter, cache=False) for fold in folds]
    private = PrivateWords(gold, voter)
    pairs: tuple[list[tuple[Document, Document]], ...] = [], []
    for fold, own in zip(folds, parts, strict=True) if folds[1:] else ():
        fitted = refitted(model, joined([part for part in parts if part is not own]), private, votes)
        for found, weighed in zip(pairs, (model, fitted), strict=True):
            results = (own for batch in batches(fold) for own in VoteLinker(weighed, voter).pipe(batch))
            found += zip(fold, (own.document for own in results), strict=True)
    before, after = (scoring.score(own) if own else None for own in pairs)
    changes = [own for (key, old), (_, new) in zip(*pairs, strict=True) for own in _changes(key, old, new)]
    return Adaptation(refitted(model, joined(parts), private, votes), before, after, changes)


def _changes(key: Document, old: Document, new: Document) -> list[Change]:
    before, after = (
        {
            v.mention: (v.chain.label if v.chain else "", v.right or not (v.chain or v.expected))
            for v in verdicts
        }
        for verdicts in (judge_names(key, old), judge_names(key, new))
    )
    nameable = {v.mention for own in (old, new) for v in judge_names(key, own) if v.expected}
    found = []
    for mention in before | after:
        (was, was_right), (now, is_right) = (
            own.get(mention, ("", mention not in nameable)) for own in (before, after)
        )
        if was != now:
            found.append(
                Change(key.id, key.post_of(mention).id, shown(key, mention), was, now, was_right, is_right)
            )
    return found


@dataclass(frozen=True)
class RememberingVoter(Voter):
    """Votes once on each batch of documents, which it knows by their ids."""

    _graphs: dict[tuple[str, ...], MentionGraph] = field(default_factory=dict)
    _ballots: dict[int, Ballots] = field(default_factory=dict)

    @classmethod
    def of(cls, voter: Voter) -> "RememberingVoter":
        return cls(voter.language, voter.votes, voter.network, voter.first_pass)

    def graph(self, documents: Sequence[Document], for_naming: bool = False) -> MentionGraph:
        if (key := tuple(document.id for document in documents)) not in self._graphs:
            self._graphs[key] = super().graph(documents, for_naming)
        return self._graphs[key]

    def ballots(self, graph: MentionGraph) -> Ballots:
        if id(graph) not in self._ballots:
            self._ballots[id(graph)] = super().ballots(graph)
        return self._ballots[id(graph)]
