"""Group documents into batches, so that short threads share the fixed cost of each step."""

from collections.abc import Iterable, Iterator

from evocoref.document import Document
from evocoref.runtime.batching import batches_of

Batches = Iterator[list[Document]]

BATCH_CHARACTERS = 80_000
_POST_COST, _NODE_COST = 20, 10  # the fixed cost of each, in characters


def batches(documents: Iterable[Document], characters: int | None = None) -> Batches:
    return batches_of(documents, _size, characters or BATCH_CHARACTERS)


def _size(document: Document) -> int:
    nodes = sum(len(sentence.graph.nodes) for sentence in document.sentences if sentence.graph)
    return sum(len(post.text) + _POST_COST for post in document.posts) + _NODE_COST * nodes
