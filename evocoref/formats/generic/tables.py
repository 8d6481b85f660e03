"""Posts in CSV and TSV, as exporters write them and as spreadsheets save them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from evocoref.errors import InputError
from evocoref.formats.entries import MAX_POST_CHARACTERS, Entry
from evocoref.formats.generic.headers import MAX_TITLE_LINES, find_header, read_rows
from evocoref.formats.generic.headers import Header as BareHeader
from evocoref.formats.tally import LeftOut, Taken

DELIMITERS = ",;\t|"


class Header(NamedTuple):
    line: int  # counted from 1
    names: list[str]
    columns: dict[str, str]
    delimiter: str
    spaced: bool  # a space follows each delimiter


def recognises(head: str, chosen: Mapping[str, str]) -> bool:
    """Whether the text is a table. A sentence can hold ", text," too, so one known name is not enough."""
    lines = head.split("\n")
    header = _find_header(lines, chosen)
    if not header.columns:
        return False
    if len(header.names) == 1:
        return header.line == 1 and ("text" in chosen or header.names[0].lower() in ("text", "texto"))
    if not header.spaced and len(header.columns) > 1:
        return True
    rows = [_split(line, header.delimiter) for line in lines[header.line :] if line.strip()][:3]
    aligned = bool(rows) and all(len(row) == len(header.names) for row in rows)
    return aligned and (len(header.columns) > 1 or (not header.spaced and "text" in header.columns))


def read_table(
    lines: Iterable[str], source: str, chosen: Mapping[str, str]
) -> Iterator[Entry | LeftOut | Taken | InputError]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_POST_CHARACTERS + 1))
    lines = iter(lines)
    top = list(islice(lines, MAX_TITLE_LINES))
    if "".join(top).strip():
        header = _find_header(top, chosen)
        rows = _rows(chain(top[header.line :], lines), header)
        yield from read_rows(
            rows, BareHeader(*header[:3]), source, chosen, "TSV" if header.delimiter == "\t" else "CSV"
        )


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _find_header(lines: list[str], chosen: Mapping[str, str]) -> Header:
    """Under the delimiter that shows most."""
    headers = []
    for delimiter in DELIMITERS:
        found = find_header([_split(line, delimiter) for line in lines[:MAX_TITLE_LINES]], chosen)
        headers.append(Header(*found, delimiter, f"{delimiter} " in lines[found.line - 1]))
    return max(headers, key=lambda own: ("text" in own.columns, len(own.columns), len(own.names)))


def _rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's first line and its cells, or what is wrong with it."""
    delimiter, width = header.delimiter, len(header.names)
    returned: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    number = header.line + 1
    while True:
        taken.clear()
        cells: list[str] | str
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=header.spaced, strict=True))
        except StopIteration:
            return
        except csv.Error as error:
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _literal_cells(taken[0], delimiter, width, error)
        if isinstance(cells, list) and _swallows_rows(taken, header):
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = (
                "a quotation mark opens a cell here, and the next lines look like rows of their own. "
                'If the mark is part of the text, quote the cell and write the mark as ""'
            )
        if isinstance(cells, list):
            cells = _fitted(cells, taken, header)
        yield number, cells
        number += len(taken)


def _swallows_rows(lines: list[str], header: Header) -> bool:
    """Whether a quoted cell runs over lines that are each a whole row, as when two stray marks pair up."""
    width, rows = len(header.names), [line.split(header.delimiter) for line in lines if line.strip()]
    if width < 2 or len(rows) < 2 or not all(len(row) == width for row in rows):
        return False
    if width == 2 and any(re.match(r"\d+,\d", line) for line in lines[1:]):
        return False  # a line of the text opens with a number such as 1,000
    tabbed = header.delimiter == "\t" and (width > 2 or "id" not in header.columns)
    return tabbed or any(map(_are_ids, zip(*rows, strict=True)))


def _are_ids(cells: Sequence[str]) -> bool:
    alike = max(map(len, cells)) - min(map(len, cells)) <= 1
    return alike and all(any(map(str.isdigit, cell)) and " " not in cell for cell in cells)


def _literal_cells(line: str, delimiter: str, width: int, error: csv.Error) -> list[str] | str:
    """Typed rows and most TSV leave quotation marks unescaped: `"No" she said`."""
    if "field limit" in str(error):
        return (
            f"a cell is longer than the limit of {MAX_POST_CHARACTERS:,} characters. Look for an open quote"
        )
    cells = line.removesuffix("\n").split(delimiter)
    closed = all(cell.count('"') % 2 == 0 for cell in cells)
    if len(cells) == width and (closed or (delimiter == "\t" and line.endswith("\n"))):
        return cells
    return (
        "a quoted cell never ends, so the file is cut short or has a stray quotation mark. "
        'Export it again, or write the mark as ""'
    )


def _fitted(cells: list[str], lines: list[str], header: Header) -> list[str] | str:
    width = len(header.names)
    if lines[0].strip() == "```":  # the end of a table pasted from a chat or a page
        return []
    if not "".join(cells).strip() or len(cells) == width:
        return cells
    if width == 1:
        return [header.delimiter.join(cells)]
    if len(cells) > width:
        retry = _split("".join(lines), header.delimiter)  # a space before an opening quote
        if len(retry) == width:
            return retry
        named = max(place for place, name in enumerate(header.names, 1) if name)
        if not "".join(cells[named:]).strip():
            return cells[:width]
        fix = f"Put quotation marks around text that holds {header.delimiter!r}"
    elif not any(header.names[len(cells) :]) or (
        lines[-1].endswith("\n") and len(cells) > header.names.index(header.columns["text"])
    ):
        return cells  # some programs leave out a row's last cells when they are empty
    else:
        fix = "The file is cut short, or a text with a line break lacks its quotation marks"
    return f"the row has {len(cells)} cells and the header has {width}. {fix}"
