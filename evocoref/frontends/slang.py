"""Slang lexicons: a line holds a slang word, a tab and its standard form."""

import unicodedata
from pathlib import Path

from evocoref.errors import InputError
from evocoref.files import read_lines


def read_slang(*paths: Path | None) -> dict[str, str]:
    """Later files win, and a word mapped to itself is left alone."""
    lexicon = {}
    for path in filter(None, paths):
        for number, line in enumerate(read_lines(Path(path)), 1):
            if not line.strip() or line.startswith("#"):
                continue
            cells = [
                " ".join(cell.split()) for cell in unicodedata.normalize("NFC", line).strip().split("\t")
            ]
            if len(cells) != 2 or not cells[0].isalnum():
                raise InputError(
                    path, number, "expected one word of letters or digits, a tab and its standard form"
                )
            lexicon[cells[0].lower()] = cells[1]
    return {slang: standard for slang, standard in lexicon.items() if slang != standard}
