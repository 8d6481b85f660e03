"""Counting a labelled corpus and finding its labelling errors, without parsing it."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from evocoref.document import Document
from evocoref.scoring.alignment import identity

FAULTS = {
    "no labels": "it teaches that nothing in the document corefers",
    "stray number": "a {n} that follows no bracket is read as text",
    "span in two chains": "one mention can refer to only one thing",
    "duplicate mention": "the same words are marked twice in one chain",
    "crossing mentions": "they overlap, and neither is inside the other",
    "singleton": "a chain of one mention is harmless, unless its number is mistyped",
}


@dataclass(frozen=True, slots=True)
class Fault:
    kind: str
    source: str
    document: str
    post: str
    text: str


@dataclass(slots=True)
class Statistics:
    documents: int = 0
    posts: int = 0
    words: int = 0  # in text that is not parsed, the runs between spaces
    chains: int = 0
    mentions: int = 0
    dropped_subjects: int = 0
    links: int = 0
    longest_chain: int = 0
    languages: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class _Label(NamedTuple):
    """A mark or a mention."""

    post: int
    start: int
    end: int
    chain: Hashable
    identity: Hashable
    is_zero: bool
    text: str


def statistics(documents: Iterable[Document]) -> Statistics:
    """Count documents whose labels are chains, or marks that are not anchored yet."""
    total = Statistics()
    for document in documents:
        labels = list(_labels(document))
        sizes = Counter(label.chain for label in labels)
        words = sum(len(sentence.words) for sentence in document.sentences)
        total.documents += 1
        total.posts += len(document.posts)
        total.words += words or sum(len(post.text.split()) for post in document.posts)
        total.chains += len(sizes)
        total.mentions += len(labels)
        total.dropped_subjects += sum(label.is_zero for label in labels)
        total.links += len(labels) - len(sizes)
        total.longest_chain = max([total.longest_chain, *sizes.values()])
        languages = {*total.languages, document.lang, *(post.lang for post in document.posts)}
        total.languages = sorted(filter(None, languages))
        total.faults += (
            Fault(kind, document.source, document.id, document.posts[post].id, text)
            for kind, post, text in _faults(document, labels, sizes)
        )
    return total


def _labels(document: Document) -> Iterator[_Label]:
    for post, start, end, name in document.marks:
        text = document.posts[post].text
        shown = text[start:end] or f"[]{text[start : start + 20]}"
        yield _Label(post, start, end, name, (post, start, end), start == end, shown)
    for number, chain in enumerate(document.chains):
        for mention in chain.mentions:
            sentence = document.sentences[mention.sentence]
            start, end = (0, 0) if mention.variable else document.span(mention)
            if mention.words and mention.words[-1] - mention.words[0] >= len(mention.words):
                end = start  # another mention may rightly cross a discontinuous one
            shown = document.text(mention) or f"[]{sentence.words[mention.head].form}"
            yield _Label(
                sentence.post, start, end, number, identity(mention, "exact"), bool(mention.zero), shown
            )


def _faults(
    document: Document, labels: list[_Label], sizes: Counter[Hashable]
) -> Iterator[tuple[str, int, str]]:
    """Each fault's kind, post and text."""
    if not labels and document.posts:
        yield "no labels", 0, document.posts[0].text[:40]
    if not document.sentences:
        for index, post in enumerate(document.posts):
            for found in re.finditer(r"\{\d+\}", post.text):
                yield "stray number", index, post.text[max(found.start() - 20, 0) : found.end()]
    chains_at: dict[Hashable, set[Hashable]] = defaultdict(set)
    around: list[_Label] = []
    for label in sorted(labels, key=lambda label: (label.post, label.start, -label.end)):
        if chains := chains_at[label.identity]:
            yield (
                "duplicate mention" if label.chain in chains else "span in two chains",
                label.post,
                label.text,
            )
        chains.add(label.chain)
        while around and (around[-1].post, around[-1].end) <= (label.post, label.start):
            around.pop()
        if around and label.end > around[-1].end:
            yield "crossing mentions", label.post, f"{around[-1].text} / {label.text}"
        around.append(label)
        if sizes[label.chain] == 1:
            yield "singleton", label.post, label.text
