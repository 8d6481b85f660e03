"""Uniform Meaning Representation: one document a file, with `:same-entity` and `:same-event` as chains."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evocoref.document import Chain, Document, Graph, Mention
from evocoref.errors import InputError
from evocoref_amr.chains import components
from evocoref_amr.formats.assembly import GraphSentence, assemble, stem
from evocoref_amr.formats.notation import open_brackets, parse_graph

log = logging.getLogger("evocoref")

_HEADING = re.compile(r"#\s*(sentence level graph|alignments?|document level annotation)\b", re.IGNORECASE)
_OPENING = re.compile(r"#{10}|#\s*(meta-info|::\s*snt)")
_LINK = re.compile(r"(?:\(\s*([^\s()]+)\s+)?:same-(?:entity|event)(?:\s+([^\s()]+)\s*\))?")
_ALIGNMENT = re.compile(r"([^\s:]+)\s*:\s*((?:-?\d{1,9}--?\d{1,9}[,\s]*)*|undefined)")


@dataclass
class _Section:
    line: int = 0  # of its first line, which follows the heading
    lines: list[str] = field(default_factory=list)


@dataclass
class _SentenceBlock:
    """The lines about one sentence."""

    header: _Section
    graph: _Section = field(default_factory=_Section)
    alignment: _Section = field(default_factory=_Section)
    relations: _Section = field(default_factory=_Section)


def read_umr(path: Path, lines: Iterable[str]) -> Iterator[Document]:
    source = str(path)
    blocks = list(_blocks(source, lines))
    document = assemble(stem(path), source, [_sentence(source, block) for block in blocks])
    document.chains = _chains(document, blocks)
    yield document


def _blocks(source: str, lines: Iterable[str]) -> Iterator[_SentenceBlock]:
    block = _SentenceBlock(_Section(1))
    section = block.header
    for number, line in enumerate(lines, 1):
        heading = _HEADING.match(line)
        name = heading[1][0].lower() if heading else ""
        if section is not block.header and (name == "s" or _OPENING.match(line)):
            yield block
            block = _SentenceBlock(_Section(number))
            section = block.header
        if name:
            section = {"s": block.graph, "a": block.alignment, "d": block.relations}[name]
            if section.line or (name != "s" and not block.graph.line):
                raise InputError(source, number, "expected '# sentence level graph:' before this heading")
            section.line = number + 1
        else:
            section.lines.append(line.rstrip("\r\n"))
    if block.graph.line:
        yield block
    elif any(line.strip("# \t") for line in block.header.lines):
        raise InputError(source, block.header.line, "no '# sentence level graph:' follows: is it cut short?")


def _sentence(source: str, block: _SentenceBlock) -> GraphSentence:
    header = "\n".join(block.header.lines)
    found = re.search(r"^Words:(.*)", header, re.MULTILINE) or re.search(r"::[ \t]*snt\d*(.*)", header)
    words = found[1].split() if found else []
    if any(line.strip() and not line.startswith("#") for line in block.graph.lines):
        graph = _graph(source, block.graph)
        _align(source, block.alignment, graph, len(words))
    else:
        log.warning("%s, line %d: the sentence has no graph, so no mentions", source, block.graph.line - 1)
        graph = Graph([], [])
    name = re.search(r"sent_id\s*=\s*(\S+)", header)
    speaker = re.search(r"speaker\s*=\s*(\S+)", header)
    return GraphSentence(name[1] if name else "", " ".join(words), graph, speaker[1] if speaker else None)


def _graph(source: str, section: _Section) -> Graph:
    try:
        return parse_graph(section.lines, source, section.line)
    except InputError:
        last = max(index for index, line in enumerate(section.lines) if line.strip())
        if re.fullmatch(r"\s*\w\s*", section.lines[last]):  # a stray character, as in the UMR release
            graph = parse_graph(section.lines[:last], source, section.line)
            log.warning(
                "%s, line %d: a stray character after the graph is ignored", source, section.line + last
            )
            return graph
        place = _unclosed_line(section.lines)
        if place is None:
            raise
    mended = [f"{line})" if index == place else line for index, line in enumerate(section.lines)]
    graph = parse_graph(mended, source, section.line)
    log.warning("%s, line %d: a ')' is missing; read as the indentation shows", source, section.line + place)
    return graph


def _unclosed_line(lines: list[str]) -> int | None:
    """The line that lacks the graph's one missing ")", if the next is indented as a role of an outer node.

    The UMR release has such a graph. A graph that is cut short has no such line, and stays an error.
    """
    if sum(map(open_brackets, lines)) != 1:
        return None
    indents: dict[int, int] = {}  # of the roles of the open node at each depth
    depth = 0
    for index, line in enumerate(lines):
        if line.lstrip().startswith(":"):
            indent = len(line) - len(line.lstrip())
            if indents.get(depth - 1) == indent < indents.get(depth, indent + 1):
                return index - 1
            indents.setdefault(depth, indent)
        depth += open_brackets(line)
        indents = {level: indent for level, indent in indents.items() if level <= depth}
    return None


def _align(source: str, section: _Section, graph: Graph, word_count: int) -> None:
    """Align nodes with words. A faulty line is only a warning, since the UMR release has some."""
    places = {node.variable: place for place, node in enumerate(graph.nodes)}
    for number, line in enumerate(section.lines, section.line):
        if not line.strip() or line.startswith("#"):
            continue
        found = _ALIGNMENT.fullmatch(line.strip())
        # Words count from 1. "0-0" and "-1--1" mean that the node has none.
        numbers = re.findall(r"(-?\d+)-(-?\d+)", found[2]) if found else []
        spans = [(int(first), int(last)) for first, last in numbers if int(first) > 0]
        if not found:
            fault = "is malformed: expected a line such as 's1p: 2-3,5-5'"
        elif not spans:
            continue
        elif found[1] not in places:
            fault = f"names {found[1]}, which this graph lacks"
        elif any(last > word_count for _, last in spans):
            fault = f"runs past the sentence's {word_count} words"
        else:
            words = sorted({word for first, last in spans for word in range(first - 1, last)})
            graph.nodes[places[found[1]]] = graph.nodes[places[found[1]]]._replace(words=tuple(words))
            continue
        log.warning("%s, line %d: an alignment is ignored, since it %s", source, number, fault)


def _chains(document: Document, blocks: list[_SentenceBlock]) -> list[Chain]:
    mentions: dict[str, list[Mention]] = {}
    for index, sentence in enumerate(document.sentences):
        for place, node in enumerate(sentence.graph.nodes if sentence.graph else []):
            mentions.setdefault(node.variable, []).append(Mention(index, place, variable=node.variable))
    links = []
    for block in blocks:
        text = "\n".join("" if line.lstrip().startswith("#") else line for line in block.relations.lines)
        for found in _LINK.finditer(text):
            if cause := _link_fault(found[1], found[2], mentions):
                raise InputError(
                    document.source, block.relations.line + text.count("\n", 0, found.end()), cause
                )
            links.append((mentions[found[1]][0], mentions[found[2]][0]))
    return [Chain(members) for members in components(links)]


def _link_fault(first: str | None, second: str | None, mentions: dict[str, list[Mention]]) -> str:
    if not first or not second:
        return "malformed link: expected one such as (s1p :same-entity s2p)"
    for variable in (first, second):
        if variable not in mentions:
            return f"the link names the variable {variable}, which no graph defines: correct or remove it"
        if len(mentions[variable]) > 1:
            return f"the link names the variable {variable}, which several graphs define: rename all but one"
    return ""
