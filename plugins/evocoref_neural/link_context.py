"""Features of a link that come from the document's other links, which a pairwise scorer cannot see."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# The score of "no antecedent" when choosing links. In training it is 0, which links too little for CoNLL F1.
NO_ANTECEDENT_SCORE = -1.0


class MentionSummary(NamedTuple):
    """What these features read of a graph's node or a text's mention."""

    lemma: str
    is_name: bool
    words: frozenset[str]  # of its name
    sentence: int
    parent: int  # the index of the mention that it depends on, or -1


class NeighbourFeatures(NamedTuple):
    """Sums of the probabilities of nearby links. Each has a row for each edge."""

    to_anaphor: NDArray  # links that point at the anaphor
    to_candidate: NDArray  # other links that point at the candidate
    to_either: NDArray  # a later mention's links to the two ends, as their geometric mean
    between_children: NDArray
    between_parents: NDArray


class ChainFeatures(NamedTuple):
    """The candidate's chain so far, as the networks alone would build it. Each has a row for each edge."""

    log_odds: NDArray  # pooled over all the anaphor's candidates in that chain
    size: NDArray
    has_lemma: NDArray
    has_other_name: NDArray
    sentences_back: NDArray


def neighbour_features(
    mentions: Sequence[MentionSummary], anaphors: list[int], antecedents: list[int], log_odds: list[float]
) -> NeighbourFeatures:
    odds = np.exp(log_odds)
    probabilities = odds / (1 + np.bincount(anaphors, odds, len(mentions)))[anaphors]
    incoming = np.bincount(antecedents, probabilities, len(mentions))
    options: dict[int, dict[int, float]] = defaultdict(dict)
    for anaphor, antecedent, probability in zip(anaphors, antecedents, probabilities.tolist(), strict=True):
        options[anaphor][antecedent] = probability
    to_either: dict[tuple[int, int], float] = defaultdict(float)
    children: dict[tuple[int, int], float] = defaultdict(float)
    for anaphor, candidates in options.items():
        for first, probability in candidates.items():
            children[mentions[anaphor].parent, mentions[first].parent] += probability
            for second, other in candidates.items():
                to_either[first, second] += (probability * other) ** 0.5
    pairs = list(zip(anaphors, antecedents, strict=True))
    parents = [options.get(mentions[a].parent, {}).get(mentions[c].parent, 0.0) for a, c in pairs]
    return NeighbourFeatures(
        to_anaphor=incoming[anaphors],
        to_candidate=incoming[antecedents] - probabilities,
        to_either=np.array([to_either.get(pair, 0.0) for pair in pairs]),
        between_children=np.array([children.get(pair, 0.0) for pair in pairs]),
        between_parents=np.array(parents),
    )


@dataclass
class _ChainSoFar:
    size: int = 0
    lemmas: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # their stems
    sentence: int = 0  # of the latest mention


def chain_features(
    mentions: Sequence[MentionSummary], anaphors: list[int], antecedents: list[int], log_odds: list[float]
) -> ChainFeatures:
    """Build chains from left to right, and note for each edge what its candidate's chain held by then."""
    edges_of: list[list[int]] = [[] for _ in mentions]
    for edge, anaphor in enumerate(anaphors):
        edges_of[anaphor].append(edge)
    odds = np.exp(log_odds).tolist()
    chains: list[_ChainSoFar] = []
    rows = []
    for mention, edges in zip(mentions, edges_of, strict=True):
        options = [chains[antecedents[edge]] for edge in edges]
        pooled = [
            sum(odds[e] for e, other in zip(edges, options, strict=True) if other is c) for c in options
        ]
        for chain, total in zip(options, pooled, strict=True):
            other_name = bool(mention.is_name and chain.names) and chain.names.isdisjoint(mention.words)
            back = mention.sentence - chain.sentence
            rows.append((np.log(total), chain.size, mention.lemma in chain.lemmas, other_name, back))
        linked = edges and np.log(max(pooled)) > NO_ANTECEDENT_SCORE
        chain = options[np.argmax(pooled)] if linked else _ChainSoFar()
        chain.size, chain.sentence = chain.size + 1, mention.sentence
        chain.lemmas.add(mention.lemma)
        chain.names |= mention.words if mention.is_name else set()
        chains.append(chain)
    columns = zip(np.reshape(rows, (-1, 5)).T, (float, int, bool, bool, int), strict=True)
    return ChainFeatures(*(column.astype(type) for column, type in columns))
