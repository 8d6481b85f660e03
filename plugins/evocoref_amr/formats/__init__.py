"""The graph formats, for the entry-point group `evocoref.formats`."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from evocoref.document import Document
from evocoref_amr.formats import amr, msamr, umr


class GraphFormat(NamedTuple):
    recognises: Callable[[str], bool]
    read: Callable[[Path, Iterable[str]], Iterator[Document]]


def _is_umr(head: str) -> bool:
    # Only the start of the file is given, and after a long first sentence it may hold no graph.
    return bool(re.search(r"^#[ \t]*(sentence level graph|meta-info\b|:: snt\d)", head, re.MULTILINE))


UMR = GraphFormat(_is_umr, umr.read_umr)
PENMAN = GraphFormat(lambda head: amr.is_penman(head) and not _is_umr(head), amr.read_penman)
MSAMR = GraphFormat(msamr.is_msamr, msamr.read_msamr)
