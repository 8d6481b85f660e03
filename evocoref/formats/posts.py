"""Reading the posts of decoded JSON, each with its place in its thread."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from evocoref.document import Document, Post
from evocoref.errors import InputError
from evocoref.formats.columns import find_columns, is_reply_key, missing_column, read_row
from evocoref.formats.entries import (
    BadPost,
    Entry,
    NoPosts,
    Record,
    SideFile,
    language_of,
    name_of,
    text_of,
)
from evocoref.formats.json_shapes import (
    METADATA_KEYS,
    PAGE_KEYS,
    POST_FIELDS,
    THREAD_KEYS,
    Shapes,
    is_empty_page,
)
from evocoref.formats.json_values import TOO_DEEP
from evocoref.formats.tally import LeftOut, Taken
from evocoref.formats.threads.ordering import build_document, linked_by_id

NOTICES = ("delete", "limit", "scrub_geo", "status_withheld", "warning")  # between the tweets of a stream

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
        self.shapes = Shapes(chosen, posts_key)
        self.numbers = count(1)
        self.keys: dict[str, None] = {}  # those of generic posts, collected only if `chosen` names any
        self.pending: list[tuple[Any, _Place]] = []
        self._taken: Taken | None = None

    def read(self, line: int, value: Any) -> Iterator[Item]:
        self.pending.append((value, _Place()))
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
        elif platform := self.shapes.platform(value := self.shapes.unpacked(value)):
            yield Taken(platform.NAME)
            yield from platform.read(value)
        elif self.shapes.is_post(value) and not self.shapes.is_envelope(value):
            yield from self._read_post(value, self.shapes.columns(value), place)
        elif self.shapes.is_document(value):
            yield from self._read_document(value, line)
        else:
            yield from self._read_wrapper(value, place)

    def _push(self, values: list[Any], place: _Place) -> None:
        self.pending += [(value, place._replace(nested=True)) for value in reversed(values)]

    def _read_post(self, record: Record, columns: Mapping[str, Any], place: _Place) -> Iterator[Item]:
        if self.chosen:
            self.keys.update(dict.fromkeys(record))
        lists = {key: own for key, own in record.items() if isinstance(own, list | Mapping)}
        replies = {key: found for key, own in lists.items() if (found := self.shapes.replies(key, own))}
        own = {key: value for key, value in record.items() if key not in replies} if replies else record
        entry = read_row(own, columns, next(self.numbers))
        if entry.numbered and (place.key or (replies and self.shapes.with_ids(list(replies.values())))):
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
                others := self.shapes.with_ids(value, "author")
            ):
                yield LeftOut(f'objects under "{key}", unless --posts-key names it', others)
        yield Taken(self.format, columns)
        yield entry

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
        columns = self.shapes.columns(record)
        replied = any(self.shapes.holds_posts(own) for key, own in record.items() if is_reply_key(key))
        if replied and (isinstance(record.get("title"), str) or (place.parent and "id" in columns)):
            # A topic, or a post that was deleted: its replies still hang from it.
            yield from self._read_post({"title": "", **record}, columns | {"text": "title"}, place)
        elif rows := self.shapes.transposed(record):
            self._push(rows, place)
        elif keys := self.shapes.keys_with_posts(record, columns):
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
        elif self.shapes.is_post(record):
            yield LeftOut("notices")  # an envelope with nothing in it
        elif is_empty_page(record):
            yield LeftOut("empty pages")
        else:
            raise (BadPost if place.nested else NoPosts)(missing_column("text", record, self.chosen))
