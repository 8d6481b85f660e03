"""Reading posts from decoded JSON, and linking nested replies to the posts around them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from evocoref.document import Post
from evocoref.errors import InputError
from evocoref.formats.columns import find_columns, is_reply_key, missing_column, read_row
from evocoref.formats.entries import (
    BadRecord,
    Entry,
    Item,
    NoPostsError,
    Record,
    language_of,
    name_of,
    text_of,
)
from evocoref.formats.json_shapes import METADATA_KEYS, PAGE_KEYS, POST_FIELDS, THREAD_KEYS, Shapes
from evocoref.formats.json_values import TOO_DEEP, Value
from evocoref.formats.options import ReadOptions
from evocoref.formats.tally import FormatFound, LeftOut
from evocoref.formats.threads.ordering import build_document, linked_by_id

NOTICES = ("delete", "limit", "scrub_geo", "status_withheld", "warning")  # between the tweets of a stream


class _Context(NamedTuple):
    """What is known of a value from the values that it is nested in."""

    parent: Entry | None = None
    thread: str | None = None
    key: str | None = None  # its key, in an object that lists posts by their ids
    nested: bool = False


def read_posts(
    values: Iterable[Value | LeftOut], source: str, options: ReadOptions, format: str = "JSON"
) -> Iterator[Item]:
    """Yield the posts in decoded values, each of which comes with its line."""
    reader = _PostReader(source, Shapes(options.columns, options.posts_key), format)
    for item in values:
        yield from [item] if isinstance(item, InputError | LeftOut) else reader.read(*item)
    # Any one object may leave a key out, so a mistyped name shows only at the end.
    if reader.keys and (unseen := options.columns.keys() - reader.shapes.columns(reader.keys).keys()):
        raise InputError(source, None, missing_column(min(unseen), reader.keys, options.columns))


class _PostReader:
    """Walks nested values with a stack, since replies may nest deeper than Python can recurse."""

    def __init__(self, source: str, shapes: Shapes, format: str) -> None:
        self.source, self.shapes, self.format = source, shapes, format
        self.numbers = count(1)  # ids for posts that have none
        self.keys: dict[str, None] = {}  # the keys seen in posts, collected only if the user named columns
        self.pending: list[tuple[Any, _Context]] = []

    def read(self, line: int, value: Any) -> Iterator[Item]:
        self.pending.append((value, _Context()))
        while self.pending:
            try:
                for found in self._read_value(*self.pending.pop(), line):
                    if isinstance(found, Entry):
                        found.line = line
                    yield found
            except BadRecord as fault:
                yield InputError(self.source, line, str(fault))
            except RecursionError:  # nesting just within the decoder's limit can still exceed ours
                yield InputError(self.source, line, TOO_DEEP)
            except InputError as fault:
                yield fault

    def _read_value(self, value: Any, context: _Context, line: int) -> Iterator[Item]:
        if isinstance(value, list):
            self._push(value, context)
        elif isinstance(value, Post):
            yield Entry(replace(value))
        elif isinstance(value, str) and not context.nested:
            yield FormatFound(self.format)
            yield Entry(Post(str(next(self.numbers)), text_of(value)), numbered=True)
        elif not isinstance(value, Mapping):
            cause = f'expected a post, such as {{"text": "..."}}, but found {value!r:.40}'
            raise (InputError if context.nested else NoPostsError)(self.source, line, cause)
        elif platform := self.shapes.platform(value := self.shapes.unpacked(value)):
            yield FormatFound(platform.NAME)
            yield from platform.read(value)
        elif self.shapes.is_post(value) and not self.shapes.is_envelope(value):
            yield from self._read_post(value, self.shapes.columns(value), context)
        elif self.shapes.is_document(value):
            yield from self._read_document(value, line)
        else:
            yield from self._read_wrapper(value, context, line)

    def _push(self, values: list[Any], context: _Context) -> None:
        self.pending += [(value, context._replace(nested=True)) for value in reversed(values)]

    def _read_post(self, record: Record, columns: Mapping[str, Any], context: _Context) -> Iterator[Item]:
        if self.shapes.chosen:
            self.keys.update(dict.fromkeys(record))
        nested = {key: value for key, value in record.items() if isinstance(value, list | Mapping)}
        replies = {key: found for key, value in nested.items() if (found := self.shapes.replies(key, value))}
        fields = {key: value for key, value in record.items() if key not in replies} if replies else record
        entry = read_row(fields, columns, next(self.numbers))
        post, parent_id = entry.post, context.parent.post.id if context.parent else None
        # Replies that have ids can only refer to a post that has one too.
        replies_have_ids = entry.numbered and self.shapes.count_with_ids(list(replies.values()))
        if replies_have_ids or (entry.numbered and context.key):
            post.id, entry.numbered = context.key or f"#{post.id}", False
        if post.parent in (None, "root"):
            post.parent = parent_id
        if post.id == parent_id and not entry.numbered:
            post.id += "~2"  # posts and comments are often numbered apart
        entry.thread = entry.thread or context.thread
        not_posts = (*METADATA_KEYS, *columns.values())
        for key, value in nested.items():
            if key in replies:
                self._push(replies[key], _Context(entry, entry.thread))
            elif key not in not_posts and (others := self.shapes.count_with_ids(value, "author")):
                yield LeftOut(f'objects under "{key}", unless --posts-key names it', others)
        yield FormatFound(self.format, columns)
        yield entry

    def _read_document(self, record: Record, line: int) -> Iterator[Item]:
        fields = {field: record[name] for field, name in find_columns(record, {}).items()}
        number = str(next(self.numbers))
        entries: list[Entry] = []
        inner = _PostReader(self.source, self.shapes, self.format)
        inner.keys = self.keys
        for item in inner.read(line, record["posts"]):
            if isinstance(item, Entry):
                item.source, item.time = self.source, len(entries) if item.time is None else item.time
                entries.append(item)
            else:
                yield item
        if entries:
            document = build_document(linked_by_id(entries))
            document.id = name_of(fields.get("id", fields.get("thread"))) or number
            document.lang = language_of(fields.get("lang")) or document.lang
            yield document

    def _read_wrapper(self, record: Record, context: _Context, line: int) -> Iterator[Item]:
        """Read an object that has no text: find the posts inside it, or say why there are none."""
        columns = self.shapes.columns(record)
        has_replies = any(self.shapes.holds_posts(record[key]) for key in record if is_reply_key(key))
        if has_replies and (isinstance(record.get("title"), str) or (context.parent and "id" in columns)):
            # A forum's topic or a deleted post is still the parent of its replies.
            yield from self._read_post({"title": "", **record}, columns | {"text": "title"}, context)
        elif rows := self.shapes.pandas_rows(record):
            self._push(rows, context)
        elif keys := self.shapes.keys_with_posts(record, columns):
            record_id = record.get(columns.get("id", ""))
            if set(keys) <= set(THREAD_KEYS) and not isinstance(record_id, list | Mapping):
                context = context._replace(thread=context.thread or name_of(record_id))
            keys_are_ids = len(keys) > 1 and not set(keys) & {*PAGE_KEYS, *THREAD_KEYS}
            for key in reversed(keys):
                is_one_post = keys_are_ids and isinstance(record[key], Mapping)
                self._push([record[key]], context._replace(key=str(key) if is_one_post else None))
        elif reason := self._reason_for_no_posts(record, columns):
            yield LeftOut(reason)
        else:
            error = InputError if context.nested or "parent" in columns else NoPostsError
            raise error(self.source, line, missing_column("text", record, self.shapes.chosen))

    def _reason_for_no_posts(self, record: Record, columns: Mapping[str, Any]) -> str | None:
        """Say why an object rightly holds no post. None means that its text may have an unknown key."""
        if not columns.keys().isdisjoint(POST_FIELDS):
            return None
        if self.shapes.is_post(record) or (len(record) == 1 and not record.keys().isdisjoint(NOTICES)):
            return "notices"
        empty = [key for key in (*PAGE_KEYS, *THREAD_KEYS) if record.get(key) == []]
        has_words = any(isinstance(value, str) and " " in value for value in record.values())
        return "empty pages" if empty and not (has_words and all(map(is_reply_key, empty))) else None
