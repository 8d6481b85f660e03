"""Two models on the same labelled documents: how far apart their scores are, and which links changed."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document, Mention
from evocoref.resolution import Resolution
from evocoref.scoring.metrics import score
from evocoref.scoring.names import NameKey

RESAMPLES = 2000
_METRICS = ("muc", "b3", "ceafe", "lea", "links", "names")

Pairs = Sequence[tuple[Document, Resolution]]


class Difference(NamedTuple):
    first: float
    second: float
    low: float  # of the second less the first: the ends of a 95% interval
    high: float


def differences(first: Pairs, second: Pairs) -> dict[str, Difference]:
    """Each F1, with a paired bootstrap over the documents."""
    counts = [_counts(pairs) for pairs in (first, second)]
    draws = np.random.default_rng(0).multinomial(len(first), np.full(len(first), 1 / len(first)), RESAMPLES)
    whole = [_f1(own.sum(axis=0)) for own in counts]
    ours, theirs = (_f1(np.tensordot(draws, own, 1)) for own in counts)
    ends = np.percentile(theirs - ours, [2.5, 97.5], axis=0)
    rows = np.column_stack([*whole, *ends]).tolist()
    return {name: Difference(*row) for name, row in zip((*_METRICS, "conll"), rows, strict=True)}


def _counts(pairs: Pairs) -> NDArray:
    scores = (score([(key, found.document)]) for key, found in pairs)
    return np.array([[astuple(getattr(own, name)) for name in _METRICS] for own in scores], float)


def _f1(counts: NDArray) -> NDArray:
    """The F1 of each metric along the last axis but one, and then CoNLL F1."""
    recall, precision = (counts[..., top] / np.maximum(counts[..., top + 1], 1e-9) for top in (0, 2))
    f1 = 200 * precision * recall / np.maximum(precision + recall, 1e-9)
    return np.concatenate([f1, f1[..., :3].mean(axis=-1, keepdims=True)], axis=-1)


class Change(NamedTuple):
    document: Document
    mention: Mention
    first: Mention | None  # its antecedent under each model
    second: Mention | None
    outcome: str  # "mended", "broken", or "still wrong"


def changes(first: Pairs, second: Pairs) -> Iterator[Change]:
    """The labelled mentions whose link changed, unless it is right, or into one chain, both times."""
    for (key, ours), (_, theirs) in zip(first, second, strict=True):
        mentions = sorted({*ours.mentions, *theirs.mentions}, key=lambda own: (own.order, own.kind))
        labels = NameKey(key, replace(theirs.document, chains=[]), mentions)
        chains = {mention: number for number, own in enumerate(ours.chains) for mention in own.mentions}
        for mention in filter(labels.speaks_of, mentions):
            old, new = (
                own.links[mention].antecedent if mention in own.links else None for own in (ours, theirs)
            )
            was, now = _is_right(labels, mention, old), _is_right(labels, mention, new)
            alike = old == new or (old and new and chains[old] == chains.get(new))
            if was != now or not (was or alike):
                yield Change(
                    theirs.document,
                    mention,
                    old,
                    new,
                    "mended" if now else "broken" if was else "still wrong",
                )


def _is_right(labels: NameKey, mention: Mention, antecedent: Mention | None) -> bool:
    chain = labels.chain_of(mention)
    if antecedent is not None:
        return chain is not None and labels.chain_of(antecedent) == chain
    if chain is None:
        return True
    return labels.aligned[mention] == min(labels.key.chains[chain].mentions, key=lambda own: own.order)
