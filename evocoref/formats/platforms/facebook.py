"""Reading posts and comments from Facebook's Graph API."""

from collections.abc import Iterator, Mapping

from evocoref.formats.columns import find_columns
from evocoref.formats.entries import Entry, Record, dig, platform_entry, records

NAME = "Facebook"
KEYS = {"text": "message", "author": "from", "parent": "parent"}


def recognises(record: Record) -> bool:
    """Accept a post with or without a "message", unless it has fields that Facebook does not use."""
    if "id" not in record or not ("created_time" in record or dig(record, "comments.data") is not None):
        return False
    columns = find_columns(record, {})
    return (
        all(columns.get(field, key) == key for field, key in KEYS.items())
        and columns.keys().isdisjoint(("thread", "lang", "quoted", "repost"))
        and all(isinstance(record.get(key, {}), Mapping) for key in ("from", "parent"))
    )


def read(record: Record, parent: str | None = None) -> Iterator[Entry]:
    entry = platform_entry(
        "facebook",
        id=record.get("id"),
        text=record.get("message"),
        parent=dig(record, "parent.id") or parent,
        author=dig(record, "from.name"),
        account=dig(record, "from.id"),
        time=record.get("created_time"),
        columns={"likes": record.get("like_count"), "reply_count": record.get("comment_count")},
    )
    yield entry
    # An app that does not manage the page is given its comments without their ids.
    for number, comment in enumerate(records(dig(record, "comments.data")), 1):
        yield from read({"id": f"{entry.post.id}#{number}", **comment}, entry.post.id)
