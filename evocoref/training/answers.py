"""Aligning gold chains with detected mentions."""

from collections.abc import Sequence

import numpy as np

from evocoref.document import Document
from evocoref.scoring import align
from evocoref.voting.ballots import NONE, Answers, offsets_of
from evocoref.voting.graph import MentionGraph


def answers_for(graph: MentionGraph, gold: Sequence[Document]) -> Answers:
    """The answers to a graph's mentions, given its documents with their labels."""
    chains = np.full(len(graph.profiles), NONE, np.int32)
    anaphoric = np.zeros(len(graph.profiles), bool)
    sizes: list[int] = []
    counts = []
    for document, first, end in zip(gold, graph.starts[:-1], graph.starts[1:], strict=True):
        linked = [sorted(c.mentions, key=lambda m: m.order) for c in document.chains if len(c.mentions) > 1]
        places = {m: (len(sizes) + n, rank) for n, chain in enumerate(linked) for rank, m in enumerate(chain)}
        numbers = {graph.profiles[number].mention: number for number in range(first, end)}
        for detected, gold_mention in align(list(places), list(numbers)).items():
            chains[numbers[detected]], anaphoric[numbers[detected]] = places[gold_mention]
        sizes += map(len, linked)
        counts.append(len(linked))
    return Answers(chains, anaphoric, np.array(sizes, np.int32), offsets_of(counts))


def join_answers(parts: Sequence[Answers]) -> Answers:
    firsts = offsets_of([len(part.sizes) for part in parts]).tolist()
    return Answers(
        np.concatenate([np.where(p.chains == NONE, NONE, p.chains + firsts[i]) for i, p in enumerate(parts)]),
        np.concatenate([part.anaphoric for part in parts]),
        np.concatenate([part.sizes for part in parts]),
        offsets_of(np.concatenate([np.diff(part.documents) for part in parts])),
    )
