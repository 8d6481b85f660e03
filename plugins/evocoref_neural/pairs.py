"""The pairs of anaphor and candidate that a network scores, one document at a time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.voting import Profile
from evocoref.voting.graph import MentionGraph


class Pairs(NamedTuple):
    """A document's edges in the mention graph, in that order. Its mentions are numbered from 0."""

    anaphors: NDArray
    antecedents: NDArray
    slots: NDArray  # the index of each among its anaphor's candidates
    features: NDArray  # uint8 (pairs, features)


def split_by_document(
    graph: MentionGraph, features: NDArray
) -> Iterator[tuple[Document, Sequence[Profile], Pairs]]:
    """Each document that has a mention, with its mentions and pairs. `features` has a row for each edge."""
    slots = np.arange(len(graph.anaphors)) - graph.offsets[graph.anaphors]
    for document, (first, end) in zip(graph.documents, pairwise(graph.starts), strict=True):
        if end > first:
            edges = slice(graph.offsets[first], graph.offsets[end])
            anaphors, antecedents = graph.anaphors[edges] - first, graph.antecedents[edges] - first
            pairs = Pairs(anaphors, antecedents, slots[edges], features[edges])
            yield document, graph.profiles[first:end], pairs
