"""Finding the header of a CSV file or a sheet, and reading the posts in the rows below it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from evocoref.errors import InputError
from evocoref.formats.columns import find_columns, missing_column, read_row, with_index_as_id
from evocoref.formats.entries import BadRecord, Entry, Item, NoPostsError
from evocoref.formats.platforms import exporters
from evocoref.formats.tally import FormatFound, LeftOut

MAX_TITLE_LINES = 30
TOTALS = ("total", "totals", "totales", "sum", "suma", "grand total", "total general")
_SENTENCE = re.compile(r"\S+ \S+ .*[.!]")
_DATA = re.compile(rf"\d+|{_SENTENCE.pattern}")

NumberedRow = tuple[int, list[str] | str]  # a row's line, and its cells or what is wrong with it


class Header(NamedTuple):
    line: int  # counted from 1
    names: list[str]
    columns: dict[str, str]
    delimiter: str = ""  # in CSV
    spaced: bool = False  # a space follows each delimiter


def _stripped(cells: Iterable[str]) -> list[str]:
    return [cell.strip().removeprefix("\ufeff") for cell in cells]


def find_header(rows: Sequence[Sequence[str]], chosen: Mapping[str, str]) -> Header:
    """Find the first row that names a text column or, failing that, the row that names most other fields.

    Only a title may stand above it: narrower rows, or a block that ends in a blank row.
    """
    headers, widest = [Header(1, [], {})], 0
    for number, names in enumerate(map(_stripped, rows[:MAX_TITLE_LINES]), 1):
        filled = 0 if names[:1] and names[0].startswith("# ") else sum(map(bool, names))
        # Below other rows, a number or a sentence marks a row of data, whatever else it holds.
        if filled > widest and not (widest and any(map(_DATA.fullmatch, names))):
            # A name such as "text." is the end of a sentence, and not a column.
            columns = find_columns([name for name in names if not re.search("[.!?]$", name)], chosen)
            if "text" not in chosen and (selftext := [name for name in names if name.lower() == "selftext"]):
                columns.setdefault("text", selftext[0])
            headers.append(Header(number, names, with_index_as_id(columns, names)))
            if "text" in columns:
                return headers[-1]
        widest = max(widest, filled) if any(names) else 0
    return max(headers, key=lambda header: (len(header.columns), len(header.names)))


def read_rows(
    rows: Iterable[NumberedRow], header: Header, source: str, chosen: Mapping[str, str], format: str
) -> Iterator[Item]:
    """Yield the posts in the rows below a header."""
    for field in ("text", *chosen):
        if field not in header.columns:
            kind = NoPostsError if field == "text" and "parent" not in header.columns else InputError
            raise kind(source, header.line, missing_column(field, header.names, chosen))
    tool, correct = exporters.exporter_of(() if "text" in chosen else header.names, header.columns["text"])
    yield FormatFound(f"{tool} {format}".strip(), header.columns)
    places, number = _places(header.names), 0
    for line, cells in rows:
        if isinstance(cells, str):
            yield InputError(source, line, cells)
        elif _stripped(cells) == header.names:  # joined files repeat it
            yield LeftOut("repeated headers")
        elif "".join(cells).strip():
            number += 1
            row = {name: cells[place] for name, place in places.items() if place < len(cells)}
            if number < MAX_TITLE_LINES and header.columns.keys().isdisjoint(("id", "parent")):
                _check_not_data(row, header, source, number == 1)
            try:
                entry = read_row(row, header.columns, number)
                found = entry if "text" in chosen else exporters.corrected(entry, row, correct)
            except BadRecord as fault:
                yield InputError(source, line, str(fault))
                continue
            if isinstance(found, Entry):
                found.line = line
            is_total = not entry.post.text.strip() and cells[0].strip(" :").lower() in TOTALS
            yield LeftOut("rows of totals") if is_total else found


def _check_not_data(row: Mapping[str, str], header: Header, source: str, is_first: bool) -> None:
    """Raise if the header is really a row of data, as "user,message,Hello" is in a log without a header."""
    name = header.columns["text"]
    if len(header.names) > 1 and row.get(name, "").strip() == name:
        cause = f'this row looks like data, since the next ones hold "{name}" too'
    elif is_first and _SENTENCE.fullmatch(header.names[-1]) and row.get(name, "").isalpha():
        cause = "this row looks like data, since it ends in a sentence"
    else:
        return
    raise InputError(source, header.line, f"{cause}. Add a first row that names the columns, such as id,text")


def _places(names: list[str]) -> dict[str, int]:
    """Map each column's name to its position. A repeated name is numbered, so that no column is lost."""
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        if name or not place:
            places[f"{name} ({place + 1})" if name in places else name] = place
    return places
