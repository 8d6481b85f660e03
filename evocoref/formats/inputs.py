"""Reading documents from files of any supported format, and from Python values."""

import logging
import os
import reprlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from evocoref.document import Document, Post
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.columns import find_columns
from evocoref.formats.corpora.brackets import read_marks
from evocoref.formats.corpora.standoff import Referent, StandoffLabels, warn_of_absent
from evocoref.formats.entries import Entry
from evocoref.formats.folders import list_files as list_files
from evocoref.formats.options import ReadOptions
from evocoref.formats.posts import Item, read_posts
from evocoref.formats.readers import text_document
from evocoref.formats.sources import from_source, read_files
from evocoref.formats.threads.spool import Spool
from evocoref.formats.threads.unlinked import LinkWatch, ParentSample
from evocoref.runtime.files import source_name

log = logging.getLogger("evocoref")


def read_documents(
    paths: Sequence[str | Path], *, gold: bool = False, options: ReadOptions | None = None
) -> Iterator[Document]:
    """The documents in files and folders; "-" is standard input.

    `gold` reads bracket labels in posts or, if a labels file is among the inputs, keeps the threads that it
    labels. Files of whole documents come first, in order. Threads of loose posts follow, since any file may
    add to them. A fault is raised after the documents that were read before it.
    """
    options = options or ReadOptions()
    if not gold:
        posts = (item for item in read_files(paths, options) if not isinstance(item, Referent))
        yield from assemble(posts, options)
        return
    standoff, partial = StandoffLabels(), {file.resolve() for file in list_files(options.partial)}
    partial_sources = {source_name(file) for file in list_files(paths) if file.resolve() in partial}
    for document in assemble(_set_labels_aside(read_files(paths, options), standoff), options):
        document.labelled, document.partial = True, document.source in partial_sources
        try:
            if standoff.given and not document.sentences:
                if not standoff.mark(document):
                    continue
            else:
                read_marks(document)
        except InputError as fault:
            options.report(fault)
        else:
            yield document
    warn_of_absent(standoff.unmatched())


def _set_labels_aside(items: Iterable[Item | Referent], standoff: StandoffLabels) -> Iterator[Item]:
    """Whole documents that are not parsed come last, since a later file may hold their labels."""
    waiting = []
    for item in items:
        if isinstance(item, Referent):
            standoff.add(item)
        elif isinstance(item, Document) and not item.sentences:
            waiting.append(item)
        else:
            yield item
    yield from waiting


def documents_from(posts: str | Iterable[Mapping[str, Any] | Post]) -> list[Document]:
    """The threads among posts given as `Post` objects or as mappings, or one document for a string."""
    if isinstance(posts, str):
        document = text_document([posts], "the text", "1")
        document.posts[0].text = posts
        return [document]
    return _threads_of(posts, {})


def _threads_of(posts: Any, columns: Mapping[str, str]) -> list[Document]:
    values = [posts] if isinstance(posts, Mapping | Post) else posts
    items = read_posts(enumerate(values, 1), "the posts", columns)
    return list(assemble(from_source(items, "the posts"), ReadOptions()))


def documents_in(inputs: Iterable[Any], columns: Mapping[str, str]) -> Iterator[Document]:
    """The threads among texts, documents, lists of posts and loose posts, in order.

    Loose posts that follow one another may reply to each other, so they are threaded together.
    """
    numbered = enumerate(inputs, 1)
    for loose, run in groupby(numbered, lambda item: _may_be_linked(item[1], columns)):
        if loose:
            items = from_source(read_posts(run, "the posts", columns), "the posts")
            yield from assemble(items, ReadOptions(), in_input_order=True)
            continue
        for number, item in run:
            if isinstance(item, Document):
                yield item
            elif isinstance(item, Iterable) and not isinstance(item, bytes):
                yield from documents_from(item) if isinstance(item, str) else _threads_of(item, columns)
            else:
                raise EvocorefError(f"item {number} is {reprlib.repr(item)}. {_what_to_give(item)}")


def _may_be_linked(item: Any, columns: Mapping[str, str]) -> bool:
    fields = find_columns(item, columns) if isinstance(item, Mapping) else {}
    return isinstance(item, Post) or not fields.keys().isdisjoint(("id", "parent", "thread", "quoted"))


def _what_to_give(item: Any) -> str:
    if isinstance(item, os.PathLike):
        return "To resolve files, give evocoref.read_documents(paths)"
    return 'Give a text, a post as a dict, a list of posts or a Document. Use "" for a missing text'


def assemble(items: Iterable[Item], options: ReadOptions, in_input_order: bool = False) -> Iterator[Document]:
    fault, tally, watch = None, options.tally, LinkWatch()
    parents, undated = ParentSample(), None
    try:
        with closing(Spool(in_input_order)) as spool:

            def until_fault() -> Iterator[Item]:
                for item in items:
                    yield item
                    if fault:
                        return
                parents.check(next(iter(tally.columns.get("parent", ["parent"]))))

            for item in chain(until_fault(), spool.documents()):
                if isinstance(item, Entry):
                    spool.add(item)
                    parents.see(item)
                    undated = undated or (item if item.unread_date else None)
                elif isinstance(item, Document):
                    tally.add(item)
                    watch.see(item)
                    yield item
                elif not isinstance(item, InputError):
                    tally.note(item)
                elif options.skip_bad:
                    options.report(item)
                else:
                    fault = fault or item
    except sqlite3.OperationalError as error:
        raise EvocorefError(
            f"The posts cannot be sorted on disk ({error}). Free some space, or set TMPDIR to another folder"
        ) from error
    if fault:
        raise fault
    if warning := watch.warning(has_id_column="id" in tally.columns or "parent" not in tally.columns):
        log.warning("%s", warning)
    if undated:
        cause = f"dates such as {undated.unread_date!r:.30} are ambiguous, so replies are ordered by id"
        fix = "To order them by time, write dates as 2024-05-31"
        log.warning("%s", InputError(undated.source, undated.line, f"{cause}. {fix}"))
