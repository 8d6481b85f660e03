"""The mention graph as GraphML: a vertex for each mention, an edge for each link and runner-up."""

import errno
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Any

import igraph

from evocoref.formats.writers.records import mention_record, shown
from evocoref.resolution import Option, Resolution
from evocoref.runtime.temporary import room_in_tmpdir, temporary_file
from evocoref.runtime.terminal import printable

BATCH = 2000  # vertices held before they are written
# Each attribute with the value that stands for "none", which also fixes its GraphML type.
VERTEX = {
    "label": "",
    "document": "",
    "post": "",
    "author": "",
    "kind": "",
    "sentence": -1,
    "start": -1,
    "end": -1,
    "chain": -1,
    "chain_label": "",
}
EDGE = {"chosen": False, "score": 0.0, "votes": ""}
_VERTEX_ID = re.compile(r'(<node id|<edge source|" target)="n(\d+)(?=")')
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")

Row = dict[str, Any]


def write_graphml(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    """Write one graph for all the documents. igraph writes each batch, so memory stays flat."""
    specimen = _graphml([VERTEX], [EDGE | {"ends": (0, 0)}])
    file.write(specimen[: specimen.index("<node ")])
    vertices: list[Row] = []
    edges: list[Row] = []
    written = 0
    try:
        for resolution in resolutions:
            _add(resolution, vertices, edges)
            if len(vertices) >= BATCH:
                file.write(_elements(vertices, edges, written))
                written += len(vertices)
                vertices, edges = [], []
    finally:
        try:
            file.write(_elements(vertices, edges, written))
        finally:
            file.write(specimen[specimen.index("</graph>") :])


def _add(resolution: Resolution, vertices: list[Row], edges: list[Row]) -> None:
    document = resolution.document
    chains = {mention: number for number, chain in enumerate(document.chains) for mention in chain.mentions}
    vertex = {mention: i for i, mention in enumerate(resolution.mentions or chains, len(vertices))}
    for mention in vertex:
        row = mention_record(document, mention) | {"label": shown(document, mention), "document": document.id}
        row |= {"sentence": mention.sentence, "author": document.post_of(mention).author or ""}
        if mention in chains:
            row |= {"chain": chains[mention], "chain_label": document.chains[chains[mention]].label}
        vertices.append(row)
    for mention, link in resolution.links.items():
        decision = resolution.decide(mention) if resolution.decide else None
        options = [decision.chosen, *decision.runners_up] if decision else [Option(*link, [])]
        edges += [
            {
                "ends": (vertex[mention], vertex[option.antecedent]),
                "chosen": rank == 0,
                "score": option.score,
                "votes": json.dumps(dict(option.votes), ensure_ascii=False),
            }
            for rank, option in enumerate(options)
            if option.antecedent
        ]


def _elements(vertices: list[Row], edges: list[Row], first_id: int) -> str:
    """A batch's nodes and edges, numbered on from those already written."""
    if not vertices:
        return ""
    text = _graphml(vertices, edges)
    body = text[text.index("<node ") : text.index("</graph>")]
    return _VERTEX_ID.sub(lambda found: f'{found[1]}="n{int(found[2]) + first_id}', body)


def _graphml(vertices: list[Row], edges: list[Row]) -> str:
    graph = igraph.Graph(
        len(vertices),
        [edge["ends"] for edge in edges],
        directed=True,
        vertex_attrs={key: [_clean(row.get(key, none)) for row in vertices] for key, none in VERTEX.items()},
        edge_attrs={key: [_clean(row[key]) for row in edges] for key in EDGE},
    )
    with temporary_file() as scratch, room_in_tmpdir():  # igraph writes only to real files
        with suppress(igraph.InternalError):  # it gives no cause, and none at all for its last buffer
            graph.write_graphml(scratch)
        scratch.seek(0)
        if not (content := scratch.read()).rstrip().endswith(b"</graphml>"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return content.decode()


def _clean(value: Any) -> Any:
    return _NOT_XML.sub("\ufffd", printable(value)) if isinstance(value, str) else value
