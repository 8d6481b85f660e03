"""Reading posts from CSV and TSV files."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from evocoref.errors import InputError
from evocoref.formats.entries import MAX_POST_CHARACTERS, Item
from evocoref.formats.generic.headers import MAX_TITLE_LINES, Header, NumberedRow, find_header, read_rows

DELIMITERS = ",;\t|"
QUOTING_FIX = 'If a quotation mark is part of the text, quote the cell and write the mark as ""'

log = logging.getLogger("evocoref")


def recognises(head: str, chosen: Mapping[str, str]) -> bool:
    """Say whether a text is a table. A sentence can hold ", text," too, so one known name is not enough."""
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


def read_table(lines: Iterable[str], source: str, chosen: Mapping[str, str]) -> Iterator[Item]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_POST_CHARACTERS + 1))
    lines = iter(lines)
    top = list(islice(lines, MAX_TITLE_LINES))
    if "".join(top).strip():
        header = _find_header(top, chosen)
        rows = _rows(chain(top[header.line :], lines), header, source)
        yield from read_rows(rows, header, source, chosen, "TSV" if header.delimiter == "\t" else "CSV")


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _find_header(lines: list[str], chosen: Mapping[str, str]) -> Header:
    """Try each delimiter, and return the header that names most fields."""
    headers = []
    for delimiter in DELIMITERS:
        found = find_header([_split(line, delimiter) for line in lines[:MAX_TITLE_LINES]], chosen)
        headers.append(found._replace(delimiter=delimiter, spaced=f"{delimiter} " in lines[found.line - 1]))
    return max(headers, key=lambda header: ("text" in header.columns, len(header.columns), len(header.names)))


def _rows(lines: Iterator[str], header: Header, source: str) -> Iterator[NumberedRow]:
    """Parse the rows below the header. Report a fault where stray quotation marks may have merged rows."""
    row_lines: list[str] = []

    def remember(line: str) -> str:
        row_lines.append(line)
        return line

    reader = csv.reader(
        map(remember, lines), delimiter=header.delimiter, skipinitialspace=header.spaced, strict=True
    )
    has_quoted_cells = False
    while True:
        row_lines.clear()
        first = header.line + reader.line_num + 1
        try:
            cells, fault = next(reader), ""
        except StopIteration:
            return
        except csv.Error as error:
            cells, fault = [], f"a quoted cell never ends, or has text after its closing mark ({error})"
        extent = f"The row runs to line {header.line + reader.line_num}"
        if cells and _are_whole_rows(row_lines, header):
            fault = "a quotation mark opens a cell here, and the next lines look like separate rows"
            # With two columns and no ids, a text of several lines with commas in them looks the same.
            if has_quoted_cells and len(header.names) == 2 and not row_lines[-1][0].isdigit():
                log.warning("%s. %s, and is read as one post", InputError(source, first, fault), extent)
                fault = ""
        if "field limit" in fault:
            fault = f"a cell is longer than the limit of {MAX_POST_CHARACTERS:,} characters"
        elif fault and header.delimiter == "\t" and len(row_lines) == 1 and row_lines[0].endswith("\n"):
            cells, fault = row_lines[0][:-1].split("\t"), ""  # standard TSV has no quoting
        if fault:
            yield first, f"{fault}. {extent}. {QUOTING_FIX}"
        else:
            has_quoted_cells = has_quoted_cells or row_lines[0].count('"') > "".join(cells).count('"')
            yield first, _fitted(cells, row_lines, header)


def _are_whole_rows(lines: list[str], header: Header) -> bool:
    """Say whether the lines of one row could each be a row, as when two stray quotation marks pair up."""
    if len(lines) < 2 or len(header.names) < 2:
        return False
    # In prose, a comma is followed by a space or is part of a number.
    separator = re.escape(header.delimiter) + ("" if header.spaced else r"(?! |\d{3} )")
    rows = [re.split(separator, line) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) < len(header.names) for row in rows):
        return False
    return header.columns.get("id") != header.names[0] or len({row[0].isdigit() for row in rows}) == 1


def _fitted(cells: list[str], lines: list[str], header: Header) -> list[str] | str:
    """Fit a row's cells to the header's width, or return why they do not fit."""
    width = len(header.names)
    if lines[0].strip() == "```":  # the end of a table pasted from a chat or a page
        return []
    if not "".join(cells).strip() or len(cells) == width:
        return cells
    if width == 1:
        return [header.delimiter.join(cells)]
    if len(cells) > width:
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
