"""Grouping documents, so that short threads share the fixed cost of each step."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from evocoref.document import Document

BATCH_CHARACTERS = 80_000
_A_POST, _A_NODE = 20, 10  # what these count for, in characters


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += sum(len(post.text) + _A_POST for post in document.posts)
        size += _A_NODE * sum(len(sentence.graph.nodes) for sentence in document.sentences if sentence.graph)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Words and mentions come by the million and hold no cycles, so looking for cycles is a tenth wasted."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 50_000))
    try:
        yield
    finally:
        gc.set_threshold(*usual)
