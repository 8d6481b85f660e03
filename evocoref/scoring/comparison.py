"""Comparing two models on the same labelled documents: the gap in their scores, and the changed links."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document, Mention
from evocoref.resolution import Resolution
from evocoref.scoring.metrics import Scores, score
from evocoref.scoring.names import NameKey

RESAMPLES = 2000

Pairs = Sequence[tuple[Document, Resolution]]


class Difference(NamedTuple):
    first: float
    second: float
    low: float  # `low` and `high` bound a 95% interval of second minus first
    high: float


def differences(first: Pairs, second: Pairs) -> dict[str, Difference]:
    """Compare each F1 of two models, with an interval from a paired bootstrap over the documents."""
    counts = [_counts(pairs) for pairs in (first, second)]
    draws = np.random.default_rng(0).multinomial(len(first), np.full(len(first), 1 / len(first)), RESAMPLES)
    whole = [_f1(table.sum(axis=0)) for table in counts]
    first_f1, second_f1 = (_f1(np.tensordot(draws, table, 1)) for table in counts)
    ends = np.percentile(second_f1 - first_f1, [2.5, 97.5], axis=0)
    rows = np.column_stack([*whole, *ends]).tolist()
    names = [*(metric.name for metric in fields(Scores)), "conll"]
    return {name: Difference(*row) for name, row in zip(names, rows, strict=True)}


def _counts(pairs: Pairs) -> NDArray:
    """Count each document, in the shape (documents, metrics, 4). The metrics are the fields of `Scores`."""
    return np.array([astuple(score([(key, found.document)])) for key, found in pairs], float)


def _f1(counts: NDArray) -> NDArray:
    """Turn counts of shape (..., metrics, 4) into each metric's F1, followed by CoNLL F1."""
    recall, precision = (counts[..., top] / np.maximum(counts[..., top + 1], 1e-9) for top in (0, 2))
    f1 = 200 * precision * recall / np.maximum(precision + recall, 1e-9)
    return np.concatenate([f1, f1[..., :3].mean(axis=-1, keepdims=True)], axis=-1)


class LinkChange(NamedTuple):
    document: Document
    mention: Mention
    first: Mention | None  # its antecedent under each model
    second: Mention | None
    outcome: str  # "mended", "broken", or "still wrong"


def changes(first: Pairs, second: Pairs) -> Iterator[LinkChange]:
    """Yield the labelled mentions whose link became right, became wrong, or went to another wrong chain."""
    for (key, before), (_, after) in zip(first, second, strict=True):
        mentions = sorted({*before.mentions, *after.mentions}, key=lambda m: (m.order, m.kind))
        labels = NameKey(key, replace(after.document, chains=[]), mentions)
        chains = {mention: number for number, chain in enumerate(before.chains) for mention in chain.mentions}
        for mention in filter(labels.is_labelled, mentions):
            old, new = (
                links[mention].antecedent if mention in links else None
                for links in (before.links, after.links)
            )
            was, now = _is_right(labels, mention, old), _is_right(labels, mention, new)
            alike = old == new or (old and new and chains[old] == chains.get(new))
            if was != now or not (was or alike):
                outcome = "mended" if now else "broken" if was else "still wrong"
                yield LinkChange(after.document, mention, old, new, outcome)


def _is_right(labels: NameKey, mention: Mention, antecedent: Mention | None) -> bool:
    chain = labels.chain_of(mention)
    if antecedent is not None:
        return chain is not None and labels.chain_of(antecedent) == chain
    if chain is None:
        return True
    return labels.aligned[mention] == min(labels.key.chains[chain].mentions, key=lambda m: m.order)
