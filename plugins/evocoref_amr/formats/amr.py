"""Files of sentence AMRs in PENMAN notation, as the AMR Bank and AMR parsers write them."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref_amr.formats.assembly import GraphSentence, assemble, stem
from evocoref_amr.formats.notation import open_brackets, parse_graph

_FIELD = re.compile(r"(?:^|\s)::(\S+)")
_SENTENCE = re.compile(r"\s*::(snt|tok)\s(.*)")  # the text runs to the end of the line, and may hold "::"


def is_penman(head: str) -> bool:
    for line in head.lstrip("\ufeff").splitlines():
        if re.match(r"#\s*::(id|snt|tok)\s", line):
            return True
        if line.strip() and not line.lstrip().startswith("#"):
            # "(and/or so)" opens a text; a graph goes on with a role, or ends.
            return bool(re.match(r"\s*\(\s*[^\s()/]+\s*/\s*[^\s()]+\s*(:|\)\s*$|$)", line))
    return False


class PenmanEntry(NamedTuple):
    """A graph that is not yet parsed, with the `::key value` fields of the comments above it."""

    source: str
    line: int
    fields: dict[str, str]
    lines: list[str]

    def parse(self) -> GraphSentence:
        graph = parse_graph(self.lines, self.source, self.line)
        text = self.fields.get("tok") or self.fields.get("snt", "")
        count = len(text.split())
        for place, node in enumerate(graph.nodes):
            if node.words and node.words[-1] >= count:
                if "tok" in self.fields:
                    cause = f"{node.variable} is aligned to word {node.words[-1]}, past the end of ::tok"
                    raise InputError(self.source, self.line, f"{cause}: words count from 0")
                # Without ::tok, the aligner's words are unknown.
                graph.nodes[place] = node._replace(words=tuple(w for w in node.words if w < count))
        return GraphSentence(self.fields.get("id", ""), text, graph, self.fields.get("speaker") or None)


def entries(source: str, lines: Iterable[str]) -> Iterator[PenmanEntry]:
    fields: dict[str, str] = {}
    graph: list[str] = []
    start = depth = 0
    for number, line in enumerate(lines, 1):
        text = line.strip()
        # A graph ends with its brackets. Its next line is looked at first, to catch one ")" too many.
        if graph and (re.match(r"#\s*::", text) or (depth <= 0 and not text.startswith((":", ")")))):
            yield PenmanEntry(source, start, fields, graph)
            fields, graph, depth = {}, [], 0
        if graph or (text and not text.startswith("#")):
            start = start if graph else number
            graph.append(line)
            depth += open_brackets(line)
        elif text:
            found = _fields(text[1:])
            if "id" in found and fields.keys() >= {"id", "snt"}:
                raise InputError(source, start, f"the sentence {fields['id']} has no graph: add or remove it")
            start = start if fields else number
            fields |= found
    if graph:
        yield PenmanEntry(source, start, fields, graph)
    elif fields.keys() & {"id", "snt", "tok"}:
        raise InputError(source, start, "the last sentence has no graph: is the file cut short?")


def _fields(comment: str) -> dict[str, str]:
    if found := _SENTENCE.match(comment):
        return {found[1]: found[2].strip()}
    parts = _FIELD.split(comment)
    return {key: value.strip() for key, value in zip(parts[1::2], parts[2::2], strict=True)}


def read_penman(path: Path, lines: Iterable[str]) -> Iterator[Document]:
    """A document for each run of graphs whose ids agree up to the last dot; without such ids, one a file."""
    sentences = (entry.parse() for entry in entries(str(path), lines))
    for name, group in groupby(sentences, lambda sentence: sentence.id.rpartition(".")[0]):
        yield assemble(name or stem(path), str(path), group)
