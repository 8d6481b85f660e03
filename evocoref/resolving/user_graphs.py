"""Attach a user's aligned semantic graphs to parsed sentences."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from evocoref.document import Document, Graph, Sentence
from evocoref.errors import InputError
from evocoref.formats import read_documents


class UserGraphs:
    """The graphs of some files. A sentence finds its graph by its text, whatever the case and spacing."""

    def __init__(self, paths: Sequence[Path]) -> None:
        sentences = (sentence for document in read_documents(paths) for sentence in document.sentences)
        aligned = (s for s in sentences if s.graph and any(node.words for node in s.graph.nodes))
        self._by_text = {"".join(_letters(sentence)): sentence for sentence in aligned}
        if not self._by_text:
            cause = "no graph here is aligned to words. --graphs needs AMR with ::tok and ~e.N marks, or UMR"
            raise InputError(", ".join(map(str, paths)), None, cause)

    def attach(self, documents: Iterable[Document]) -> int:
        """Give each parsed sentence its graph, if there is one, and return how many got one."""
        count = 0
        for document in documents:
            for number, sentence in enumerate(document.sentences):
                if source := self._by_text.get("".join(_letters(sentence))):
                    document.sentences[number] = replace(sentence, graph=_realigned(source, sentence))
                    count += 1
        return count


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
