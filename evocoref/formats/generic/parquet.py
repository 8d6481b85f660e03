"""Reading the rows of a Parquet file as JSON-like objects."""

from collections.abc import Iterator, Mapping
from typing import IO, Any

from evocoref.errors import InputError, import_extra
from evocoref.formats.columns import find_columns, index_holds_ids
from evocoref.runtime.files import damaged_file, unpacked_limit


def parquet_records(file: IO[bytes], source: str, chosen: Mapping[str, str]) -> Iterator[tuple[int, Any]]:
    """Yield each row with its number."""
    arrow, parquet = import_extra("pyarrow", "tables"), import_extra("pyarrow.parquet", "tables")
    limit = unpacked_limit(file.seek(0, 2))
    try:
        table = parquet.ParquetFile(file)
        if sum(table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups)) > limit:
            raise InputError(source, None, f"it holds more than the limit of {limit:,} bytes. Split it")
        schema = arrow.schema(_in_microseconds(arrow, arrow.struct(table.schema_arrow)))
        rows = (row for batch in table.iter_batches(1000) for row in batch.cast(schema, False).to_pylist())
        yield from enumerate(_with_pandas_index(rows, table.schema_arrow, chosen), 1)
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise damaged_file(source, None, error) from error


def _in_microseconds(arrow: Any, kind: Any) -> Any:
    """Replace nanoseconds in an Arrow type, since Python's times cannot hold them."""
    if arrow.types.is_struct(kind):
        return arrow.struct([field.with_type(_in_microseconds(arrow, field.type)) for field in kind])
    if arrow.types.is_list(kind) or arrow.types.is_large_list(kind):
        return arrow.large_list(_in_microseconds(arrow, kind.value_type))
    if getattr(kind, "unit", None) != "ns":
        return kind
    return arrow.timestamp("us", kind.tz) if arrow.types.is_timestamp(kind) else arrow.int64()


def _with_pandas_index(rows: Iterator[dict], schema: Any, chosen: Mapping[str, str]) -> Iterator[dict]:
    """Give each row its value in pandas' index as its id, if the index holds the ids."""
    index: Any = next(iter((schema.pandas_metadata or {}).get("index_columns", ())), None)
    is_range = isinstance(index, dict)  # stored as its bounds, and not as a column
    name = index["name"] if is_range else index
    holds_ids = index and index_holds_ids(name, find_columns(schema.names, chosen), chosen)
    key = name if "id" in find_columns([name], chosen) else "id"
    for number, row in enumerate(rows):
        if holds_ids:
            row[key] = index["start"] + number * index["step"] if is_range else row.pop(index)
        yield row
