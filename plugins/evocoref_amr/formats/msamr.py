"""Multi-sentence AMR: XML that lists a document's sentences and chains, with the graphs in other files."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TextIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat

from evocoref.document import Chain, Document, Mention
from evocoref.errors import EvocorefError, InputError
from evocoref.resolution import Resolution
from evocoref.runtime.files import read_lines
from evocoref_amr.chains import components
from evocoref_amr.formats.amr import PenmanEntry, entries, is_penman
from evocoref_amr.formats.assembly import LANG, assemble, stem

MAX_DEPTH = 20  # the format needs six levels
_AMR_SUFFIXES = (".txt", ".amr", ".amrs", ".penman")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def is_msamr(head: str) -> bool:
    return head.lstrip("\ufeff \t\r\n").startswith("<") and bool(re.search(r"<amr\s|DOCTYPE msamr", head))


def read_msamr(path: Path, lines: Iterable[str]) -> Iterator[Document]:
    root, line_of = _parse(str(path), lines)
    if root.find(".//document") is None and root.tag != "document":
        raise InputError(path, line_of[root], "expected an MS-AMR <document>")
    for element in root.iter("document"):
        yield _DocumentReader(path, line_of).document(element)


def _parse(source: str, lines: Iterable[str]) -> tuple[Element, dict[Element, int]]:
    """The elements and their lines. Expat fetches no DTD, and entities are refused."""
    parser, builder = expat.ParserCreate(), ElementTree.TreeBuilder()
    line_of: dict[Element, int] = {}
    opened: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        opened.append(tag)
        if len(opened) > MAX_DEPTH:
            raise InputError(source, parser.CurrentLineNumber, f"the XML nests more than {MAX_DEPTH} deep")
        line_of[builder.start(tag, attributes)] = parser.CurrentLineNumber

    def refuse_entity(name: str, *_: object) -> None:
        raise InputError(source, parser.CurrentLineNumber, f"XML entities are not read: spell out &{name};")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(opened.pop())
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse("".join(lines), True)
    except expat.ExpatError as error:
        raise InputError(source, error.lineno, f"malformed XML: {expat.ErrorString(error.code)}") from None
    return builder.close(), line_of


class _DocumentReader:
    def __init__(self, path: Path, line_of: dict[Element, int]) -> None:
        self.path, self.line_of = path, line_of
        self.variables: dict[str, dict[str, tuple[int, int]]] = {}  # by sentence id: sentence and node

    def document(self, element: Element) -> Document:
        listed = list(element.iterfind("sentences/amr"))
        if all(amr.get("order", "").isdecimal() for amr in listed):
            listed.sort(key=lambda amr: float(amr.attrib["order"]))
        found = _find_amrs(self.path, {self.required(amr, "id") for amr in listed})
        sentences = []
        for index, amr in enumerate(listed):
            name = amr.attrib["id"]
            if name not in found:
                raise self.fault(
                    amr,
                    f"no AMR has the id {name}: put its PENMAN file beside this one, "
                    "or set EVOCOREF_AMRS to that file or to the LDC2020T02 folder",
                )
            speaker = None if amr.get("speaker", "") in ("", "unk") else amr.get("speaker")
            sentences.append(found[name].parse()._replace(speaker=speaker, post=amr.get("post", "")))
            nodes = sentences[-1].graph.nodes
            self.variables[name] = {node.variable: (index, place) for place, node in enumerate(nodes)}
        header = element.find("sentences")
        name = header.get("docid", "") if header is not None else ""
        document = assemble(name or stem(self.path), str(self.path), sentences)
        links = []
        for group in element.iterfind("relations/identity/identchain"):
            mentions = [self.mention(item) for item in group if item.tag in ("mention", "implicitrole")]
            links += [(mentions[0], mention) for mention in mentions[1:]]
        document.chains = [Chain(mentions) for mentions in components(links)]
        return document

    def mention(self, item: Element) -> Mention:
        implicit = item.tag == "implicitrole"
        name = self.required(item, "id")
        variable = self.required(item, "parentvariable" if implicit else "variable")
        if name not in self.variables:
            raise self.fault(item, f"the chain names the sentence {name}, which <sentences> does not list")
        if variable not in self.variables[name]:
            raise self.fault(item, f"the chain names the variable {variable}, which the AMR {name} lacks")
        role = self.required(item, "argument").lstrip(":") if implicit else ""
        return Mention(*self.variables[name][variable], variable=variable, role=role)

    def required(self, element: Element, attribute: str) -> str:
        if not element.get(attribute):
            raise self.fault(element, f"<{element.tag}> lacks its attribute '{attribute}'")
        return element.attrib[attribute]

    def fault(self, element: Element, cause: str) -> InputError:
        return InputError(self.path, self.line_of[element], cause)


def _find_amrs(xml: Path, wanted: set[str]) -> dict[str, PenmanEntry]:
    found: dict[str, PenmanEntry] = {}
    for path in _amr_files(xml):
        if path.is_file():
            index = _index(path.absolute(), path.stat().st_mtime_ns)
            found |= {name: index[name] for name in wanted - found.keys() if name in index}
        if len(found) == len(wanted):
            break
    return found


def _amr_files(xml: Path) -> Iterator[Path]:
    """Where the graphs may be: the user's choice, beside the XML, then in the release that holds it."""

    def text_files(paths: Iterable[Path]) -> list[Path]:
        return sorted(path for path in paths if path.name.removesuffix(".gz").endswith(_AMR_SUFFIXES))

    if setting := os.environ.get("EVOCOREF_AMRS"):
        chosen = Path(setting)
        yield from text_files((chosen / "data" / "amrs").rglob("*"))
        yield from text_files(chosen.rglob("*")) if chosen.is_dir() else [chosen]
    prefix = xml.name.partition(".")[0]
    yield from sorted(
        text_files(xml.parent.iterdir()), key=lambda path: path.name.partition(".")[0] != prefix
    )
    for folder in xml.absolute().parents:
        if folder.name == "multisentence":
            yield from text_files((folder.parent / "amrs").rglob("*"))


@lru_cache(maxsize=128)
def _index(path: Path, _modified: int) -> dict[str, PenmanEntry]:
    """A file's graphs by id. Every XML file of a release looks in the same few files."""
    try:
        if not is_penman("".join(islice(read_lines(path), 100))):
            return {}
    except InputError:
        return {}  # a neighbour that is not even text
    return {entry.fields.get("id", ""): entry for entry in entries(str(path), read_lines(path))}


def write_msamr(resolutions: Iterable[Resolution], file: TextIO) -> None:
    """Write the chains as MS-AMR. Several documents go inside one <documents>, which the reader takes too."""
    elements = (_element(resolution.document) for resolution in resolutions)
    first = list(islice(elements, 2))
    file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write("" if len(first) == 1 else "<documents>\n")
    for element in chain(first, elements):
        ElementTree.indent(element)
        file.write(_NOT_XML.sub("\ufffd", ElementTree.tostring(element, encoding="unicode")) + "\n")
    file.write("" if len(first) == 1 else "</documents>\n")


def _element(document: Document) -> Element:
    if document.lang != LANG:
        raise EvocorefError(f"--to msamr needs AMR or UMR input, and {document.id} is text: try --to penman")
    graphs = [sentence.graph for sentence in document.sentences if sentence.graph]
    root = Element("document")
    listed = SubElement(root, "sentences", docid=document.id)
    for order, sentence in enumerate(document.sentences, 1):
        post = document.posts[sentence.post]
        SubElement(
            listed, "amr", id=sentence.id, order=str(order), post=post.id, speaker=post.author or "unk"
        )
    relations = SubElement(root, "relations")
    identity = SubElement(relations, "identity")
    for number, members in enumerate(document.chains):
        group = SubElement(identity, "identchain", relationid=f"rel-{number}")
        for mention in members.mentions:
            name, node = document.sentences[mention.sentence].id, graphs[mention.sentence].nodes[mention.head]
            if mention.role:
                parent = {"parentconcept": node.concept, "parentvariable": node.variable}
                SubElement(group, "implicitrole", {"argument": mention.role, "id": name} | parent)
            else:
                SubElement(group, "mention", concept=node.concept, id=name, variable=node.variable)
    SubElement(relations, "singletons")
    SubElement(relations, "bridging")
    return root
