"""Posts in Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from evocoref.errors import InputError
from evocoref.formats.entries import Entry
from evocoref.formats.generic.headers import MAX_TITLE_LINES, find_header, read_rows
from evocoref.formats.tally import LeftOut, Taken
from evocoref.runtime.files import damaged_file

EXACT = 10**15  # a spreadsheet keeps fifteen digits
_FORMULA = rb"<c ([^>]*)><f>([^<]*)</f>(?:<v ?/>|<v>%b</v>)?</c>"
_ERROR_TYPE = re.compile(rb'(<c [^>]*) t="e"')
_CELL_TYPE = re.compile(rb' ?\bt="\w+"')


def read_workbook(
    archive: zipfile.ZipFile, source: str, chosen: Mapping[str, str]
) -> Iterator[Entry | LeftOut | Taken | InputError]:
    """Each visible sheet that has a text column is a table. Its lines are the sheet's rows."""
    sheets = []
    try:
        book = CalamineWorkbook.from_filelike(_with_cells_as_typed(archive))
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                yield LeftOut("hidden sheets")
            elif sheet.typ == SheetTypeEnum.WorkSheet and (cells := book.get_sheet_by_name(sheet.name)).start:
                rows: Iterator[list[str]] = (list(map(_text, row)) for row in cells.iter_rows())
                top = list(islice(rows, MAX_TITLE_LINES))
                sheets.append((f"{source}, sheet {sheet.name}", find_header(top, chosen), chain(top, rows)))
    except CalamineError as error:
        if "limit" in str(error):
            raise InputError(source, None, f"{error}. Delete the cells far from the table") from error
        raise damaged_file(source, None, error) from error
    # If none has a text column, the first one's error names its columns.
    tables = [found for found in sheets if "text" in found[1].columns] or sheets[:1]
    yield LeftOut("sheets without a text column", len(sheets) - len(tables))
    for place, header, rows in tables:
        below = islice(enumerate(rows, 1), header.line, None)
        for item in read_rows(below, header, place, chosen, "Excel"):
            if isinstance(item, Entry):
                item.source = place
            yield item


def _with_cells_as_typed(archive: zipfile.ZipFile) -> io.BytesIO:
    """A copy in which errors, and formulas that were never calculated, are text. Calamine drops both.

    Programs store a post that opens with "=" as a formula, with no value or with a 0 that awaits calculation.
    """
    awaits_calculation = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    formula = re.compile(_FORMULA % (b"0?" if awaits_calculation else b""))
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as repacked:
        for name in archive.namelist():
            content = archive.read(name)
            if name.startswith("xl/worksheets/"):
                content = _ERROR_TYPE.sub(rb'\1 t="str"', formula.sub(_as_text_cell, content))
            repacked.writestr(name, content)
    copy.seek(0)
    return copy


def _as_text_cell(formula: re.Match[bytes]) -> bytes:
    if b't="str"' in formula[1]:  # calculated, and its value is the empty text
        return formula[0]
    return b'<c %b t="str"><v>=%b</v></c>' % (_CELL_TYPE.sub(b"", formula[1]), formula[2])


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}" if abs(value) < EXACT else f"{value:.6e}"  # so that an id is refused as rounded
    return str(value).replace("\r\n", "\n")
