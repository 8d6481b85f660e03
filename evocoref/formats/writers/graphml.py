"""Write the mention graph as GraphML: a node for each mention, an edge for each link and runner-up."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, SubElement, tostring

from evocoref.formats.writers.records import mention_record, shown
from evocoref.resolution import Option, Resolution
from evocoref.runtime.terminal import printable

# Each attribute with its default value, which also fixes its type.
_ATTRIBUTES: dict[str, dict[str, Any]] = {
    "node": {
        **dict.fromkeys(("label", "document", "post", "author", "kind", "chain_label"), ""),
        **dict.fromkeys(("sentence", "start", "end", "chain"), -1),
    },
    "edge": {"chosen": False, "score": 0.0, "votes": ""},
}
_TYPES = {str: "string", bool: "boolean", int: "double", float: "double"}
_KEY_PREFIXES = {"node": "v_", "edge": "e_"}
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def write_graphml(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    """Write one graph for all the documents, an element at a time, so that memory stays flat."""
    file.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    )
    for tag, attributes in _ATTRIBUTES.items():
        for name, default in attributes.items():
            key, kind = _KEY_PREFIXES[tag] + name, _TYPES[type(default)]
            file.write(f'<key id="{key}" for="{tag}" attr.name="{name}" attr.type="{kind}"/>\n')
    file.write('<graph id="G" edgedefault="directed">\n')
    nodes = 0
    try:
        for resolution in resolutions:
            file.writelines(_elements(resolution, nodes))
            nodes += len(resolution.mentions) or sum(len(chain.mentions) for chain in resolution.chains)
    finally:
        file.write("</graph>\n</graphml>\n")


def _elements(resolution: Resolution, first_id: int) -> Iterator[str]:
    document = resolution.document
    chains = {mention: number for number, chain in enumerate(document.chains) for mention in chain.mentions}
    ids = {mention: f"n{number}" for number, mention in enumerate(resolution.mentions or chains, first_id)}
    for mention in ids:
        row = mention_record(document, mention) | {"label": shown(document, mention), "document": document.id}
        row |= {"sentence": mention.sentence, "author": document.post_of(mention).author or ""}
        if mention in chains:
            row |= {"chain": chains[mention], "chain_label": document.chains[chains[mention]].label}
        yield _element("node", row, id=ids[mention])
    for mention, link in resolution.links.items():
        decision = resolution.decision(mention) if resolution.decisions else None
        options = [decision.chosen, *decision.runners_up] if decision else [Option(*link, [])]
        for rank, (antecedent, score, votes) in enumerate(options):
            if antecedent:
                row = {
                    "chosen": rank == 0,
                    "score": score,
                    "votes": json.dumps(dict(votes), ensure_ascii=False),
                }
                yield _element("edge", row, source=ids[mention], target=ids[antecedent])


def _element(tag: str, row: dict[str, Any], **ids: str) -> str:
    element = Element(tag, ids)
    for name, default in _ATTRIBUTES[tag].items():
        value = row.get(name, default)
        text = _NOT_XML.sub("\ufffd", printable(value)) if isinstance(value, str) else json.dumps(value)
        SubElement(element, "data", key=_KEY_PREFIXES[tag] + name).text = text
    return tostring(element, "unicode") + "\n"
