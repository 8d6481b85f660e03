"""Posts in JSON: a platform's objects by its schema, and any others by one rule.

An object with a text is a post, and its replies are under one of a few keys. Any other object is a wrapper,
which must hold its posts in one place, or only in places with known names.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from types import ModuleType
from typing import Any, NamedTuple

from evocoref.document import Document, Post
from evocoref.errors import InputError
from evocoref.formats.columns import REPLY_KEYS, find_columns, is_reply_key, missing_column, read_row
from evocoref.formats.entries import (
    BadPost,
    Entry,
    NoPosts,
    Record,
    SideFile,
    dig,
    language_of,
    name_of,
    records,
    text_of,
)
from evocoref.formats.json_values import TOO_DEEP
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
from evocoref.formats.tally import LeftOut, Taken
from evocoref.formats.threads.ordering import build_document, linked_by_id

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
NOTICES = ("delete", "limit", "scrub_geo", "status_withheld", "warning")  # between the tweets of a stream
POST_FIELDS = ("id", "parent", "author")

Item = Entry | Document | LeftOut | Taken | InputError


class _Place(NamedTuple):
    """What the values around one say of it."""

    parent: Entry | None = None
    thread: str | None = None
    key: str | None = None  # in an object that lists posts by their ids
    nested: bool = False


def read_posts(
    values: Iterable[tuple[int, Any] | InputError | LeftOut],
    source: str,
    chosen: Mapping[str, str],
    posts_key: str | None = None,
    format: str = "JSON",
) -> Iterator[Item]:
    """The posts in decoded values, each given with its line. `chosen` names keys that are not the usual."""
    reader = _Reader(source, chosen, posts_key, format)
    for item in values:
        yield from [item] if isinstance(item, InputError | LeftOut) else reader.read(*item)
    # Any one object may leave a key out, so a mistyped name shows only at the end.
    if reader.keys and (unseen := chosen.keys() - find_columns(reader.keys, chosen).keys()):
        raise InputError(source, None, missing_column(min(unseen), reader.keys, chosen))


class _Reader:
    def __init__(self, source: str, chosen: Mapping[str, str], posts_key: str | None, format: str) -> None:
        self.source, self.chosen, self.posts_key, self.format = source, chosen, posts_key, format
        self.reply_keys = ("posts", "messages", *filter(None, [posts_key]))
        self.numbers = count(1)
        self.keys: dict[str, None] = {}  # those of generic posts, collected only if `chosen` names any
        self.pending: list[tuple[Any, _Place]] = []
        self._taken: Taken | None = None

    def read(self, line: int, value: Any, place: _Place = _Place()) -> Iterator[Item]:  # noqa: B008
        self.pending.append((value, place))
        while self.pending:
            try:
                for found in self._read_value(*self.pending.pop(), line):
                    if isinstance(found, Entry):
                        found.line = line
                    if not isinstance(found, Taken) or found != self._taken:
                        yield found
                    self._taken = found if isinstance(found, Taken) else self._taken
            except BadPost as fault:
                yield (SideFile if isinstance(fault, NoPosts) else InputError)(self.source, line, str(fault))
            except RecursionError:  # nesting just within the decoder's limit can still exceed ours
                yield InputError(self.source, line, TOO_DEEP)
            except InputError as fault:
                yield fault

    def _read_value(self, value: Any, place: _Place, line: int) -> Iterator[Item]:
        if isinstance(value, list):
            self._push(value, place)
        elif isinstance(value, Post):
            yield Entry(replace(value))
        elif isinstance(value, str) and not place.nested:
            yield Taken(self.format)
            yield Entry(Post(str(next(self.numbers)), text_of(value)), numbered=True)
        elif not isinstance(value, Mapping):
            fault = BadPost if place.nested else NoPosts
            raise fault(f'expected a post, such as {{"text": "..."}}, but found {value!r:.40}')
        elif platform := self._platform(value := self._unpacked(value)):
            yield Taken(platform.NAME)
            yield from platform.read(value)
        elif self._is_post(value) and not self._is_envelope(value):
            yield from self._read_post(value, self._columns(value), place)
        elif self._is_document(value):
            yield from self._read_document(value, line)
        else:
            yield from self._read_wrapper(value, place)

    def _push(self, values: list[Any], place: _Place) -> None:
        self.pending += [(value, place._replace(nested=True)) for value in reversed(values)]

    def _unpacked(self, record: Record) -> Record:
        """Zeeschuimer keeps a site's own object under "data". A flag may name an inner key, as in "a.b"."""
        if "source_platform" in record and isinstance(record.get("data"), Mapping):
            if not (self.chosen or self._platform(record["data"])):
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
                and self._is_post(head)
                and not self._platform(head)
            ):
                replies = {name: own for name, own in record.items() if is_reply_key(name) and records(own)}
                if replies and not any(records(head.get(name)) for name in replies):
                    return {**{name: own for name, own in record.items() if name != key}, **head, **replies}
        return record

    def _platform(self, record: Record) -> ModuleType | None:
        if self.chosen and self.chosen.keys() <= self._columns(record).keys():
            return None  # the user's names come first
        return next((platform for platform in PLATFORMS if platform.recognises(record)), None)

    def _columns(self, record: Record) -> dict[str, Any]:
        return find_columns(record, self.chosen)

    def _is_post(self, record: Record) -> bool:
        name = self._columns(record).get("text")
        return name is not None and not isinstance(record[name], Mapping | list)

    def _is_envelope(self, record: Record) -> bool:
        """An API's reply has a "message" too, such as "OK"."""
        columns = self._columns(record)
        is_message, bare = str(columns["text"]).lower() == "message", columns.keys().isdisjoint(POST_FIELDS)
        if not is_message:
            return bare and any(self._with_ids(record[key]) for key in PAGE_KEYS if key in record)
        if any(self._holds_posts(own) for key, own in record.items() if key in (*PAGE_KEYS, self.posts_key)):
            return True
        if not bare:
            return False
        others = (value for key, value in record.items() if not is_reply_key(key))
        return not record.keys().isdisjoint(STATUS_KEYS) or any(map(self._holds_posts, others))

    def _read_post(self, record: Record, columns: Mapping[str, Any], place: _Place) -> Iterator[Item]:
        if self.chosen:
            self.keys.update(dict.fromkeys(record))
        lists = {key: own for key, own in record.items() if isinstance(own, list | Mapping)}
        replies = {key: found for key, own in lists.items() if (found := self._replies(key, own))}
        own = {key: value for key, value in record.items() if key not in replies} if replies else record
        entry = read_row(own, columns, next(self.numbers))
        if entry.numbered and (place.key or (replies and self._with_ids(list(replies.values())))):
            entry.post.id, entry.numbered = place.key or f"#{entry.post.id}", False
        if entry.post.parent in (None, "root"):
            entry.post.parent = place.parent.post.id if place.parent else None
        if place.parent and entry.post.id == place.parent.post.id and not entry.numbered:
            entry.post.id += "~2"  # posts and comments are often numbered apart
        entry.thread = entry.thread or place.thread
        for key, value in lists.items():
            if key in replies:
                self._push(replies[key], _Place(entry, entry.thread))
            elif key not in (*METADATA_KEYS, *columns.values()) and (
                others := self._with_ids(value, "author")
            ):
                yield LeftOut(f'objects under "{key}", unless --posts-key names it', others)
        yield Taken(self.format, columns)
        yield entry

    def _replies(self, key: Any, value: Any) -> list[Any]:
        if not (is_reply_key(key) or key in self.reply_keys):
            return []
        if isinstance(value, list) and any(isinstance(own, str) and " " in own for own in value):  # not ids
            return [{self.chosen.get("text", "text"): own} if isinstance(own, str) else own for own in value]
        return records(value) or [value] * self._holds_posts(value)

    def _is_document(self, record: Record) -> bool:
        """Whether the object is one conversation. A bare {"posts": [...]} is only a wrapper."""
        posts = records(record.get("posts"))
        named = not find_columns(record, {}).keys().isdisjoint(("id", "thread", "lang"))
        return named and bool(posts) and self._is_post(posts[0]) and not self._platform(posts[0])

    def _read_document(self, record: Record, line: int) -> Iterator[Item]:
        own = {field: record[name] for field, name in find_columns(record, {}).items()}
        number = str(next(self.numbers))
        entries: list[Entry] = []
        inner = _Reader(self.source, self.chosen, self.posts_key, self.format)
        inner.keys = self.keys
        for item in inner.read(line, record["posts"]):
            if isinstance(item, Entry):
                item.source, item.time = self.source, len(entries) if item.time is None else item.time
                entries.append(item)
            else:
                yield item
        if entries:
            document = build_document(linked_by_id(entries))
            document.id = name_of(own.get("id", own.get("thread"))) or number
            document.lang = language_of(own.get("lang")) or document.lang
            yield document

    def _read_wrapper(self, record: Record, place: _Place) -> Iterator[Item]:
        columns = self._columns(record)
        replied = any(self._holds_posts(own) for key, own in record.items() if is_reply_key(key))
        if replied and (isinstance(record.get("title"), str) or (place.parent and "id" in columns)):
            # A topic, or a post that was deleted: its replies still hang from it.
            yield from self._read_post({"title": "", **record}, columns | {"text": "title"}, place)
        elif rows := self._transposed(record):
            self._push(rows, place)
        elif keys := self._keys_with_posts(record, columns):
            if (
                "id" in columns
                and set(keys) <= set(THREAD_KEYS)
                and not isinstance(record[columns["id"]], list | Mapping)
            ):
                place = place._replace(thread=place.thread or name_of(record[columns["id"]]))
            by_id = not set(keys) & {*PAGE_KEYS, *THREAD_KEYS} and len(keys) > 1
            for key in reversed(keys):
                is_one = by_id and isinstance(record[key], Mapping)
                self._push([record[key]], place._replace(key=str(key) if is_one else None))
        elif len(record) == 1 and not record.keys().isdisjoint(NOTICES):
            yield LeftOut("notices")
        elif not columns.keys().isdisjoint(POST_FIELDS):
            fault = BadPost if place.nested or "parent" in columns else NoPosts
            raise fault(missing_column("text", record, self.chosen))
        elif self._is_post(record):
            yield LeftOut("notices")  # an envelope with nothing in it
        elif _is_empty_page(record):
            yield LeftOut("empty pages")
        else:
            raise (BadPost if place.nested else NoPosts)(missing_column("text", record, self.chosen))

    def _keys_with_posts(self, record: Record, columns: Mapping[str, Any]) -> list[Any]:
        if self.posts_key in record:
            return [self.posts_key]
        by_id = len(record) > 1 and all(
            isinstance(own, Mapping) and self._is_post(own) for own in record.values()
        )
        keys = [
            key
            for key, own in record.items()
            if key not in METADATA_KEYS and (by_id or self._holds_posts(own))
        ]
        if (
            (text := columns.get("text")) in keys
            and not self._with_ids(record[text])
            and text not in THREAD_KEYS
        ):
            return []  # a text in parts, which are no posts
        known = [key for key in keys if key in PAGE_KEYS or key in THREAD_KEYS]
        platforms = (
            self._platform(own) for key in keys for own in records(record[key]) or records([record[key]])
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

    def _transposed(self, record: Record) -> list[Any]:
        """The rows of a table as pandas stores it: by column, or as "columns" and "data"."""
        names, data = record.get("columns"), record.get("data")
        if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
            return [dict(zip(map(str, names), row, strict=False)) for row in data]
        if "text" not in self._columns(record):
            return []
        columns = [dict(enumerate(cells)) if isinstance(cells, list) else cells for cells in record.values()]
        if not all(isinstance(cells, Mapping) and cells.keys() == columns[0].keys() for cells in columns):
            return []
        rows = [dict(zip(record, (cells[row] for cells in columns), strict=True)) for row in columns[0]]
        return rows if all(str(row).isdigit() for row in columns[0]) and all(map(self._is_post, rows)) else []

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
                    or self._is_post(own := self._unpacked(value))
                    or self._platform(own)
                ):
                    yield value, listed
                else:
                    pending += [(own, len(value) > 1 and str(key).isdigit()) for key, own in value.items()]

    def _holds_posts(self, value: Any) -> bool:
        """A lone object needs more than a text, or {"status": {"message": "OK"}} would hold one."""
        return any(
            listed
            or self._platform(own)
            or len(columns := self._columns(own)) > 1
            or columns.get("text") != "message"
            for own, listed in self._objects(value)
        )

    def _with_ids(self, value: Any, *or_else: str) -> int:
        return sum(
            not self._columns(own).keys().isdisjoint(("id", *or_else)) for own, _ in self._objects(value)
        )


def _is_empty_page(record: Record) -> bool:
    """Words beside an empty list of replies are rather a post whose text has an unknown key."""
    empty = [key for key in (*PAGE_KEYS, *THREAD_KEYS) if record.get(key) == []]
    has_words = any(isinstance(own, str) and " " in own for own in record.values())
    return bool(empty) and not (has_words and all(map(is_reply_key, empty)))
