"""Reading documents from files of any supported format, and from Python values."""

import logging
import os
import reprlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

from evocoref.document import Document, Post
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.columns import find_columns
from evocoref.formats.corpora.brackets import read_marks
from evocoref.formats.corpora.standoff import ReferentLabel, StandoffLabels, warn_of_absent
from evocoref.formats.entries import Entry, Item, with_source
from evocoref.formats.folders import list_files
from evocoref.formats.options import ReadOptions
from evocoref.formats.posts import read_posts
from evocoref.formats.readers import text_document
from evocoref.formats.sources import read_files
from evocoref.formats.threads.link_checks import AuthorsAsParentsCheck, MissedLinkCheck
from evocoref.formats.threads.spool import Spool
from evocoref.runtime.files import source_name

log = logging.getLogger("evocoref")


def read_documents(
    paths: Sequence[str | Path], *, gold: bool = False, options: ReadOptions | None = None
) -> Iterator[Document]:
    """Yield the documents in files and folders; "-" is standard input.

    `gold` reads bracket labels in posts or, if a labels file is among the inputs, keeps the threads that it
    labels. Files of whole documents come first, in order. Threads of loose posts follow, since any file may
    add to them. A fault is raised after the documents that were read before it.
    """
    options = options or ReadOptions()
    items = read_files(paths, options)
    if not gold:
        yield from assemble((item for item in items if not isinstance(item, ReferentLabel)), options)
        return
    standoff, partial = StandoffLabels(), {file.resolve() for file in list_files(options.partial)}
    partial_sources = {source_name(file) for file in list_files(paths) if file.resolve() in partial}
    for document in assemble(_collect_labels(items, standoff), options):
        document.labelled, document.partial = True, document.source in partial_sources
        with options.catching_faults():
            if document.sentences or not standoff.given:
                read_marks(document)
                yield document
            elif standoff.mark(document):
                yield document
    warn_of_absent(standoff.unmatched())


def _collect_labels(items: Iterable[Item | ReferentLabel], standoff: StandoffLabels) -> Iterator[Item]:
    """Move labels into `standoff`. Unparsed documents are held back, since a later file may label them."""
    held_back = []
    for item in items:
        if isinstance(item, ReferentLabel):
            standoff.add(item)
        elif isinstance(item, Document) and not item.sentences:
            held_back.append(item)
        else:
            yield item
    yield from held_back


def documents_from(posts: str | Iterable[Mapping[str, Any] | Post]) -> list[Document]:
    """Return the threads among posts given as `Post` objects or as mappings, or one document for a string."""
    return list(documents_in([[posts] if isinstance(posts, Mapping | Post) else posts], {}))


def documents_in(inputs: Iterable[Any], columns: Mapping[str, str]) -> Iterator[Document]:
    """Yield the threads among texts, documents, lists of posts and loose posts, in order.

    Loose posts that follow one another may reply to each other, so they are threaded together.
    """

    def threads(posts: Iterable[tuple[int, Any]], in_input_order: bool = False) -> Iterator[Document]:
        items = with_source(read_posts(posts, "the posts", ReadOptions(columns=columns)), "the posts")
        return assemble(items, ReadOptions(), in_input_order)

    for are_loose, run in groupby(enumerate(inputs, 1), lambda item: _may_be_linked(item[1], columns)):
        if are_loose:
            yield from threads(run, in_input_order=True)
            continue
        for number, item in run:
            if isinstance(item, Document):
                yield item
            elif isinstance(item, str):
                yield text_document([item], "the text", "1")
            elif isinstance(item, Iterable) and not isinstance(item, bytes):
                yield from threads(enumerate([item] if isinstance(item, Mapping) else item, 1))
            else:
                fix = 'Give a text, a dict, a list of posts or a Document. Use "" for a missing text'
                if isinstance(item, os.PathLike):
                    fix = "To resolve files, give evocoref.read_documents(paths)"
                raise EvocorefError(f"item {number} is {reprlib.repr(item)}. {fix}")


def _may_be_linked(item: Any, columns: Mapping[str, str]) -> bool:
    fields = find_columns(item, columns) if isinstance(item, Mapping) else {}
    return isinstance(item, Post) or not fields.keys().isdisjoint(("id", "parent", "thread", "quoted"))


def assemble(items: Iterable[Item], options: ReadOptions, in_input_order: bool = False) -> Iterator[Document]:
    """Turn what readers yield into documents: join entries into threads, and count everything."""
    faults: list[InputError] = []
    missed_link = MissedLinkCheck()
    try:
        for item in _threaded(items, options, in_input_order):
            if not isinstance(item, InputError):
                options.tally.add(item)
            elif options.skip_bad:
                options.report(item)
            else:
                faults.append(item)
            if isinstance(item, Document):
                missed_link.add(item)
                yield item
    except sqlite3.OperationalError as error:
        fix = "Free some space, or set TMPDIR to another folder"
        raise EvocorefError(f"The posts cannot be sorted on disk ({error}). {fix}") from error
    if faults:
        raise faults[0]
    missed_link.warn(options.tally.columns)


def _threaded(items: Iterable[Item], options: ReadOptions, in_input_order: bool) -> Iterator[Any]:
    """Pass on all items but entries, and then the entries' threads. A fault ends the reading early."""
    parents, undated = AuthorsAsParentsCheck(), None
    with closing(Spool(in_input_order)) as spool:
        for item in items:
            if isinstance(item, Entry):
                spool.add(item)
                parents.add(item)
                undated = undated or (item if item.ambiguous_date else None)
                continue
            yield item
            if isinstance(item, InputError) and not options.skip_bad:
                break
        else:
            parents.check(options.tally.columns)
        yield from spool.documents()
    if undated:
        cause = f"dates such as {undated.ambiguous_date!r:.30} are ambiguous, so replies are ordered by id"
        fix = "To order them by time, write dates as 2024-05-31"
        log.warning("%s", InputError(undated.source, undated.line, f"{cause}. {fix}"))
