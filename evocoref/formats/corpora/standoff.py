"""Partial labels, kept apart from the text: what some anaphors refer to, or that it is not named."""

import hashlib
import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evocoref.document import Document, Mark
from evocoref.errors import InputError
from evocoref.runtime.files import read_lines

FORMAT_VERSION = 1
VERSION_KEY = "evocoref_labels"
_HEAD_LINES = 20
_SHAPE = '{"thread": "1", "anaphors": [["2", 0, 3]], "names": [["1", 4, 9]]}'
# The pronouns that are written as part of a word, as in "díselo" and "shes".
_ATTACHED_PRONOUN = re.compile(
    r"(?i)(?:[mts]e|n?os|l[aeo]s?)(?=(?:[mt]e|n?os|l[aeo]s?)*\b)"
    r"|\b(?:s?he|it|they|that|i|we|you)(?=(?:s|m|d|re|ll|ve)\b)"
)
_CONTRACTED_ARTICLE = re.compile(r"(?i)(?:(?<=\bde)|(?<=\ba))l\b")  # of "del" and "al"

log = logging.getLogger("evocoref")

Span = tuple[str, int, int]  # a post's id, and offsets in its text


class Referent(NamedTuple):
    """One line of a labels file."""

    thread: str
    anaphors: list[Span]
    names: list[Span]  # none if the anaphors refer to nothing that is named
    source: str
    line: int
    digests: Mapping[str, str] = {}  # of each post's text when the answer was given, by the post's id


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
                if not isinstance(digests := record.get("digests", {}), dict):
                    raise ValueError("digests maps each post's id to a string")
                yield Referent(_id(record["thread"]), *spans, source, number, digests)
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


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def texts_of(document: Document) -> dict[str, str]:
    return {post.id: post.text for post in document.posts}


def mismatch(referent: Referent, texts: Mapping[str, str]) -> str | None:
    """Why an answer cannot be about a thread with these texts, by post id. None if it fits."""
    for span in (*referent.anaphors, *referent.names):
        post, start, end = span
        if (text := texts.get(post)) is None:
            return f"thread {referent.thread} has no post {post}"
        if post in referent.digests and referent.digests[post] != text_digest(text):
            return f"post {post} has another text than the one that this answer was given on"
        if end > len(text):
            return f"offset {end} is past the end of post {post}"
        if post not in referent.digests and _cuts_word(text, start, end, span in referent.anaphors):
            return f"the span from {start} to {end} cuts a word of post {post}"
    return None


def _cuts_word(text: str, start: int, end: int, is_anaphor: bool) -> bool:
    def inside_word(offset: int) -> bool:
        # Only letters with a case count, since other scripts may put no space between words.
        around = text[offset - 1 : offset + 1]
        return len(around) == 2 and all(c.islower() or c.isupper() or c.isdigit() for c in around)

    attached = _ATTACHED_PRONOUN.match(text, start)
    if is_anaphor and (start == end or (attached and attached.end() == end)):
        return False
    return inside_word(end) or (inside_word(start) and not _CONTRACTED_ARTICLE.match(text, start))


def fitting(referents: Iterable[Referent], document: Document) -> list[Referent]:
    """The answers that are about a thread's text. Each of the others is named in a warning."""
    texts, kept = texts_of(document), []
    for referent in referents:
        if cause := mismatch(referent, texts):
            log.warning("%s. This answer is not applied", InputError(referent.source, referent.line, cause))
        else:
            kept.append(referent)
    return kept


def warn_of_absent(referents: Sequence[Referent]) -> None:
    """Report the answers whose threads are not in the input, in one warning."""
    if referents:
        first = referents[0]
        fault = InputError(first.source, first.line, f"thread {first.thread} is not in the input")
        log.warning("%s. Answers on absent threads are not applied: %s", fault, f"{len(referents):,}")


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
        referents = fitting(self._by_thread.pop(document.id, []), document)
        posts = {post.id: index for index, post in enumerate(document.posts)}
        chains: dict[Span, list[Span]] = {}  # lines that share a span describe one referent
        for referent in referents:
            spans = [*referent.anaphors, *referent.names]
            joined = sorted({other for span in spans for other in chains.get(span, [span])})
            chains.update(dict.fromkeys(joined, joined))
        marks = {span: Mark(posts[span[0]], *span[1:], str(chain[0])) for span, chain in chains.items()}
        anaphors = {span for referent in referents for span in referent.anaphors}
        document.marks, document.partial = sorted(marks.values()), True
        document.antecedents_only = frozenset(mark for span, mark in marks.items() if span not in anaphors)
        return bool(marks)

    def unmatched(self) -> list[Referent]:
        """The referents of the threads that never came."""
        return [referent for referents in self._by_thread.values() for referent in referents]
