"""Posts in JSON and JSON Lines: the platforms' objects, generic ones, and our own documents."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from types import ModuleType
from typing import Any

from evocoref.document import Document, Post
from evocoref.errors import InputError
from evocoref.formats.entries import BadPost, Entry, Record, language_of, name_of, records, text_of
from evocoref.formats.generic.columns import REPLY_KEYS, find_columns, missing_column, read_row
from evocoref.formats.generic.json_values import TOO_DEEP
from evocoref.formats.platforms import bluesky, mastodon, reddit, twitter
from evocoref.formats.threads.ordering import build_document, linked_by_id

PLATFORMS = (bluesky, reddit, mastodon, twitter)
METADATA_KEYS = ("error", "errors", "meta", "metadata", "entities")
NOTICES = ("delete", "limit", "scrub_geo", "status_withheld", "warning")  # between the tweets of a stream


def read_posts(
    values: Iterable[tuple[int, Any] | InputError], source: str, chosen: Mapping[str, str]
) -> Iterator[Entry | Document | InputError]:
    """The posts in decoded values, each given with its line. `chosen` names keys that are not the usual."""
    reader = _Reader(source, chosen)
    for item in values:
        if isinstance(item, InputError):
            yield item
        else:
            yield from reader.read(*item)
    # Any one object may leave a key out, so a mistyped name shows only at the end.
    if reader.keys and (unseen := chosen.keys() - find_columns(reader.keys, chosen).keys()):
        raise InputError(source, None, missing_column(min(unseen), reader.keys, chosen))


class _Reader:
    def __init__(self, source: str, chosen: Mapping[str, str]) -> None:
        self.source, self.chosen = source, chosen
        self.numbers = count(1)
        self.keys: dict[
            str, None
        ] = {}  # the keys seen in generic posts, collected only if `chosen` names any
        self.pending: list[tuple[Any, Entry | None]] = []  # nested values, each with the post it replies to

    def read(self, line: int, value: Any) -> Iterator[Entry | Document | InputError]:
        self.pending.append((value, None))
        while self.pending:
            try:
                for found in self._read_value(*self.pending.pop(), line):
                    if isinstance(found, Entry):
                        found.line = line
                    yield found
            except BadPost as fault:
                yield InputError(self.source, line, str(fault))
            except RecursionError:  # nesting just within the decoder's limit can still exceed ours
                yield InputError(self.source, line, TOO_DEEP)
            except InputError as fault:
                yield fault

    def _read_value(self, value: Any, parent: Entry | None, line: int) -> Iterator[Entry | Document]:
        if isinstance(value, list):
            self._push(value, parent)
        elif isinstance(value, Post):
            yield Entry(replace(value))
        elif isinstance(value, str):
            yield Entry(Post(str(next(self.numbers)), text_of(value)), numbered=True)
        elif not isinstance(value, Mapping):
            raise BadPost(f'expected a post, such as {{"text": "..."}}, but found {value!r:.40}')
        elif platform := self._platform(value):
            yield from platform.read(value)
        elif self._is_document(value):
            yield self._read_document(value, line)
        elif self._is_post(value):
            entry = self._read_post(value, next(self.numbers))
            if parent:
                entry.post.parent = entry.post.parent or parent.post.id
                entry.thread = entry.thread or parent.thread
            self._push([reply for key in REPLY_KEYS for reply in records(value.get(key))], entry)
            yield entry
        elif inner := self._transposed(value) or self._wrapped(value):
            self._push(inner, parent)
        elif value.keys().isdisjoint(NOTICES) and ([] not in value.values() or "id" in value):
            raise BadPost(missing_column("text", value, self.chosen))  # neither a notice nor an empty page

    def _push(self, values: list[Any], parent: Entry | None) -> None:
        self.pending += [(value, parent) for value in reversed(values)]

    def _platform(self, record: Record) -> ModuleType | None:
        if self.chosen and self.chosen.keys() <= find_columns(record, self.chosen).keys():
            return None  # the user's names come first
        return next((platform for platform in PLATFORMS if platform.recognises(record)), None)

    def _is_post(self, record: Record) -> bool:
        name = find_columns(record, self.chosen).get("text")
        return name is not None and not isinstance(record[name], Mapping | list)

    def _read_post(self, record: Record, number: int) -> Entry:
        if self.chosen:
            self.keys.update(dict.fromkeys(record))
        return read_row(record, find_columns(record, self.chosen), number)

    def _is_document(self, record: Record) -> bool:
        """Whether the object is one conversation. A bare {"posts": [...]} is only a wrapper."""
        posts = record.get("posts")
        return (
            bool(records(posts))
            and not find_columns(record, {}).keys().isdisjoint(("id", "thread", "lang"))
            and all(isinstance(post, Mapping) and self._is_post(post) for post in posts or ())
            and not self._platform(records(posts)[0])
        )

    def _read_document(self, record: Record, line: int) -> Document:
        own = {field: record[name] for field, name in find_columns(record, {}).items()}
        number = str(next(self.numbers))
        entries = [self._read_post(post, position) for position, post in enumerate(record["posts"], 1)]
        for position, entry in enumerate(entries):
            entry.source, entry.line = self.source, line
            entry.time = position if entry.time is None else entry.time
        document = build_document(linked_by_id(entries))
        document.id = name_of(own.get("id", own.get("thread"))) or number
        document.lang = language_of(own.get("lang")) or document.lang
        return document

    def _transposed(self, record: Record) -> list[Any]:
        """The rows of a table stored by column, as by pandas: {"text": {"0": ...}} or {"text": [...]}."""
        if "text" not in find_columns(record, self.chosen):
            return []
        columns = [dict(enumerate(cells)) if isinstance(cells, list) else cells for cells in record.values()]
        if not all(isinstance(cells, Mapping) and cells.keys() == columns[0].keys() for cells in columns):
            return []
        rows = [dict(zip(record, (cells[row] for cells in columns), strict=True)) for row in columns[0]]
        return rows if all(str(row).isdigit() for row in columns[0]) and all(map(self._is_post, rows)) else []

    def _wrapped(self, record: Record) -> list[Any]:
        """The posts in a wrapper, such as {"statuses": [...]} or Mastodon's context."""
        return [
            value for key, value in record.items() if key not in METADATA_KEYS and self._holds_posts(value)
        ]

    def _holds_posts(self, value: Any) -> bool:
        pending = [value]
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                pending += value
            elif isinstance(value, Mapping):
                if self._is_post(value) or self._platform(value):
                    return True
                pending += value.values()
        return False
