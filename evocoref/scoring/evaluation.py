"""Resolving labelled documents, and pairing each result with its labels."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any

from evocoref.document import Document
from evocoref.formats.corpora.anchoring import anchor_marks
from evocoref.formats.corpora.heads import assign_heads
from evocoref.resolution import Detail, Resolution
from evocoref.resolving.resolver import Resolver


def judged(
    resolver: Resolver, gold: Iterable[Document], **workers: Any
) -> Iterator[tuple[Document, Resolution]]:
    """Resolve gold documents, and yield each with its resolution, aligned to the same words.

    Documents whose language has no model are left out. `workers` go to `Resolver.pipe`.
    """
    keys, documents = tee(gold)
    for resolution, key in zip(resolver.pipe(documents, detail=Detail.CHAINS, **workers), keys, strict=True):
        if resolution.document.lang in resolver.passed_through:
            continue
        if not key.sentences:
            key.sentences = resolution.document.sentences
            anchor_marks(key)
        assign_heads(key)
        assign_heads(replace(key, sentences=resolution.document.sentences))  # where the key has no trees
        yield key, resolution
