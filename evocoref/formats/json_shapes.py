"""What a JSON object is: a platform's by its schema, and any other by one rule.

An object with a text is a post, and its replies are under one of a few keys. Any other object is a wrapper,
which must hold its posts in one place, or only in places with known names.
"""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

from evocoref.formats.columns import REPLY_KEYS, find_columns, is_reply_key
from evocoref.formats.entries import (
    BadPost,
    Record,
    dig,
    records,
    text_of,
)
from evocoref.formats.platforms import (
    bluesky,
    discord,
    facebook,
    facebook_download,
    mastodon,
    reddit,
    telegram,
    twitter,
    youtube,
)

PLATFORMS = (bluesky, reddit, mastodon, twitter, telegram, discord, youtube, facebook, facebook_download)
PAGE_KEYS = (
    "data",
    "items",
    "results",
    "records",
    "rows",
    "payload",
    "statuses",
    "tweets",
    "feed",
    "orderedItems",
)
THREAD_KEYS = ("post", "posts", "messages", "submission", "ancestors", "descendants", *REPLY_KEYS)
METADATA_KEYS = ("error", "errors", "warnings", "meta", "metadata", "entities")
STATUS_KEYS = ("status", "code", "status_code", "success", "ok", "error")
POST_FIELDS = ("id", "parent", "author")


class Shapes:
    def __init__(self, chosen: Mapping[str, str], posts_key: str | None) -> None:
        self.chosen, self.posts_key = chosen, posts_key
        self.reply_keys = ("posts", "messages", *filter(None, [posts_key]))

    def unpacked(self, record: Record) -> Record:
        """Zeeschuimer keeps a site's own object under "data". A flag may name an inner key, as in "a.b"."""
        if "source_platform" in record and isinstance(record.get("data"), Mapping):
            if not (self.chosen or self.platform(record["data"])):
                cause = f"Zeeschuimer's items from {text_of(record['source_platform']):.40} are not read"
                raise BadPost(f"{cause}. Export them as CSV from 4CAT, or name their key with --text-column")
            record = record["data"]
        record = self._with_replies(record)
        inner = {name: dig(record, *name.split(".")) for name in self.chosen.values() if "." in name}
        return (
            {**{name: own for name, own in inner.items() if own is not None}, **record} if inner else record
        )

    def _with_replies(self, record: Record) -> Record:
        """In {"post": {...}, "comments": [...]}, the comments answer the post."""
        for key in ("post", "submission"):
            if (
                isinstance(head := record.get(key), Mapping)
                and self.is_post(head)
                and not self.platform(head)
            ):
                replies = {name: own for name, own in record.items() if is_reply_key(name) and records(own)}
                if replies and not any(records(head.get(name)) for name in replies):
                    return {**{name: own for name, own in record.items() if name != key}, **head, **replies}
        return record

    def platform(self, record: Record) -> ModuleType | None:
        if self.chosen and self.chosen.keys() <= self.columns(record).keys():
            return None  # the user's names come first
        return next((platform for platform in PLATFORMS if platform.recognises(record)), None)

    def columns(self, record: Record) -> dict[str, Any]:
        return find_columns(record, self.chosen)

    def is_post(self, record: Record) -> bool:
        name = self.columns(record).get("text")
        return name is not None and not isinstance(record[name], Mapping | list)

    def is_envelope(self, record: Record) -> bool:
        """An API's reply has a "message" too, such as "OK"."""
        columns = self.columns(record)
        is_message, bare = str(columns["text"]).lower() == "message", columns.keys().isdisjoint(POST_FIELDS)
        if not is_message:
            return bare and any(self.with_ids(record[key]) for key in PAGE_KEYS if key in record)
        if any(self.holds_posts(own) for key, own in record.items() if key in (*PAGE_KEYS, self.posts_key)):
            return True
        if not bare:
            return False
        others = (value for key, value in record.items() if not is_reply_key(key))
        return not record.keys().isdisjoint(STATUS_KEYS) or any(map(self.holds_posts, others))

    def replies(self, key: Any, value: Any) -> list[Any]:
        if not (is_reply_key(key) or key in self.reply_keys):
            return []
        if isinstance(value, list) and any(isinstance(own, str) and " " in own for own in value):  # not ids
            return [{self.chosen.get("text", "text"): own} if isinstance(own, str) else own for own in value]
        return records(value) or [value] * self.holds_posts(value)

    def is_document(self, record: Record) -> bool:
        """Whether the object is one conversation. A bare {"posts": [...]} is only a wrapper."""
        posts = records(record.get("posts"))
        named = not find_columns(record, {}).keys().isdisjoint(("id", "thread", "lang"))
        return named and bool(posts) and self.is_post(posts[0]) and not self.platform(posts[0])

    def keys_with_posts(self, record: Record, columns: Mapping[str, Any]) -> list[Any]:
        if self.posts_key in record:
            return [self.posts_key]
        by_id = len(record) > 1 and all(
            isinstance(own, Mapping) and self.is_post(own) for own in record.values()
        )
        keys = [
            key
            for key, own in record.items()
            if key not in METADATA_KEYS and (by_id or self.holds_posts(own))
        ]
        if (
            (text := columns.get("text")) in keys
            and not self.with_ids(record[text])
            and text not in THREAD_KEYS
        ):
            return []  # a text in parts, which are no posts
        known = [key for key in keys if key in PAGE_KEYS or key in THREAD_KEYS]
        platforms = (
            self.platform(own) for key in keys for own in records(record[key]) or records([record[key]])
        )
        if (
            len(keys) > 1
            and len(known) < len(keys)
            and (known or len(keys) < len(record))
            and not all(platforms)
        ):
            names = ", ".join(map(str, keys))[:200]
            raise BadPost(f"several keys may hold the posts: {names}. Name the right one with --posts-key")
        return keys

    def transposed(self, record: Record) -> list[Any]:
        """The rows of a table as pandas stores it: by column, or as "columns" and "data"."""
        names, data = record.get("columns"), record.get("data")
        if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
            return [dict(zip(map(str, names), row, strict=False)) for row in data]
        if "text" not in self.columns(record):
            return []
        columns = [dict(enumerate(cells)) if isinstance(cells, list) else cells for cells in record.values()]
        if not all(isinstance(cells, Mapping) and cells.keys() == columns[0].keys() for cells in columns):
            return []
        rows = [dict(zip(record, (cells[row] for cells in columns), strict=True)) for row in columns[0]]
        return rows if all(str(row).isdigit() for row in columns[0]) and all(map(self.is_post, rows)) else []

    def _objects(self, value: Any) -> Iterator[tuple[Record, bool]]:
        """The outermost objects that have a text or a platform, and whether each stands among its like."""
        pending = [(value, False)]
        while pending:
            value, listed = pending.pop()
            if isinstance(value, list):
                pending += [(own, True) for own in value]
            elif isinstance(value, Mapping):
                if (
                    "source_platform" in value
                    or self.is_post(own := self.unpacked(value))
                    or self.platform(own)
                ):
                    yield value, listed
                else:
                    pending += [(own, len(value) > 1 and str(key).isdigit()) for key, own in value.items()]

    def holds_posts(self, value: Any) -> bool:
        """A lone object needs more than a text, or {"status": {"message": "OK"}} would hold one."""
        return any(
            listed
            or self.platform(own)
            or len(columns := self.columns(own)) > 1
            or columns.get("text") != "message"
            for own, listed in self._objects(value)
        )

    def with_ids(self, value: Any, *or_else: str) -> int:
        return sum(
            not self.columns(own).keys().isdisjoint(("id", *or_else)) for own, _ in self._objects(value)
        )


def is_empty_page(record: Record) -> bool:
    """Words beside an empty list of replies are rather a post whose text has an unknown key."""
    empty = [key for key in (*PAGE_KEYS, *THREAD_KEYS) if record.get(key) == []]
    has_words = any(isinstance(own, str) and " " in own for own in record.values())
    return bool(empty) and not (has_words and all(map(is_reply_key, empty)))
