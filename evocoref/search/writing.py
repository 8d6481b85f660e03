"""Write hits as text, JSON Lines or CSV."""

import csv
from collections import Counter
from collections.abc import Iterable
from typing import IO

from evocoref.errors import EvocorefError
from evocoref.formats.writers.cells import cell
from evocoref.formats.writers.records import json_line
from evocoref.runtime.terminal import printable
from evocoref.search.hits import COLUMNS, Hit


def write_hits(hits: Iterable[Hit], to: str, file: IO[str]) -> Counter[str]:
    """Write text, JSON Lines or CSV, a hit at a time, and count the hits by their match."""
    if to not in ("text", "json", "csv"):
        raise EvocorefError(f"there is no search format {to!r}: choose text, json or csv, or for a page html")
    table = csv.writer(file, lineterminator="\n")
    if to == "csv":
        table.writerow(COLUMNS)
    matches: Counter[str] = Counter()
    for hit in hits:
        matches[hit.match] += 1
        if to == "json":
            file.write(json_line(hit.to_json()))
        elif to == "csv":
            table.writerow(cell(getattr(hit, column)) for column in COLUMNS)
        else:
            author = f" {hit.author}:" if hit.author else ""
            text = hit.text.strip().replace("\n", "\n  ")
            file.write(printable(f"[{hit.id}]{author} {text}\n    -> {hit.reason}\n"))
    return matches
