"""Partial labels, kept apart from the text: what some anaphors refer to, or that it is not named."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from evocoref.document import Document, Mark
from evocoref.errors import InputError
from evocoref.runtime.files import read_lines

FORMAT_VERSION = 1
VERSION_KEY = "evocoref_labels"
_HEAD_LINES = 20
_SHAPE = '{"thread": "1", "anaphors": [["2", 0, 3]], "names": [["1", 4, 9]]}'

Span = tuple[str, int, int]  # a post's id, and offsets in its text


class Referent(NamedTuple):
    """One line of a labels file."""

    thread: str
    anaphors: list[Span]
    names: list[Span]  # none if the anaphors refer to nothing that is named
    source: str
    line: int


def recognises(head: str) -> bool:
    return re.match(rf'\s*\{{[^\n]*?"{VERSION_KEY}"\s*:', head) is not None


def read_labels(path: Path) -> list[Referent]:
    """The lines of a file that must be a labels file, or empty."""
    lines = list(read_lines(path))
    if "".join(lines).strip() and not recognises("".join(lines[:_HEAD_LINES])):
        cause = f'this is not a labels file, which opens with {{"{VERSION_KEY}": {FORMAT_VERSION}}}'
        raise InputError(path, 1, f"{cause}. Name one that `evocoref review` wrote")
    referents = []
    for referent in read_referents(lines, str(path)):
        if isinstance(referent, InputError):
            raise referent
        referents.append(referent)
    return referents


def read_referents(lines: Iterable[str], source: str) -> Iterator[Referent | InputError]:
    for number, line in enumerate(lines, 1):
        if not (line := line.strip().lstrip("\ufeff")):  # joined files keep their byte-order marks
            continue
        try:
            record = json.loads(line)
            if VERSION_KEY not in record:
                spans = spans_in(record["anaphors"]), spans_in(record["names"])
                yield Referent(_id(record["thread"]), *spans, source, number)
            elif record[VERSION_KEY] != FORMAT_VERSION:
                cause = f"these labels are of version {record[VERSION_KEY]!r}, not {FORMAT_VERSION}"
                raise InputError(source, number, f"{cause}. Upgrade evocoref")
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else getattr(error, "msg", str(error))
            yield InputError(source, number, f"this label cannot be read ({cause}). It looks like: {_SHAPE}")


def _id(value: Any) -> str:
    if type(value) not in (str, int):
        raise ValueError("an id must be a string")
    return str(value)


def spans_in(values: Any) -> list[Span]:
    if not isinstance(values, list) or not all(isinstance(span, list) and len(span) == 3 for span in values):
        raise ValueError("each span is a post's id, a start and an end")
    if not all(type(start) is type(end) is int and 0 <= start <= end for _, start, end in values):
        raise ValueError("offsets are whole numbers from 0 up, and no end is before its start")
    return [(_id(post), start, end) for post, start, end in values]


class StandoffLabels:
    """The referents read so far, waiting for their threads."""

    def __init__(self) -> None:
        self._by_thread: dict[str, list[Referent]] = defaultdict(list)
        self.given = False

    def add(self, referent: Referent) -> None:
        self._by_thread[referent.thread].append(referent)
        self.given = True

    def mark(self, document: Document) -> bool:
        """Give a thread its labels as marks, and say whether it has any."""
        referents = self._by_thread.pop(document.id, [])
        posts = {post.id: index for index, post in enumerate(document.posts)}
        chains: dict[Span, list[Span]] = {}  # lines that share a span describe one referent
        for referent in referents:
            spans = [*referent.anaphors, *referent.names]
            for post, _, end in spans:
                if post not in posts:
                    raise _mismatch(referent, f"thread {document.id} has no post {post}")
                if end > len(document.posts[posts[post]].text):
                    raise _mismatch(referent, f"offset {end} is past the end of post {post}")
            joined = sorted({other for span in spans for other in chains.get(span, [span])})
            chains.update(dict.fromkeys(joined, joined))
        marks = {span: Mark(posts[span[0]], *span[1:], str(chain[0])) for span, chain in chains.items()}
        anaphors = {span for referent in referents for span in referent.anaphors}
        document.marks, document.partial = sorted(marks.values()), True
        document.antecedents_only = frozenset(mark for span, mark in marks.items() if span not in anaphors)
        return bool(marks)

    def unmatched(self) -> Iterator[InputError]:
        """A fault for each labelled thread that never came."""
        for thread, (first, *_) in self._by_thread.items():
            yield _mismatch(first, f"thread {thread} is not in the input")


def _mismatch(referent: Referent, cause: str) -> InputError:
    fix = "Name the export that these labels were made on, beside them"
    return InputError(referent.source, referent.line, f"{cause}. {fix}")
