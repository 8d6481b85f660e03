"""Building a document from sentences with graphs, whatever their format."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from evocoref.document import Document, Graph, Post, Sentence, Word

LANG = "amr"  # the language of a graph document, whatever the language of its text


class GraphSentence(NamedTuple):
    """A sentence as a file gives it."""

    id: str
    text: str  # split at spaces, it gives the words that alignments count
    graph: Graph
    speaker: str | None = None
    post: str = ""


def stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def assemble(name: str, source: str, sentences: Iterable[GraphSentence]) -> Document:
    """A document with a post for each turn of a speaker, and a line of the post for each sentence."""
    document = Document(name, [], lang=LANG, source=source)
    taken: set[str] = set()
    for (speaker, post), group in groupby(sentences, lambda sentence: (sentence.speaker, sentence.post)):
        turn = list(group)
        post = post or str(len(document.posts) + 1)
        while post in taken:  # a quotation interrupts a post, which then goes on
            post = f"{post}.{len(document.posts) + 1}"
        taken.add(post)
        _add_turn(document, post, speaker, turn)
    return document


def _add_turn(document: Document, post: str, speaker: str | None, turn: Sequence[GraphSentence]) -> None:
    offset = 0
    for sentence in turn:
        words = [
            Word(found[0], offset + found.start(), offset + found.end())
            for found in re.finditer(r"\S+", sentence.text)
        ]
        name = sentence.id or f"{document.id}.{len(document.sentences) + 1}"
        document.sentences.append(Sentence(len(document.posts), words, name, graph=sentence.graph))
        offset += len(sentence.text) + 1
    parent = document.posts[-1].id if document.posts else None
    document.posts.append(Post(post, "\n".join(sentence.text for sentence in turn), parent, speaker))
