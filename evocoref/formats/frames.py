"""Reading posts from a pandas or Polars frame, and adding the results to it. Narwhals handles both."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from evocoref.document import Document, Post
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.columns import find_columns, index_holds_ids, missing_column, read_row, with_index_as_id
from evocoref.formats.entries import BadRecord, Entry
from evocoref.formats.inputs import assemble
from evocoref.formats.options import ReadOptions
from evocoref.formats.writers.rows import Row, output_name, row_format
from evocoref.resolution import Resolution

SOURCE = "the frame"
_INDEX = object()
_POST = "post"  # the key in `Post.columns` by which a post's rows are found again


def is_frame(value: object) -> bool:
    return hasattr(type(value), "columns")  # avoids importing pandas or Polars


class Frame:
    """A user's frame, with one post in each row."""

    def __init__(self, native: Any, chosen: Mapping[str, str], rows: str) -> None:
        import narwhals.stable.v2 as narwhals

        self._format = row_format(rows)
        try:
            self._frame = narwhals.from_native(native, eager_only=True)
        except (TypeError, ValueError) as error:
            cause = f"this {type(native).__name__} cannot be read ({str(error).splitlines()[0]})"
            fix = "Give a pandas or Polars DataFrame, and collect a lazy one"
            raise EvocorefError(f"{cause}. {fix}") from error
        names = self._frame.columns
        self._columns = with_index_as_id(find_columns(names, chosen), names)
        for field in ("text", *chosen):
            if field not in self._columns:
                fix = f'columns={{"{field}": {str(names[0]) if names else "..."!r}}}'
                raise InputError(SOURCE, None, missing_column(field, names, chosen, fix))
        index = narwhals.maybe_get_index(self._frame)
        self._index = None
        if index is not None and index_holds_ids(index.name, self._columns, chosen):
            self._index = list(index)
        self._texts: list[str] = []
        self._copies: defaultdict[str, list[int]] = defaultdict(list)  # equal rows are one post

    def documents(self) -> Iterator[Document]:
        return assemble(self._entries(), ReadOptions(), in_input_order=True)

    def _entries(self) -> Iterator[Entry]:
        cells = {}
        for name in set(self._columns.values()):
            column = self._frame.get_column(name)
            values = zip(column.to_list(), column.is_null(), strict=True)
            cells[name] = [None if is_null else value for value, is_null in values]
        columns = self._columns
        if self._index is not None:
            columns, cells[_INDEX] = columns | {"id": _INDEX}, self._index
        for row in range(len(self._frame)):
            try:
                entry = read_row({name: values[row] for name, values in cells.items()}, columns, row + 1)
            except BadRecord as fault:
                raise InputError(SOURCE, None, f"row {row + 1}: {fault}") from None
            post = entry.post
            identity = repr((entry.thread, post.id, post.parent, post.author, post.text.strip()))
            entry.source, post.columns = SOURCE, {_POST: identity}
            self._copies[identity].append(row)
            self._texts.append(post.text)
            yield entry

    def with_results(self, resolutions: Iterable[Resolution]) -> Any:
        """Return the frame with the result columns added, and its rows in their original order."""
        found: defaultdict[int, list[Row]] = defaultdict(list)
        for resolution in resolutions:
            for post, cells in self._format.rows(resolution):
                for row in self._copies[post.columns[_POST]]:
                    found[row].append({"thread": resolution.document.id} | cells)
        if self._format is row_format("posts"):  # a repost or a blank row is not a post, and keeps its text
            for row, text in enumerate(self._texts):
                found[row] = found[row][:1] or [{"resolved": text, "refers_to": ""}]
        return self._extended(found, self._format.columns)

    def with_rows(self, rows: Iterable[tuple[str, Post, Row]], columns: dict[str, type]) -> Any:
        """Return only the rows of some posts. Each comes with its thread and its new cells."""
        found = {
            row: [cells | {"thread": thread}]
            for thread, post, cells in rows
            for row in self._copies[post.columns[_POST]]
        }
        return self._extended(found, columns)

    def new_frame(self, rows: list[Row], columns: dict[str, type]) -> Any:
        """Return a frame of the same library that holds other rows."""
        import narwhals.stable.v2 as narwhals

        series = {column.name: column for column in self._series(rows, columns)}
        return narwhals.from_dict(series, backend=self._frame.implementation).to_native()

    def _extended(self, found: Mapping[int, list[Row]], columns: dict[str, type]) -> Any:
        order = [row for row in sorted(found) for _ in found[row]]
        added = columns if "thread" in self._columns else {"thread": str} | columns
        names = self._frame.columns
        frame = self._frame[order] if order else self._frame.head(0)
        frame = frame.rename({name: output_name(name, added, names) for name in names if name in added})
        records = [cells for row in sorted(found) for cells in found[row]]
        return frame.with_columns(self._series(records, added)).to_native()

    def _series(self, rows: list[Row], columns: dict[str, type]) -> list[Any]:
        import narwhals.stable.v2 as narwhals

        types: dict[type, Any] = {str: narwhals.String, int: narwhals.Int64, float: narwhals.Float64}
        backend = self._frame.implementation
        return [
            narwhals.new_series(name, [row.get(name) for row in rows], types[kind], backend=backend)
            for name, kind in columns.items()
        ]
