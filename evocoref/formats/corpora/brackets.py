"""Reading and writing bracket labels: `[la [ministra]{2} de salud]{1}`, `[]{1}dijo`, `mejorar[lo]{3}`."""

import heapq
import re
from itertools import accumulate
from typing import NamedTuple

from evocoref.document import Document, Mark, Mention, Post, Sentence
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.corpora.entities import MAX_NESTING

_SYNTAX = re.compile(r"\\(?P<escaped>[][{}\\])|\[|\]\{ *(?P<chain>[\w-]+) *\}|\]\{?")


def read_marks(document: Document) -> None:
    """Move the marks out of each post's text into `document.marks`. Brackets with no `{n}` stay text."""
    if document.sentences:  # its words already point into the text
        return
    stripped = [_strip(document, index) for index in range(len(document.posts))]
    for post, (text, marks) in zip(document.posts, stripped, strict=True):
        post.text = text
        document.marks += marks


def _strip(document: Document, index: int) -> tuple[str, list[Mark]]:
    post = document.posts[index]
    pieces: list[str] = []
    opened: list[tuple[int, int]] = []  # each open bracket's piece, and its place in the text
    spans: list[tuple[int, int, str]] = []  # indices of pieces: offsets wait until we know which "[" are text
    done = 0
    for found in _SYNTAX.finditer(post.text):
        pieces.append(post.text[done : found.start()])
        done = found.end()
        if found[0] == "[":
            opened.append((len(pieces), found.start()))
            if len(opened) > MAX_NESTING:
                cause = rf"brackets nest past the limit of {MAX_NESTING}. For a plain bracket, write \["
                raise _fault(document, post, found.start(), cause)
        elif found[0] == "]{":
            cause = r"a chain's number goes between braces, as in [Marta]{1}. For plain text, write ]\{"
            raise _fault(document, post, found.start(), cause)
        elif found[0] == "]":
            del opened[-1:]
        elif found["chain"]:
            if not opened:
                cause = rf"{found[0]} closes a mark that no [ opens. For a plain bracket, write \]"
                raise _fault(document, post, found.start(), cause)
            first, _ = opened.pop()
            pieces[first] = ""
            spans.append((first, len(pieces), found["chain"]))
            continue
        pieces.append(found["escaped"] or found[0])
    if opened:
        cause = r"this [ is never closed. End the mark with ]{n} or, for a plain bracket, write \["
        raise _fault(document, post, opened[-1][1], cause)
    pieces.append(post.text[done:])
    offsets = [0, *accumulate(map(len, pieces))]
    marks = [Mark(index, offsets[first], offsets[last], chain) for first, last, chain in sorted(spans)]
    return "".join(pieces), marks


def _fault(document: Document, post: Post, offset: int, cause: str) -> InputError:
    excerpt = post.text[offset : offset + 30]
    place = f"post {post.id}, character {offset + 1} ({excerpt!r})"
    return InputError(document.source or document.id, None, f"{place}: {cause}")


class _BracketSpan(NamedTuple):
    """A mention to mark. Spans sort by their start, and the outer one first."""

    start: int
    negated_end: int
    chain: int
    head: tuple[int, int]


def bracketed_posts(document: Document) -> list[str]:
    """Return each post's text with the document's chains marked, numbered from 1."""
    spans: list[list[_BracketSpan]] = [[] for _ in document.posts]
    for number, chain in enumerate(document.chains, 1):
        for mention in chain.mentions:
            if mention.variable:
                raise EvocorefError(f"brackets cannot mark the graph nodes of {document.id}: use --to json")
            sentence = document.sentences[mention.sentence]
            start, end = head = document.span(mention)
            if mention.words:
                anchor = mention.head if mention.head in mention.words else mention.words[0]
                first, last = _unbroken_part(sentence, mention, anchor)
                start, end = sentence.words[first].start, sentence.words[last].end
                head = sentence.words[anchor].start, sentence.words[anchor].end
            spans[sentence.post].append(_BracketSpan(start, -end, number, head))
    return [_bracketed(post.text, marks) for post, marks in zip(document.posts, spans, strict=True)]


def _unbroken_part(sentence: Sentence, mention: Mention, head: int) -> tuple[int, int]:
    """Find the unbroken words around the head, without the end of a contraction: `del [puente]`."""
    inside = set(mention.words)
    first = last = head
    while first - 1 in inside:
        first -= 1
    while last + 1 in inside:
        last += 1
    for token in sentence.tokens:
        if token.first < first <= token.last < head:
            first = token.last + 1
    return first, last


def _bracketed(text: str, spans: list[_BracketSpan]) -> str:
    pieces: list[str] = []
    opened: list[tuple[int, int]] = []  # (end, chain)
    done = 0

    def advance(offset: int) -> None:
        nonlocal done
        while opened and opened[-1][0] <= offset:
            end, chain = opened.pop()
            pieces.extend((_escaped(text[done:end]), f"]{{{chain}}}"))
            done = end
        pieces.append(_escaped(text[done:offset]))
        done = offset

    heapq.heapify(spans)
    while spans:
        span = heapq.heappop(spans)
        advance(span.start)
        end = -span.negated_end
        if opened and end > opened[-1][0]:  # brackets cannot cross: keep the side that has the head
            if span.head[0] >= opened[-1][0]:
                heapq.heappush(spans, span._replace(start=span.head[0]))
                continue
            end = opened[-1][0]
        pieces.append("[")
        opened.append((end, span.chain))
    advance(len(text))
    return "".join(pieces)


def _escaped(text: str) -> str:
    return re.sub(r"[][]|\\(?=[][{}\\]|\Z)", r"\\\g<0>", text)
