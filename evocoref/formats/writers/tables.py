"""Resolutions as CSV or Parquet, with the input's other columns."""

import csv
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from evocoref.errors import EvocorefError, import_extra
from evocoref.formats.entries import LONE_SURROGATE
from evocoref.formats.writers.cells import cell
from evocoref.formats.writers.rows import POST_COLUMNS, layout_for, post_cells, set_apart
from evocoref.resolution import Resolution

ROW_GROUP = 20_000
# Only what a number gives back digit for digit: not "007", and no fraction of more than 15 digits.
_NUMBERS = {
    int: re.compile(r"(0|-?[1-9][0-9]{0,17})?"),
    float: re.compile(r"(?!.{17})(-?(0|[1-9][0-9]*)(\.[0-9]+)?)?"),
}

Columns = dict[str, type]
Save = Callable[[Columns, Iterator[list[Any]]], None]


def write_csv(resolutions: Iterable[Resolution], file: IO[str], rows: str = "posts") -> None:
    def save(columns: Columns, records: Iterator[list[Any]]) -> None:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(map(cell, columns))
        table.writerows(map(cell, record) for record in records)

    _write(resolutions, rows, save)


def write_parquet(resolutions: Iterable[Resolution], file: IO[str], rows: str = "posts") -> None:
    arrow, parquet = import_extra("pyarrow", "tables"), import_extra("pyarrow.parquet", "tables")
    if file.isatty() or not hasattr(file, "buffer"):
        raise EvocorefError("Parquet is not text. Write it to a file, as with -o posts.parquet")
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64()}

    def save(columns: Columns, records: Iterator[list[Any]]) -> None:
        schema = arrow.schema([(_typed(name, str), types[kind]) for name, kind in columns.items()])
        with parquet.ParquetWriter(file.buffer, schema) as writer:
            while group := list(islice(records, ROW_GROUP)):
                cells = zip(zip(*group, strict=True), columns.values(), strict=True)
                writer.write_table(
                    arrow.table([[_typed(v, kind) for v in own] for own, kind in cells], schema=schema)
                )

    _write(resolutions, rows, save)


def _typed(value: Any, kind: type) -> Any:
    if kind is str:
        return value and LONE_SURROGATE.sub("\ufffd", value)
    return None if value in (None, "") else kind(value)


def _write(resolutions: Iterable[Resolution], rows: str, save: Save) -> None:
    """Any post may bring a new column, so the rows wait on disk for the header. A fault still saves them."""
    layout = layout_for(rows)
    ours = POST_COLUMNS | layout.columns
    fitting: dict[str, list[type]] = {}  # for each column of the input, the numbers that all its values are
    with tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        whole = False
        try:
            for resolution in resolutions:
                for post, row in layout.rows(resolution):
                    for name, value in post.columns.items():
                        kinds = fitting.get(name, _NUMBERS)
                        fitting[name] = [kind for kind in kinds if _NUMBERS[kind].fullmatch(str(value))]
                    waiting.write(json.dumps([post_cells(resolution, post) | row, post.columns]) + "\n")
            whole = True
        finally:
            if whole or waiting.tell():
                waiting.seek(0)
                theirs = {set_apart(name, ours, fitting): [*kinds, str][0] for name, kinds in fitting.items()}
                lines = map(json.loads, waiting)
                save(ours | theirs, ([*map(own.get, ours), *map(more.get, fitting)] for own, more in lines))
