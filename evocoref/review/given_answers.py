"""The answers on a thread, in words, for the review's list of them."""

from typing import NamedTuple

from evocoref.document import Document
from evocoref.formats.corpora.standoff import Span, texts_of
from evocoref.resolving.corrections import Corrections
from evocoref.review.labels import labels_on

CONTEXT = 40  # characters on each side of the word


class GivenAnswer(NamedTuple):
    thread: int  # its number in the review
    anaphor: Span
    before: str
    word: str
    after: str
    name: str  # empty for "nothing named"
    llm: str  # the language model that gave it, if no person did


def answers_on(number: int, thread: Document, corrections: Corrections) -> list[GivenAnswer]:
    """Return the answers that apply to a thread, latest first."""
    texts, found = texts_of(thread), []
    for label in reversed(labels_on(thread, corrections)):
        name = next((texts[post][start:end] for post, start, end in label.names), "")
        for post, start, end in label.anaphors:
            text = texts[post]
            before = "…" * (start > CONTEXT) + text[max(start - CONTEXT, 0) : start]
            after = text[end : end + CONTEXT] + "…" * (end + CONTEXT < len(text))
            word = text[start:end] or "∅"
            found.append(GivenAnswer(number, (post, start, end), before, word, after, name, label.llm))
    return found
