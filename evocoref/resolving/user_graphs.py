"""Give parsed sentences the semantic graphs of `--graphs`: from aligned files, or from a plugin's parser."""

import logging
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Protocol

from evocoref import registry
from evocoref.document import Document, Graph, Sentence
from evocoref.errors import InputError
from evocoref.formats import read_documents


class GraphSource(NamedTuple):
    """One value of `--graphs`: a path to aligned graphs, or PARSER:FOLDER."""

    path: Path
    parser: str = ""

    @classmethod
    def of(cls, value: str | Path) -> "GraphSource":
        found = re.fullmatch(r"([a-z][\w-]+):(.*)", str(value), re.DOTALL)
        if not found or os.path.exists(value):
            return cls(Path(value))
        return cls(Path(os.path.expanduser(found[2])), found[1])  # a shell leaves "~" alone after a colon

    def absolute(self) -> str:
        """Return a value that means the same from any working folder."""
        path = self.path if str(self.path) == "-" else self.path.absolute()
        return f"{self.parser}:{path}" if self.parser else str(path)


def graph_paths(values: Iterable[str | Path]) -> list[Path]:
    """Return the files and folders that some values of `--graphs` name."""
    return [GraphSource.of(value).path for value in values]


class GraphParser(Protocol):
    """The entry-point group `evocoref.graph_parsers` names classes that make one from a model's folder."""

    lang: str

    def parse(self, sentences: Sequence[tuple[str, Sentence]]) -> list[Graph | None]:
        """Return a graph aligned to the words of each (text, parsed sentence), or None where it fails."""


class UserGraphs:
    """The graphs of `--graphs`. Files come first, and a parser gets the sentences that they lack.

    A sentence finds its graph in a file by its text, whatever the case and spacing.
    """

    def __init__(self, values: Sequence[str | Path]) -> None:
        sources = list(map(GraphSource.of, values))
        self.parsers = [_open_parser(source) for source in sources if source.parser]
        paths = [source.path for source in sources if not source.parser]
        self._by_text = _read_aligned(paths) if paths else {}

    def attach(self, documents: Sequence[Document], lang: str) -> None:
        """Give each parsed sentence its graph, if there is one. `lang` is the documents' language."""
        for document in documents:
            for number, sentence in enumerate(document.sentences):
                if source := self._by_text.get("".join(_letters(sentence))):
                    document.sentences[number] = replace(sentence, graph=_realigned(source, sentence))
        for parser in (parser for parser in self.parsers if parser.lang == lang):
            pending = [
                (document, number, sentence)
                for document in documents
                for number, sentence in enumerate(document.sentences)
                if sentence.words and not sentence.graph
            ]
            graphs = parser.parse([(_text(document, s), s) for document, _, s in pending])
            for (document, number, sentence), graph in zip(pending, graphs, strict=True):
                document.sentences[number] = replace(sentence, graph=graph)


@dataclass
class GraphCounts:
    """How many sentences got a graph from `--graphs`, and how many did not."""

    given: int = 0
    missing: int = 0

    def add(self, documents: Iterable[Document]) -> None:
        found = [bool(sentence.graph) for document in documents for sentence in document.sentences]
        self.given += sum(found)
        self.missing += len(found) - sum(found)

    def report(self) -> None:
        message = f"Sentences with a graph from --graphs: {self.given:,} of {self.given + self.missing:,}."
        if self.missing:
            message += f" Fell back to the UD-derived graph: {self.missing:,}."
        logging.getLogger("evocoref").log(logging.WARNING if self.missing else logging.INFO, "%s", message)


def _open_parser(source: GraphSource) -> GraphParser:
    if source.parser not in (names := registry.installed(registry.GRAPH_PARSERS)):
        cause = f"there is no such file, and no graph parser {source.parser!r}"
        raise InputError(f"{source.parser}:{source.path}", None, f"{cause}. Installed: {', '.join(names)}")
    return registry.plugin(registry.GRAPH_PARSERS, source.parser)(source.path)


def _read_aligned(paths: Sequence[Path]) -> dict[str, Sentence]:
    """Read the sentences that have an aligned graph, keyed by their letters and digits."""
    sentences = (sentence for document in read_documents(paths) for sentence in document.sentences)
    aligned = (s for s in sentences if s.graph and any(node.words for node in s.graph.nodes))
    if not (by_text := {"".join(_letters(sentence)): sentence for sentence in aligned}):
        cause = "no graph here is aligned to words. --graphs needs AMR with ::tok and ~e.N marks, or UMR"
        raise InputError(", ".join(map(str, paths)), None, cause)
    return by_text


def _text(document: Document, sentence: Sentence) -> str:
    return document.posts[sentence.post].text[sentence.words[0].start : sentence.words[-1].end]


def _letters(sentence: Sentence) -> list[str]:
    """Return each word's letters and digits. Those of a multiword token all go to its first word."""
    forms = [word.form for word in sentence.words]
    for token in sentence.tokens:
        forms[token.first : token.last + 1] = [token.form] + [""] * (token.last - token.first)
    return ["".join(filter(str.isalnum, form.casefold())) for form in forms]


def _realigned(source: Sentence, target: Sentence) -> Graph:
    """Return the graph of `source`, aligned to the words of `target`, which may be split differently."""
    assert source.graph
    starts = [0, *accumulate(map(len, _letters(source)))]
    ends = list(accumulate(map(len, _letters(target))))
    moved = [min(bisect_right(ends, start), len(ends) - 1) for start in starts]
    nodes = [node._replace(words=tuple(moved[word] for word in node.words)) for node in source.graph.nodes]
    return Graph(nodes, source.graph.edges)
