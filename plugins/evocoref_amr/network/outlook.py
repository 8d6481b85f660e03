"""What a document's other links say of each link, which a network that scores pairs cannot know."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from evocoref_amr.network.resolver import ALONE


class Member(Protocol):
    """What is asked here of a graph's node or a text's mention."""

    @property
    def lemma(self) -> str: ...
    @property
    def name(self) -> object: ...
    @property
    def words(self) -> frozenset[str]: ...
    @property
    def sentence(self) -> int: ...
    @property
    def parent(self) -> int: ...


def other_links(
    profiles: Sequence[Member], anaphors: list[int], antecedents: list[int], log_odds: list[float]
) -> list[NDArray]:
    """The last fields of `Opinion`: sums of the probabilities of the links around each node and each edge."""
    odds = np.exp(log_odds)
    chances = odds / (1 + np.bincount(anaphors, odds, len(profiles)))[anaphors]
    received = np.bincount(antecedents, chances, len(profiles))
    options: dict[int, dict[int, float]] = defaultdict(dict)
    for anaphor, antecedent, chance in zip(anaphors, antecedents, chances.tolist(), strict=True):
        options[anaphor][antecedent] = chance
    torn: dict[tuple[int, int], float] = defaultdict(float)
    children: dict[tuple[int, int], float] = defaultdict(float)
    for anaphor, own in options.items():
        for first, chance in own.items():
            children[profiles[anaphor].parent, profiles[first].parent] += chance
            for second, other in own.items():
                torn[first, second] += (chance * other) ** 0.5
    pairs = list(zip(anaphors, antecedents, strict=True))
    parents = [options.get(profiles[a].parent, {}).get(profiles[c].parent, 0.0) for a, c in pairs]
    sums = (np.array([table.get(pair, 0.0) for pair in pairs]) for table in (torn, children))
    return [received, received[antecedents] - chances, *sums, np.array(parents)]


@dataclass
class _Chain:
    size: int = 0
    lemmas: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # their stems
    sentence: int = 0  # of the latest mention


def chains_so_far(
    profiles: Sequence[Member], anaphors: list[int], antecedents: list[int], log_odds: list[float]
) -> list[NDArray]:
    """Build chains from left to right, and note for each edge what its candidate's chain held by then."""
    edges: list[list[int]] = [[] for _ in profiles]
    for edge, anaphor in enumerate(anaphors):
        edges[anaphor].append(edge)
    odds = np.exp(log_odds).tolist()
    chains: list[_Chain] = []
    rows = []
    for node, own in zip(profiles, edges, strict=True):
        options = [chains[antecedents[edge]] for edge in own]
        pooled = [sum(odds[e] for e, other in zip(own, options, strict=True) if other is c) for c in options]
        for chain, total in zip(options, pooled, strict=True):
            other_name = bool(node.name and chain.names) and chain.names.isdisjoint(node.words)
            back = node.sentence - chain.sentence
            rows.append((np.log(total), chain.size, node.lemma in chain.lemmas, other_name, back))
        chain = options[np.argmax(pooled)] if own and np.log(max(pooled)) > ALONE else _Chain()
        chain.size, chain.sentence = chain.size + 1, node.sentence
        chain.lemmas.add(node.lemma)
        chain.names |= node.words if node.name else set()
        chains.append(chain)
    types = (float, int, bool, bool, int)
    return [column.astype(type) for column, type in zip(np.reshape(rows, (-1, 5)).T, types, strict=True)]
