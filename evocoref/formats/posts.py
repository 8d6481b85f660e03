"""Posts in JSON and JSON Lines: the platforms' objects, generic ones, and our own documents."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import IO, Any

from evocoref.document import Document, Post
from evocoref.errors import InputError
from evocoref.formats import bluesky, mastodon, reddit, twitter
from evocoref.formats.columns import find_columns, missing_column, read_row
from evocoref.formats.entries import BadPost, Entry, Record, language_of, name_of, records, text_of
from evocoref.formats.threads import Node, build_document, linked_by_id

__all__ = ["read_posts", "write_posts"]

PLATFORMS = (bluesky, reddit, mastodon, twitter)
REPLY_KEYS = ("replies", "children", "comments")
NOTICES = ("delete", "limit", "scrub_geo", "status_withheld", "warning")  # between the tweets of a stream


def read_posts(
    values: Iterable[tuple[int | None, Any] | InputError], source: str, chosen: Mapping[str, str]
) -> Iterator[Entry | Document | InputError]:
    """The posts in decoded values, each given with its line."""
    numbers = count(1)
    unseen = dict.fromkeys(chosen)
    names: Iterable[str] = ()
    for item in values:
        if isinstance(item, InputError):
            yield item
            continue
        line, value = item
        pending = [(value, None)]
        while pending:
            value, parent = pending.pop()
            try:
                for found in _read_value(value, parent, chosen, numbers, pending, source, line):
                    if isinstance(found, Entry):
                        found.line = line
                    yield found
            except BadPost as fault:
                yield InputError(source, line, str(fault))
            except InputError as fault:
                yield fault
            if unseen and isinstance(value, Mapping):
                names = value.keys()
                for field in find_columns(names, chosen):
                    unseen.pop(field, None)
    if unseen and names:
        raise InputError(source, None, missing_column(next(iter(unseen)), names, chosen))


def _read_value(
    value: Any,
    parent: Entry | None,
    chosen: Mapping[str, str],
    numbers: Iterator[int],
    pending: list[Any],
    source: str,
    line: int | None,
) -> Iterator[Entry | Document]:
    """The posts of one value. The values nested in it go on `pending`, each with the post it replies to."""
    if isinstance(value, list):
        pending += [(item, parent) for item in reversed(value)]
    elif isinstance(value, Post):
        yield Entry(replace(value))
    elif isinstance(value, str):
        yield Entry(Post(str(next(numbers)), text_of(value)), numbered=True)
    elif not isinstance(value, Mapping):
        raise BadPost(f'expected a post, such as {{"text": "..."}}, but found {str(value)[:40]}')
    elif not chosen and (platform := next((each for each in PLATFORMS if each.recognises(value)), None)):
        yield from platform.read(value)
    elif _is_document(value, chosen):
        yield _read_document(value, chosen, str(next(numbers)), source, line)
    elif _is_post(value, chosen):
        entry = read_row(value, find_columns(value, chosen), next(numbers))
        if parent:
            entry.post.parent = entry.post.parent or parent.post.id
            entry.thread = entry.thread or parent.thread
        yield entry
        pending += [(reply, entry) for key in REPLY_KEYS for reply in reversed(records(value.get(key)))]
    elif inner := _wrapped(value, chosen):
        pending += [(item, parent) for item in reversed(inner)]
    elif value.keys().isdisjoint(NOTICES) and not _is_empty_page(value):
        raise BadPost(missing_column("text", value, chosen))


def _is_post(record: Record, chosen: Mapping[str, str]) -> bool:
    name = find_columns(record, chosen).get("text")
    return name is not None and not isinstance(record[name], Mapping | list)


def _is_document(record: Record, chosen: Mapping[str, str]) -> bool:
    """Whether the object is one conversation. A bare {"posts": [...]} is only a wrapper."""
    posts = records(record.get("posts"))
    named = "id" in record or "lang" in record
    return named and bool(posts) and all(_is_post(post, chosen) for post in posts)


def _is_empty_page(record: Record) -> bool:
    return [] in record.values() and "id" not in record


def _wrapped(record: Record, chosen: Mapping[str, str]) -> list[Any]:
    """The posts in a wrapper such as {"statuses": [...]} or {"ancestors": [...], "descendants": [...]}."""

    def holds_posts(value: Any) -> bool:
        pending = [value]
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending += value[:20]
            elif isinstance(value, Mapping):
                if _is_post(value, chosen) or any(each.recognises(value) for each in PLATFORMS):
                    return True
                pending += value.values()
        return False

    return [value for key, value in record.items() if key not in ("errors", "meta") and holds_posts(value)]


def _read_document(
    record: Record, chosen: Mapping[str, str], number: str, source: str, line: int | None
) -> Document:
    entries = []
    for position, row in enumerate(records(record["posts"]), 1):
        entry = read_row(row, find_columns(row, chosen), position)
        entry.source, entry.line = source, line
        entry.time = position if entry.time is None else entry.time
        entries.append(entry)
    document = build_document(linked_by_id(entries))
    document.id = name_of(record.get("id")) or number
    document.lang = language_of(record.get("lang")) or document.lang
    return document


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
    nodes: list[Node] = linked_by_id([Entry(replace(post)) for post in document.posts])
    return [post.id for post in build_document(nodes).posts] == [post.id for post in document.posts]
