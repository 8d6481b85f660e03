"""Reading posts from Excel workbooks."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice, repeat
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evocoref.errors import InputError
from evocoref.formats.entries import Item, with_source
from evocoref.formats.generic.headers import MAX_TITLE_LINES, find_header, read_rows
from evocoref.formats.tally import LeftOut
from evocoref.runtime.files import damaged_file

LARGEST_EXACT_NUMBER = 10**15  # a spreadsheet keeps fifteen digits

Cells = dict[tuple[int, int], str]  # by row and column, counted from 0


def read_workbook(file: IO[bytes], source: str, chosen: Mapping[str, str]) -> Iterator[Item]:
    """Read each visible sheet that has a text column as a table."""
    sheets = []
    try:
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                yield LeftOut("hidden sheets")
            elif sheet.typ == SheetTypeEnum.WorkSheet and (cells := book.get_sheet_by_name(sheet.name)).start:
                rows = _rows(cells, _errors_and_formulas(ZipFile(file), sheet.name))
                top = list(islice(rows, MAX_TITLE_LINES))
                sheets.append((f"{source}, sheet {sheet.name}", find_header(top, chosen), chain(top, rows)))
    except (CalamineError, ElementTree.ParseError, LookupError, ValueError) as error:
        if "limit" in str(error):
            raise InputError(source, None, f"{error}. Delete the cells far from the table") from error
        raise damaged_file(source, None, error) from error
    # If no sheet has a text column, the first is read so that its error lists its columns.
    tables = [(name, header, rows) for name, header, rows in sheets if "text" in header.columns] or sheets[:1]
    yield LeftOut("sheets without a text column", len(sheets) - len(tables))
    for name, header, rows in tables:
        below_header = islice(enumerate(rows, 1), header.line, None)
        yield from with_source(read_rows(below_header, header, name, chosen, "Excel"), name)


def _rows(sheet: CalamineSheet, overrides: Cells) -> Iterator[list[str]]:
    """Yield each row as text, with `overrides` in place of the cells that they name."""
    (_, left), (bottom, _) = sheet.start or (0, 0), sheet.end or (0, 0)
    blank_rows: Iterator[list[Any]] = repeat([""] * sheet.width, max(overrides, default=(0, 0))[0] - bottom)
    for row, values in enumerate(chain(sheet.iter_rows(), blank_rows)):
        yield [overrides.get((row, column)) or _text(value) for column, value in enumerate(values, left)]


def _errors_and_formulas(archive: ZipFile, sheet: str) -> Cells:
    """Find the cells that calamine gives as empty or 0: errors, and formulas that were never calculated.

    Many programs store a post that opens with "=" as such a formula.
    """
    book = ElementTree.parse(archive.open("xl/workbook.xml"))
    links = ElementTree.parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    attributes = {tag.get("name"): tag.items() for tag in book.iterfind(".//{*}sheet")}[sheet]
    [link_id] = (value for name, value in attributes if name.endswith("}id"))
    path = {link.get("Id"): link.attrib["Target"] for link in links}[link_id]
    uncalculated = ("", "0") if book.findall("{*}calcPr[@fullCalcOnLoad='1']") else ("",)
    found = {}
    for _, tag in ElementTree.iterparse(archive.open(path[1:] if path.startswith("/") else f"xl/{path}")):
        namespace, _, name = tag.tag.rpartition("}")
        if name == "c":
            formula, value = (tag.findtext(f"{namespace}}}{part}", "") for part in "fv")
            is_missed = tag.get("t") == "e" or (formula and value in uncalculated and tag.get("t") != "str")
            if is_missed and (address := re.fullmatch(r"([A-Z]{1,3})(\d{1,7})", tag.get("r", ""))):
                column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(address[1][::-1]))
                found[int(address[2]) - 1, column - 1] = value if tag.get("t") == "e" else f"={formula}"
        elif name == "row":
            tag.clear()
    return found


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        # The exponent shows that digits were lost, so that such an id is refused.
        return f"{value:.0f}" if abs(value) < LARGEST_EXACT_NUMBER else f"{value:.6e}"
    return str(value).replace("\r\n", "\n")
