"""Deciding what a JSON object is: a platform's record, a post, or a wrapper around posts.

An object with a text is a post, and its replies are under one of a few keys. Any other object is a wrapper,
which must hold its posts under one key, or only under keys with known names.
"""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

from evocoref.formats.columns import REPLY_KEYS, find_columns, is_reply_key
from evocoref.formats.entries import BadRecord, Record, dig, records, text_of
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
PAGE_KEYS = tuple("data items results records rows payload statuses tweets feed orderedItems".split())
THREAD_KEYS = ("post", "posts", "messages", "submission", "ancestors", "descendants", *REPLY_KEYS)
METADATA_KEYS = ("error", "errors", "warnings", "meta", "metadata", "entities")
STATUS_KEYS = ("status", "code", "status_code", "success", "ok", "error")
POST_FIELDS = ("id", "parent", "author")


def _listed(value: Any) -> list[Record]:
    return records(value) if isinstance(value, list) else []


class Shapes:
    """Classifies JSON objects, given the column names and the posts key that the user chose."""

    def __init__(self, chosen: Mapping[str, str], posts_key: str | None) -> None:
        self.chosen, self.posts_key = chosen, posts_key

    def unpacked(self, record: Record) -> Record:
        """Remove Zeeschuimer's wrapper, join a post with its comments, and look up names such as "a.b"."""
        if "source_platform" in record and isinstance(record.get("data"), Mapping):
            if not (self.chosen or self.platform(record["data"])):
                cause = f"Zeeschuimer's items from {text_of(record['source_platform']):.40} are not read"
                raise BadRecord(f"{cause}. Export them as CSV from 4CAT, or add --text-column")
            record = record["data"]
        record = self._with_replies(record)
        inner = {name: value for name in self.chosen.values() if (value := dig(record, name)) is not None}
        return {**inner, **record} if inner.keys() - record.keys() else record

    def _with_replies(self, record: Record) -> Record:
        """Turn {"post": {...}, "comments": [...]} into a post that holds its comments."""
        for key in ("post", "submission"):
            post = record.get(key)
            if isinstance(post, Mapping) and self.is_post(post) and not self.platform(post):
                rest = {name: value for name, value in record.items() if name != key}
                replies = {name: rest[name] for name in rest if is_reply_key(name) and _listed(rest[name])}
                if replies and not any(_listed(post.get(name)) for name in replies):
                    return {**rest, **post, **replies}
        return record

    def platform(self, record: Record) -> ModuleType | None:
        if self.chosen and self.chosen.keys() <= self.columns(record).keys():
            return None  # the user's column names take precedence
        return next((platform for platform in PLATFORMS if platform.recognises(record)), None)

    def columns(self, record: Record) -> dict[str, Any]:
        return find_columns(record, self.chosen)

    def is_post(self, record: Record) -> bool:
        name = self.columns(record).get("text")
        return name is not None and not isinstance(record[name], Mapping | list)

    def is_envelope(self, record: Record) -> bool:
        """Recognise an API's response that looks like a post, such as {"message": "OK", "data": [...]}."""
        columns = self.columns(record)
        has_only_text = columns.keys().isdisjoint(POST_FIELDS)
        if str(columns["text"]).lower() != "message":
            return has_only_text and any(self.count_with_ids(record.get(key)) for key in PAGE_KEYS)
        if any(self.holds_posts(record.get(key)) for key in filter(None, (*PAGE_KEYS, self.posts_key))):
            return True
        has_status = not record.keys().isdisjoint(STATUS_KEYS)
        others = (value for key, value in record.items() if not is_reply_key(key))
        return has_only_text and (has_status or any(map(self.holds_posts, others)))

    def replies(self, key: Any, value: Any) -> list[Any]:
        """Return the replies under one key of a post. Strings count only if they are sentences, not ids."""
        if not (is_reply_key(key) or key in ("posts", "messages", self.posts_key)):
            return []
        if isinstance(value, list) and any(isinstance(item, str) and " " in item for item in value):
            text_key = self.chosen.get("text", "text")
            return [{text_key: item} if isinstance(item, str) else item for item in value]
        return _listed(value) or [value] * self.holds_posts(value)

    def is_document(self, record: Record) -> bool:
        """Recognise one whole conversation: "posts" beside an id, a thread or a language."""
        posts = _listed(record.get("posts"))
        is_named = not find_columns(record, {}).keys().isdisjoint(("id", "thread", "lang"))
        return is_named and bool(posts) and self.is_post(posts[0]) and not self.platform(posts[0])

    def keys_with_posts(self, record: Record, columns: Mapping[str, Any]) -> list[Any]:
        """Return the keys under which a wrapper holds posts. Raise if it is unclear which are meant."""
        if self.posts_key in record:
            return [self.posts_key]
        by_id = len(record) > 1 and all(isinstance(v, Mapping) and self.is_post(v) for v in record.values())
        keys = [key for key in record if key not in METADATA_KEYS]
        keys = [key for key in keys if by_id or self.holds_posts(record[key])]
        text = columns.get("text")
        if text in keys and text not in THREAD_KEYS and not self.count_with_ids(record[text]):
            return []  # these are the parts of one text, and not posts
        known = [key for key in keys if key in PAGE_KEYS or key in THREAD_KEYS]
        is_unclear = len(keys) > 1 and len(known) < len(keys) and (known or len(keys) < len(record))
        if is_unclear and not all(map(self.platform, records(*map(record.get, keys)))):
            names = ", ".join(map(str, keys))[:200]
            raise BadRecord(f"several keys may hold the posts: {names}. Name the right one with --posts-key")
        return keys

    def pandas_rows(self, record: Record) -> list[Any]:
        """Return the rows of a table that pandas wrote by column, or as "columns" and "data"."""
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

    def _outermost_posts(self, value: Any) -> Iterator[tuple[Record, bool]]:
        """Yield the outermost objects that have a text or a platform, and whether each is in a list."""
        pending = [(value, False)]
        while pending:
            value, in_list = pending.pop()
            if isinstance(value, list):
                pending += [(item, True) for item in value]
            elif isinstance(value, Mapping):
                post = None if "source_platform" in value else self.unpacked(value)
                if post is None or self.is_post(post) or self.platform(post):
                    yield value, in_list
                else:
                    pending += [(item, len(value) > 1 and str(key).isdigit()) for key, item in value.items()]

    def holds_posts(self, value: Any) -> bool:
        """Say whether a value holds posts. A lone {"message": "OK"} is not one."""
        return any(
            in_list or self.platform(post) or self.columns(post) != {"text": "message"}
            for post, in_list in self._outermost_posts(value)
        )

    def count_with_ids(self, value: Any, *other_fields: str) -> int:
        """Count the posts in a value that have an id, or one of the other fields."""
        fields = (self.columns(post).keys() for post, _ in self._outermost_posts(value))
        return sum(not found.isdisjoint(("id", *other_fields)) for found in fields)
