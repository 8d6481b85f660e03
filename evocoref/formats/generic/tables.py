"""Posts in CSV and TSV, as exporters write them and as spreadsheets save them."""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from evocoref.errors import InputError
from evocoref.formats.entries import MAX_POST_CHARACTERS, BadPost, Entry
from evocoref.formats.generic.columns import find_columns, missing_column, read_row

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 30
TOTALS = ("total", "totals", "totales", "sum", "suma", "grand total", "total general")


class Header(NamedTuple):
    line: int  # counted from 1
    delimiter: str
    names: list[str]
    columns: dict[str, str]
    spaced: bool = False  # a space follows each delimiter


def recognises(head: str, chosen: Mapping[str, str]) -> bool:
    """Whether the text is a table. A sentence can hold ", text," too, so one known name is not enough."""
    lines = head.split("\n")
    header = _find_header(lines, chosen)
    if header is None:
        return False
    if len(header.names) == 1:
        return header.line == 1 and ("text" in chosen or header.names[0].lower() in ("text", "texto"))
    if not header.spaced and len(header.columns) > 1:
        return True
    rows = [_split(line, header.delimiter) for line in lines[header.line :] if line.strip()][:3]
    aligned = bool(rows) and all(len(row) == len(header.names) for row in rows)
    return aligned and (len(header.columns) > 1 or (not header.spaced and "text" in header.columns))


def read_table(lines: Iterable[str], source: str, chosen: Mapping[str, str]) -> Iterator[Entry | InputError]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_POST_CHARACTERS + 1))
    lines = iter(lines)
    top = list(islice(lines, MAX_TITLE_LINES))
    if not "".join(top).strip():
        return
    header = _find_header(top, chosen) or _first_row(top)
    for field in ("text", *chosen):
        if field not in header.columns:
            raise InputError(source, header.line, missing_column(field, header.names, chosen))
    places = _places(header.names)
    number, warned = 0, False
    for line, cells in _rows(chain(top[header.line :], lines), header):
        if isinstance(cells, str):
            yield InputError(source, line, cells)
        elif "".join(cells).strip() and _names(cells) != header.names:  # joined files repeat the header
            number += 1
            try:
                row = {name: cells[place] for name, place in places.items() if place < len(cells)}
                entry = read_row(row, header.columns, number)
            except BadPost as fault:
                yield InputError(source, line, str(fault))
                continue
            date = row.get(header.columns["time"], "") if "time" in header.columns else ""
            if entry.time is None and "/" in date and not warned:
                warned = True
                logging.getLogger("evocoref").warning(
                    "%s, line %d: dates such as %.30r are ambiguous, so replies are ordered by id. "
                    "To order them by time, write dates as 2024-05-31",
                    *(source, line, date),
                )
            if entry.post.text.strip() or cells[0].strip(" :").lower() not in TOTALS:
                entry.line = line
                yield entry


def _places(names: list[str]) -> dict[str, int]:
    """Each named column's place. A name that recurs is numbered, so that no column is lost."""
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        if name:
            places[f"{name} ({place + 1})" if name in places else name] = place
    return places


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().removeprefix("\ufeff") for cell in cells]


def _find_header(lines: list[str], chosen: Mapping[str, str]) -> Header | None:
    """The row that names most fields, among the first."""
    headers = []
    for number, line in enumerate(lines[:MAX_TITLE_LINES], 1):
        for delimiter in DELIMITERS:
            names = _names(_split(line, delimiter))
            # A known name with a full stop after it ends a sentence.
            labels = [name for name in names if not re.search("[.!?]$", name)]
            if columns := find_columns(labels, chosen):
                headers.append(Header(number, delimiter, names, columns, f"{delimiter} " in line))
    return max(headers, key=lambda header: ("text" in header.columns, len(header.columns)), default=None)


def _first_row(lines: list[str]) -> Header:
    number, line = next((number, line) for number, line in enumerate(lines, 1) if line.strip())
    delimiter = max(DELIMITERS, key=line.count)
    return Header(number, delimiter, _names(_split(line, delimiter)), {})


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
        if isinstance(cells, list):
            cells = _fitted(cells, taken, header)
        yield number, cells
        number += len(taken)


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
