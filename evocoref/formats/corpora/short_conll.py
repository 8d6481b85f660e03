"""CoNLL with only two columns (word, chains) or four (word, speaker, entity type, chains)."""

import re
from collections.abc import Iterator, Sequence

from evocoref.errors import InputError
from evocoref.formats.corpora.conllu_rows import Row
from evocoref.formats.corpora.turns import split_mention_cause, unified_spellings

WIDTHS = (2, 4)
BLANKS = ("", "-", "_", "*")
_OPENS = re.compile(r"\(\d")
_CHAINS = re.compile(r"[-_]|(?=.*[()])[()|*\d]+")
_BRACKETS = re.compile(r"(?=.*[()])(?=.*\d)[()|\d]+")


def split_columns(line: str) -> list[str]:
    """Split a line. A trailing tab is dropped only after chains, since LitBank has an empty last column."""
    if "\t" not in line:
        return line.split()
    filled = line.rstrip().split("\t")
    complete = _BRACKETS.fullmatch(filled[-1]) or any(is_word_row(filled, width) for width in WIDTHS)
    return filled if complete else line.split("\t")


def is_word_row(columns: Sequence[str], width: int) -> bool:
    """Say whether a line is a word with its labels. This tells the word "#" from a comment."""
    return len(columns) == width and width in WIDTHS and _CHAINS.fullmatch(columns[-1].strip()) is not None


def share_of_word_rows(head: str) -> float:
    """Return the share of lines, comments aside, that have these columns, or 0 if none opens a mention."""
    lines = [line for line in head.rpartition("\n")[0].split("\n") if line.strip()]
    rows = [line.rstrip().split("\t") for line in lines if not line.startswith("#")]
    words = max(([row for row in rows if is_word_row(row, width)] for width in WIDTHS), key=len)
    return len(words) / len(rows) if any(_OPENS.search(row[-1]) for row in words) else 0


def has_numbered_words(rows: Sequence[Row]) -> bool:
    """Say whether four columns are of the other common kind: document, number, word, chains."""
    numbered = all(len(columns) == 4 and columns[1].isdecimal() for _, columns in rows)
    return numbered and len({columns[0] for _, columns in rows}) == 1 < len({row[1][1] for row in rows})


def check_rows(rows: Sequence[Row], width: int, source: str) -> None:
    """Raise if a row has another width, or if the first is a title that a spreadsheet has padded."""
    for line, columns in rows:
        if len(columns) != width:
            cause = f"this document has {width} columns, but this line has {len(columns)}"
            raise InputError(source, line, f"{cause}. Put one tab between columns, or # before a comment")
    line, columns = rows[0]
    if not "".join(columns[1:]).strip() and any(others[-1] in ("-", "_") for _, others in rows):
        cause = f"{columns[0][:40]!r} has no labels. Put # before a title, or - in a word's empty columns"
        raise InputError(source, line, cause)


def split_turns(sentences: Sequence[list[Row]], source: str) -> Iterator[list[Row]]:
    """Cut sentences of four columns where the speaker changes, since blank lines may have been lost."""
    speakers = iter(unified_spellings([columns[1] for rows in sentences for _, columns in rows]))
    for rows in sentences:
        turn: list[Row] = []
        current, depth = "", 0
        for line, (word, _, kind, chains) in rows:
            speaker = next(speakers)
            if turn and speaker not in (current, *BLANKS):
                if depth > 0:
                    raise InputError(source, line, split_mention_cause(current, speaker))
                yield turn
                turn = []
            current = current if turn else speaker
            turn.append((line, [word, current, kind, chains]))
            depth += chains.count("(") - chains.count(")")
        yield turn
