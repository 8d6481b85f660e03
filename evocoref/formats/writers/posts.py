"""Convert a document to JSON records of posts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evocoref.document import Document
from evocoref.formats.entries import Entry
from evocoref.formats.threads.ordering import build_document, linked_by_id


def post_records(document: Document, texts: list[str]) -> Iterator[dict[str, Any]]:
    """Yield records that read back as the same document, with `texts` in place of its posts' texts."""
    in_id_order = _is_in_id_order(document)
    for position, (post, text) in enumerate(zip(document.posts, texts, strict=True), 1):
        row: dict[str, Any] = {"id": post.id, "parent": post.parent, "author": post.author, "text": text}
        row |= {"thread": document.id, "lang": post.lang or document.lang}
        extras = {"quoted": post.quoted, "author_name": post.author_name, "addressee": post.addressee}
        row |= {key: value for key, value in extras.items() if value is not None}
        if not in_id_order:
            row["sibling_order"] = position
        yield row


def _is_in_id_order(document: Document) -> bool:
    """Whether reading the posts back by their ids alone would give their present order."""
    nodes = linked_by_id([Entry(replace(post)) for post in document.posts])
    return [post.id for post in build_document(nodes).posts] == [post.id for post in document.posts]
