"""Write resolutions as CSV or Parquet, with the input's other columns."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from evocoref.errors import EvocorefError, import_extra
from evocoref.formats.entries import LONE_SURROGATE
from evocoref.formats.writers.cells import cell
from evocoref.formats.writers.rows import POST_COLUMNS, output_name, post_cells, row_format
from evocoref.resolution import Resolution
from evocoref.runtime.temporary import TmpdirFullError, room_in_tmpdir, temporary_file

ROW_GROUP = 20_000
# Only text that a number keeps digit for digit: not "007", and no fraction of more than 15 digits.
_NUMBERS = {
    int: re.compile(r"(0|-?[1-9][0-9]{0,17})?"),
    float: re.compile(r"(?!.{17})(-?(0|[1-9][0-9]*)(\.[0-9]+)?)?"),
}

Columns = dict[str, type]
Save = Callable[[Columns, Iterator[list[Any]]], None]


def write_csv(resolutions: Iterable[Resolution], file: IO[str], rows: str) -> None:
    def save(columns: Columns, records: Iterator[list[Any]]) -> None:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(map(cell, columns))
        table.writerows(map(cell, record) for record in records)

    write_table(resolutions, rows, save)


def write_parquet(resolutions: Iterable[Resolution], file: IO[str], rows: str) -> None:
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
                    arrow.table([[_typed(v, kind) for v in values] for values, kind in cells], schema=schema)
                )

    write_table(resolutions, rows, save)


def _typed(value: Any, kind: type) -> Any:
    if kind is str:
        return value and LONE_SURROGATE.sub("\ufffd", value)
    return None if value in (None, "") else kind(value)


def write_table(resolutions: Iterable[Resolution], rows: str, save: Save) -> None:
    """Collect the rows on disk and then save them, even after an error. Any post may add a column."""
    result_columns, rows_of = row_format(rows)
    ours = POST_COLUMNS | result_columns
    number_types: dict[str, list[type]] = {}  # by input column, the types that fit all its values

    def save_waiting() -> None:
        waiting.seek(0)
        theirs = {
            output_name(name, ours, number_types): [*kinds, str][0] for name, kinds in number_types.items()
        }
        records = (record for line in waiting for record in json.loads(line))
        save(ours | theirs, ([*map(row.get, ours), *map(more.get, number_types)] for row, more in records))

    with temporary_file() as waiting:
        try:
            for resolution in resolutions:
                records = []
                for post, row in rows_of(resolution):
                    for name, value in post.columns.items():
                        kinds = number_types.get(name, _NUMBERS)
                        number_types[name] = [kind for kind in kinds if _NUMBERS[kind].fullmatch(str(value))]
                    records.append([post_cells(resolution, post) | row, post.columns])
                with room_in_tmpdir():
                    waiting.write(f"{json.dumps(records)}\n".encode())
                    waiting.flush()
        except TmpdirFullError:
            raise
        except BaseException:
            if waiting.tell():
                save_waiting()
            raise
        save_waiting()
