"""Write documents as JSON Lines of posts."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import IO, Any

from evocoref.document import Document
from evocoref.formats.entries import Entry
from evocoref.formats.threads.ordering import build_document, linked_by_id


def write_posts(
    documents: Iterable[Document], file: IO[str], texts: Callable[[Document], list[str]] | None = None
) -> None:
    """Write JSON Lines that read back as the same documents. `texts` replaces the texts of their posts."""
    for document in documents:
        written = texts(document) if texts else [post.text for post in document.posts]
        in_id_order = _is_in_id_order(document)
        for position, (post, text) in enumerate(zip(document.posts, written, strict=True), 1):
            row: dict[str, Any] = {"id": post.id, "parent": post.parent, "author": post.author, "text": text}
            row |= {"thread": document.id, "lang": post.lang or document.lang}
            extras = {"quoted": post.quoted, "author_name": post.author_name, "addressee": post.addressee}
            row |= {key: value for key, value in extras.items() if value is not None}
            if not in_id_order:
                row["sibling_order"] = position
            file.write(json.dumps(row, ensure_ascii=False) + "\n")


def _is_in_id_order(document: Document) -> bool:
    """Whether reading the posts back by their ids alone would give their present order."""
    nodes = linked_by_id([Entry(replace(post)) for post in document.posts])
    return [post.id for post in build_document(nodes).posts] == [post.id for post in document.posts]
