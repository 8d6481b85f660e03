"""Matching gold labels to a document's mentions and pairs, for training."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import without_labels
from evocoref.training.answers import answers_for
from evocoref.voting.ballots import AS_CANDIDATE, JUDGED, NONE, UNSAID
from evocoref.voting.graph import MentionGraph
from evocoref.voting.networks import GraphBuilder
from evocoref_neural.pairs import Pairs
from evocoref_neural.text.inputs import DocumentMentions, documents_in


class LabelledMentions(NamedTuple):
    mentions: DocumentMentions
    rows: slice  # of its mentions in the batch's mention graph
    partial: bool  # whether its labels leave mentions out
    chains: NDArray  # for each mention, its gold chain or NONE
    labelled_pairs: NDArray  # for each pair, whether the labels say if it is a link


def mention_graphs(
    documents: Sequence[Document], voter: GraphBuilder, for_naming: bool
) -> Iterator[tuple[Sequence[Document], MentionGraph]]:
    """Each batch of documents that has a mention, with a mention graph built without its labels."""
    for batch in batches(documents):
        graph = voter.graph(list(map(without_labels, batch)), for_naming)
        if graph.profiles:
            yield batch, graph


def labelled_mentions(
    graph: MentionGraph, gold: Sequence[Document], every_name: bool = False
) -> Iterator[LabelledMentions]:
    """Label each document that has a mention.

    With `every_name`, partial labels list all of a thing's names, so the links between names count too.
    """
    answers = answers_for(graph, gold)
    assert answers.said is not None
    listed = every_name & (answers.said == AS_CANDIDATE) & (answers.chains != NONE)
    coverage = np.where(listed, JUDGED, answers.said)
    with_mentions = np.flatnonzero(np.diff(graph.starts)).tolist()
    for number, mentions in zip(with_mentions, documents_in(graph), strict=True):
        rows = slice(graph.starts[number], graph.starts[number + 1])
        events = np.array([profile.kind == "event" for profile in mentions.profiles])
        labelled = labelled_pairs(mentions.pairs, answers.chains[rows], coverage[rows], events)
        yield LabelledMentions(mentions, rows, gold[number].partial, answers.chains[rows], labelled)


def is_link(pairs: Pairs, chains: NDArray) -> NDArray:
    """Which pairs have both mentions in one gold chain."""
    return (chains[pairs.anaphors] == chains[pairs.antecedents]) & (chains[pairs.anaphors] != NONE)


def labelled_pairs(pairs: Pairs, chains: NDArray, coverage: NDArray, events: NDArray) -> NDArray:
    """Which pairs the labels cover. `coverage` says how they cover each mention, and `events` marks verbs."""
    has_antecedent = np.bincount(pairs.anaphors, is_link(pairs, chains), len(chains)) > 0
    # Partial labels mark no verb, but a verb is still wrong for an anaphor that has another antecedent.
    wrong_verb = events[pairs.antecedents] & has_antecedent[pairs.anaphors]
    return (coverage[pairs.anaphors] == JUDGED) & ((coverage[pairs.antecedents] != UNSAID) | wrong_verb)
