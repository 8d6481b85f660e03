"""Counting what became of the input: each record is a post, or is left out for a reason."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evocoref.document import Document
from evocoref.runtime.terminal import counted

NAMES_SHOWN = 3
_SHOWN_FIELDS = ("text", "id", "parent", "author", "thread", "lang", "quoted", "repost")


class LeftOut(NamedTuple):
    """A reader yields this for records that are not posts."""

    reason: str  # a plural, such as "reposts"
    number: int = 1


class FormatFound(NamedTuple):
    """A reader yields this to report a file's format, and the column that it took for each field."""

    format: str
    columns: Mapping[str, object] = {}


@dataclass
class Tally:
    """The counts of one reading. Its `str` is the line that a command ends with."""

    formats: dict[str, None] = field(default_factory=dict)
    columns: dict[str, dict[str, None]] = field(default_factory=dict)  # by field
    posts: int = 0
    threads: int = 0
    orphans: int = 0  # replies whose parent is absent
    empty: int = 0  # posts without text
    left_out: Counter[str] = field(default_factory=Counter)
    detected: Counter[str] = field(default_factory=Counter)  # threads, by detected language

    def add(self, item: Document | LeftOut | FormatFound) -> None:
        if isinstance(item, LeftOut):
            self.left_out[item.reason] += item.number
        elif isinstance(item, FormatFound):
            self.formats[item.format] = None
            for name, column in item.columns.items():
                self.columns.setdefault(name, {})[str(column) or "the unnamed first"] = None
        else:
            ids = {post.id for post in item.posts}
            self.threads += 1
            self.posts += len(item.posts)
            self.orphans += sum(post.parent is not None and post.parent not in ids for post in item.posts)
            self.empty += sum(not post.text.strip() for post in item.posts)

    def __str__(self) -> str:
        names = {name: " or ".join(list(self.columns.get(name, ()))[:NAMES_SHOWN]) for name in _SHOWN_FIELDS}
        columns = ", ".join(f"{name}: {column}" for name, column in names.items() if column)
        source = f" from {', '.join(self.formats)}" * bool(self.formats) + f" ({columns})" * bool(columns)
        left_out = +self.left_out
        parts = [
            f"Read {counted(self.posts, 'post')} in {counted(self.threads, 'thread')}{source}",
            f"Replies whose parent is absent: {self.orphans:,}",
            f"Posts without text: {self.empty:,}" * bool(self.empty),
            f"Left out: {left_out.total():,}" + f" ({_listed(left_out)})" * bool(left_out),
            f"Language detected, by thread: {_listed(self.detected)}" * bool(self.detected),
        ]
        return ". ".join(filter(None, parts)) + "."


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
