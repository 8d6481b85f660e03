"""Group documents into batches, so that short threads share the fixed cost of each step."""

from collections.abc import Iterable, Iterator

from evocoref.document import Document

Batches = Iterator[list[Document]]

BATCH_CHARACTERS = 80_000
_POST_COST, _NODE_COST = 20, 10  # the fixed cost of each, in characters


def batches(documents: Iterable[Document], characters: int | None = None) -> Batches:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += sum(len(post.text) + _POST_COST for post in document.posts)
        size += _NODE_COST * sum(
            len(sentence.graph.nodes) for sentence in document.sentences if sentence.graph
        )
        if size >= (characters or BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
