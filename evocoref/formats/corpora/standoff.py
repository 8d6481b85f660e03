"""Labels files, which say what some anaphors refer to, and checking that they fit a thread's text."""

import hashlib
import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evocoref.document import Document, Mark
from evocoref.errors import InputError
from evocoref.formats.corpora.old_labels import moved_span
from evocoref.runtime.files import read_lines

FORMAT_VERSION = 1
VERSION_KEY = "evocoref_labels"
_HEAD_LINES = 20
_EXAMPLE = '{"thread": "1", "anaphors": [["2", 0, 3]], "names": [["1", 4, 9]]}'
# The pronouns that are written as part of a word, as in "díselo" and "shes".
_ATTACHED_PRONOUN = re.compile(
    r"(?i)(?:[mts]e|n?os|l[aeo]s?)(?=(?:[mt]e|n?os|l[aeo]s?)*\b)"
    r"|\b(?:s?he|it|they|that|i|we|you)(?=(?:s|m|d|re|ll|ve)\b)"
)
_CONTRACTED_ARTICLE = re.compile(r"(?i)(?:(?<=\bde)|(?<=\ba))l\b")  # of "del" and "al"

log = logging.getLogger("evocoref")

Span = tuple[str, int, int]  # a post's id, and offsets in its text


class ReferentLabel(NamedTuple):
    """One line of a labels file: some anaphors, and the spans that name what they refer to."""

    thread: str
    anaphors: list[Span]
    names: list[Span]  # none if the anaphors refer to nothing that is named
    source: str
    line: int
    digests: Mapping[str, str] = {}  # of each post's text when the answer was given, by the post's id
    llm: str = ""  # the language model that gave the answer; empty for a person's


def recognises(head: str) -> bool:
    return re.match(rf'\s*\{{[^\n]*?"{VERSION_KEY}"\s*:', head) is not None


def read_labels(path: Path) -> list[ReferentLabel]:
    """Read a labels file, which may be empty. Raise at its first fault."""
    lines = list(read_lines(path))
    if "".join(lines).strip() and not recognises("".join(lines[:_HEAD_LINES])):
        cause = f'this is not a labels file, which opens with {{"{VERSION_KEY}": {FORMAT_VERSION}}}'
        raise InputError(path, 1, f"{cause}. Name one that `evocoref review` wrote")
    referents = []
    for referent in read_label_lines(lines, str(path)):
        if isinstance(referent, InputError):
            raise referent
        referents.append(referent)
    return referents


def read_label_lines(lines: Iterable[str], source: str) -> Iterator[ReferentLabel | InputError]:
    for number, line in enumerate(lines, 1):
        if not (line := line.strip().lstrip("\ufeff")):  # joined files keep their byte-order marks
            continue
        try:
            record = json.loads(line)
            if VERSION_KEY not in record:
                spans = spans_in(record["anaphors"]), spans_in(record["names"])
                if not isinstance(digests := record.get("digests", {}), dict):
                    raise ValueError("digests maps each post's id to a string")
                if not isinstance(llm := record.get("llm", ""), str):
                    raise ValueError("llm is the name of a language model")
                yield ReferentLabel(_id(record["thread"]), *spans, source, number, digests, llm)
            elif str(record[VERSION_KEY]) != str(FORMAT_VERSION):
                cause = f"these labels are of version {record[VERSION_KEY]!r}, not {FORMAT_VERSION}"
                raise InputError(source, number, f"{cause}. Upgrade evocoref")
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else getattr(error, "msg", str(error))
            yield InputError(source, number, f"this label cannot be read ({cause}). Example: {_EXAMPLE}")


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


def upgraded(referents: Iterable[ReferentLabel], document: Document) -> Iterator[ReferentLabel]:
    """Yield a thread's stored labels, with offsets in the texts that today's readers give."""
    posts = {post.id: post for post in document.posts}

    def moved(span: Span, digests: Mapping[str, str]) -> Span:
        post, start, end = span
        return span if post in digests or post not in posts else (post, *moved_span(posts[post], start, end))

    for referent in referents:
        anaphors = [moved(span, referent.digests) for span in referent.anaphors]
        names = [moved(span, referent.digests) for span in referent.names]
        yield referent._replace(anaphors=anaphors, names=names)


def mismatch(referent: ReferentLabel, texts: Mapping[str, str]) -> str | None:
    """Say why a label does not fit a thread's texts, which are by post id. Return None if it fits."""
    for span in (*referent.anaphors, *referent.names):
        post, start, end = span
        if (text := texts.get(post)) is None:
            return f"thread {referent.thread} has no post {post}"
        if post in referent.digests and referent.digests[post] != text_digest(text):
            return f"post {post} has another text than the one that this answer was given on"
        if end > len(text):
            return f"offset {end} is past the end of post {post}"
        if post not in referent.digests and cuts_word(text, start, end, span in referent.anaphors):
            return f"the span from {start} to {end} cuts a word of post {post}"
    return None


def cuts_word(text: str, start: int, end: int, is_anaphor: bool = False) -> bool:
    """Whether a span starts or ends inside a word. An anaphor may be a pronoun that is attached to one."""

    def inside_word(offset: int) -> bool:
        # Only letters with a case count, since other scripts may put no space between words.
        around = text[offset - 1 : offset + 1]
        return len(around) == 2 and all(c.islower() or c.isupper() or c.isdigit() for c in around)

    attached = _ATTACHED_PRONOUN.match(text, start)
    if is_anaphor and (start == end or (attached and attached.end() == end)):
        return False
    return inside_word(end) or (inside_word(start) and not _CONTRACTED_ARTICLE.match(text, start))


def fitting(
    referents: Iterable[ReferentLabel],
    document: Document,
    check: Callable[[ReferentLabel], str | None] = lambda _: None,
) -> Iterator[ReferentLabel]:
    """Yield the stored labels that fit a thread, and warn of the others. `check` may give another cause."""
    texts, found = texts_of(document), []
    for referent in upgraded(referents, document):
        if cause := mismatch(referent, texts) or check(referent):
            log.warning("%s. This answer is not applied", InputError(referent.source, referent.line, cause))
        else:
            found.append(referent)
    return in_force(found)


def in_force(referents: Sequence[ReferentLabel]) -> Iterator[ReferentLabel]:
    """Yield a thread's labels, without a language model's answers on anaphors that a person answered too."""
    by_person = {span for referent in referents if not referent.llm for span in referent.anaphors}
    for referent in referents:
        if not referent.llm:
            yield referent
        elif anaphors := [span for span in referent.anaphors if span not in by_person]:
            yield referent._replace(anaphors=anaphors)


def warn_of_absent(referents: Sequence[ReferentLabel]) -> None:
    """Report the answers whose threads are not in the input, in one warning."""
    if referents:
        first = referents[0]
        fault = InputError(first.source, first.line, f"thread {first.thread} is not in the input")
        log.warning("%s. Answers on absent threads are not applied: %s", fault, f"{len(referents):,}")


class StandoffLabels:
    """Holds the labels read so far, until their threads are read."""

    def __init__(self) -> None:
        self._by_thread: dict[str, list[ReferentLabel]] = defaultdict(list)
        self.given = False

    def add(self, referent: ReferentLabel) -> None:
        self._by_thread[referent.thread].append(referent)
        self.given = True

    def mark(self, document: Document) -> bool:
        """Give a thread its labels as marks, and say whether it has any."""
        referents = list(fitting(self._by_thread.pop(document.id, []), document))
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

    def unmatched(self) -> list[ReferentLabel]:
        """Return the labels whose threads were not in the input."""
        return [referent for referents in self._by_thread.values() for referent in referents]
