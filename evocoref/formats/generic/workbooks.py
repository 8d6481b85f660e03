"""Posts in Excel workbooks and in Parquet files."""

import warnings
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any

from evocoref.errors import InputError, import_extra
from evocoref.formats.entries import Entry
from evocoref.formats.generic.headers import MAX_TITLE_LINES, find_header, read_rows
from evocoref.formats.tally import LeftOut, Taken
from evocoref.runtime.files import damaged_file, unpacked_limit

EXACT = 10**15  # a spreadsheet keeps fifteen digits


def read_workbook(
    file: IO[bytes], source: str, chosen: Mapping[str, str]
) -> Iterator[Entry | LeftOut | Taken | InputError]:
    """Each sheet that has a text column is a table. Its lines are the sheet's rows."""
    sheets = []
    for name, rows in _sheets(file, source):
        top = list(islice(rows, MAX_TITLE_LINES))
        if any(map(any, top)):
            sheets.append((f"{source}, sheet {name}", find_header(top, chosen), chain(top, rows)))
    tables = [own for own in sheets if "text" in own[1].columns] or sheets[:1]  # which then names its columns
    yield LeftOut("sheets without a text column", len(sheets) - len(tables))
    for place, header, rows in tables:
        width = len(header.names)
        below = (
            (line, [*cells, *[""] * width][:width])
            for line, cells in islice(enumerate(rows, 1), header.line, None)
        )
        for item in read_rows(below, header, place, chosen, "Excel"):
            if isinstance(item, Entry):
                item.source = place
            yield item


def _sheets(file: IO[bytes], source: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    from openpyxl import load_workbook

    def rows(sheet: Any, formulas: Any) -> Iterator[list[str]]:
        try:
            for values, written in zip(sheet.iter_rows(values_only=True), formulas.values, strict=True):
                # Some programs store a text that opens with "=" as a formula, which has no value.
                yield [
                    _text(own if value is None else value) for value, own in zip(values, written, strict=True)
                ]
        except Exception as error:  # ZIP, XML and openpyxl's own errors share no class
            raise damaged_file(source, None, error) from error

    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and the like, which we do not read
            books = [load_workbook(file, read_only=True, data_only=own) for own in (True, False)]
    except Exception as error:
        raise damaged_file(source, None, error) from error
    for sheet, formulas in zip(*(book.worksheets for book in books), strict=True):
        sheet.reset_dimensions()  # some programs state a wrong size
        formulas.reset_dimensions()
        yield sheet.title, rows(sheet, formulas)


def _text(value: Any) -> str:
    from openpyxl.utils.escape import unescape

    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) >= EXACT:
        return f"{value:.6e}"  # so that an id is refused as rounded
    return "" if value is None else unescape(str(value)).replace("\r\n", "\n")


def parquet_records(file: IO[bytes], source: str) -> Iterator[tuple[int, Any]]:
    """Each row as an object, with its number."""
    arrow, parquet = import_extra("pyarrow", "tables"), import_extra("pyarrow.parquet", "tables")
    limit = unpacked_limit(file.seek(0, 2))
    try:
        table = parquet.ParquetFile(file)
        if sum(table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups)) > limit:
            raise InputError(source, None, f"it holds more than the limit of {limit:,} bytes. Split it")
        yield from enumerate((row for batch in table.iter_batches(1000) for row in batch.to_pylist()), 1)
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise damaged_file(source, None, error) from error
