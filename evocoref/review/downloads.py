"""The review's downloads: its posts, hits and entities, with the answers applied, as CSV or xlsx."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.formats.entries import LONE_SURROGATE
from evocoref.formats.writers.cells import cell
from evocoref.formats.writers.rows import post_cells
from evocoref.formats.writers.tables import Columns, write_table
from evocoref.reports.page_hits import PageHit
from evocoref.resolution import Resolution
from evocoref.review.finding import Rows
from evocoref.review.session import Session
from evocoref.search import hits, listing

SPREADSHEET_DIGITS = 15

Table = list[Sequence[Any]]  # the header, and then the rows


def posts_table(session: Session) -> Table:
    """Return the rows of `resolve --to csv`. The input is read again, for its other columns."""

    def resolutions() -> Iterator[Resolution]:
        # The stored threads come first, so that reading stops before a fault that ended the input.
        for number, read in zip(session.store.resolved(), session.export.documents(), strict=False):
            resolution = session.resolution(number)
            if read.posts != resolution.document.posts:
                raise EvocorefError("the export has changed since this review began. Start it again")
            yield replace(resolution, document=replace(resolution.document, posts=read.posts))

    def save(columns: Columns, rows: Iterator[list[Any]]) -> None:
        table.append(list(columns))
        table.extend(list(map(_count_or_text, row, columns.values())) for row in rows)

    table: Table = []
    write_table(resolutions(), "posts", save)
    return table


def _count_or_text(value: Any, kind: type) -> Any:
    """Convert a count, such as likes, to an int. A long id stays text, since a spreadsheet would round it."""
    return int(value) if kind is int and value and len(str(value)) <= SPREADSHEET_DIGITS else value


def hits_table(session: Session, shown: Iterable[PageHit], searched: Rows) -> Table:
    """Return the rows of `search --to csv` for the hits that the page shows, reusing those in `searched`."""
    table: Table = [hits.COLUMNS]
    resolution_of = lru_cache(maxsize=1)(session.resolution)
    for thread, post, reason, confidence in shown:
        if not (row := searched.get((thread, post))):
            resolution = resolution_of(thread)
            row = post_cells(resolution, resolution.document.posts[post])
            row.update(reason=reason, resolved=resolution.resolved_posts[post], confidence=confidence)
        table.append([row.get(column) for column in hits.COLUMNS])
    return table


def entities_table(session: Session) -> Table:
    session.submit(session.count_entities).result()
    rows = (entity | {"aliases": "; ".join(entity["aliases"])} for entity in session.store.entities())
    return [list(listing.COLUMNS), *([row[column] for column in listing.COLUMNS] for row in rows)]


def as_csv(table: Table) -> bytes:
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in table)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def as_xlsx(table: Table) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row, values in enumerate(table):
            for column, value in enumerate(values):
                if isinstance(value, str):  # `write` would take some texts for formulas or links
                    fault = value and sheet.write_string(row, column, LONE_SURROGATE.sub("\ufffd", value))
                else:
                    fault = sheet.write(row, column, value)
                if fault:
                    raise EvocorefError(f"row {row + 1:,} is beyond the limits of xlsx. Download CSV")
    return file.getvalue()
