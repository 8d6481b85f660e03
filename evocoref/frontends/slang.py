"""Slang lexicons: a line holds a slang word, a tab and its standard form. Further columns are notes."""

import csv
import unicodedata
from pathlib import Path

from evocoref.errors import InputError
from evocoref.runtime.files import read_lines

_EXPECTED = "expected one word of letters or digits, a tab and its standard form"


def read_slang(*paths: Path | None) -> dict[str, str]:
    """Merge slang files into one mapping. Later files win, and a word mapped to itself is left out."""
    lexicon = {}
    for path in filter(None, paths):
        for number, line in enumerate(read_lines(Path(path)), 1):
            try:
                [row] = csv.reader([unicodedata.normalize("NFC", line).strip()], delimiter="\t")
            except csv.Error as error:
                raise InputError(path, number, f"{_EXPECTED} ({error})") from error
            cells = [" ".join(cell.split()) for cell in row if cell.strip()]
            if not cells or cells[0].startswith("#"):
                continue
            if len(cells) < 2 or not cells[0].isalnum():
                raise InputError(path, number, _EXPECTED)
            lexicon[cells[0].lower()] = cells[1]
    return {slang: standard for slang, standard in lexicon.items() if slang != standard}
