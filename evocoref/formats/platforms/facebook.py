"""Facebook: posts and comments of the Graph API."""

from collections.abc import Iterator, Mapping

from evocoref.document import Post
from evocoref.formats.columns import find_columns
from evocoref.formats.entries import (
    Entry,
    Record,
    author_of,
    columns_of,
    dig,
    id_of,
    name_of,
    records,
    text_of,
    time_of,
)

NAME = "Facebook"


def recognises(record: Record) -> bool:
    """A photo has no "message". An object with fields that Facebook does not have is someone else's."""
    if "id" not in record or not ("created_time" in record or dig(record, "comments", "data") is not None):
        return False
    columns = find_columns(record, {})
    usual = all(columns.get(field, name) == name for field, name in _NAMES.items())
    usual = usual and columns.keys().isdisjoint(("thread", "lang", "quoted", "repost"))
    return usual and all(isinstance(record.get(own, {}), Mapping) for own in ("from", "parent"))


_NAMES = {"text": "message", "author": "from", "parent": "parent"}


def read(record: Record) -> Iterator[Entry]:
    pending: list[tuple[Record, str | None]] = [(record, None)]
    while pending:
        node, above = pending.pop()
        post = Post(
            id_of(node.get("id")),
            text_of(node.get("message")),
            parent=name_of(dig(node, "parent", "id")) or above,
            author=author_of(dig(node, "from", "name")),
        )
        time = time_of(node.get("created_time"))
        post.columns = columns_of(time, likes=node.get("like_count"), reply_count=node.get("comment_count"))
        yield Entry(post, None, time, "facebook", account=text_of(dig(node, "from", "id")))
        # An app that does not manage the page is given its comments without their ids.
        replies = enumerate(records(dig(node, "comments", "data")), 1)
        pending += [({"id": f"{post.id}#{number}", **reply}, post.id) for number, reply in replies]
