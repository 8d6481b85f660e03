"""Reading files of graphs for training."""

import logging
from collections.abc import Sequence
from pathlib import Path

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats import read_documents
from evocoref_amr.formats.assembly import LANG

log = logging.getLogger("evocoref")


def read_graphs(paths: Sequence[Path], labelled: bool = False) -> list[Document]:
    """Read the documents that have a node. With `labelled`, some must have chains."""
    documents = []
    for document in read_documents(paths):
        if document.lang != LANG:
            raise InputError(document.source, None, "this is text. Give PENMAN, UMR or MS-AMR files")
        if any(sentence.graph and sentence.graph.nodes for sentence in document.sentences):
            documents.append(document)
        else:
            log.warning("%s: %s has no graph, and is left out", document.source, document.id)
    where = ", ".join(map(str, paths))
    if not documents:
        raise InputError(where, None, "there are no graphs here")
    if not labelled:
        return documents
    if not any(document.chains for document in documents):
        cause = "there are no chains here. Give UMR with :same-entity links, or MS-AMR XML"
        raise InputError(where, None, f"{cause}; unlabelled graphs are for `evocoref amr pretrain`")
    # A folder of MS-AMR holds its graphs again as PENMAN, where the lack of chains means nothing.
    xml_files = {d.source for d in documents if d.source.removesuffix(".gz").endswith(".xml")}
    in_xml = {s.id for d in documents if d.source in xml_files for s in d.sentences}
    unlabelled = {d.source for d in documents if not d.chains and any(s.id in in_xml for s in d.sentences)}
    unlabelled -= xml_files
    for source in sorted(unlabelled):
        log.warning("%s is used only for the graphs that the XML names", source)
    return [document for document in documents if document.source not in unlabelled]
