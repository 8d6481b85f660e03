"""Checks for a column of parents that holds authors, or that was not recognised."""

import logging
import re
import shlex
from collections.abc import Mapping

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats.columns import NO_ID, NULLS
from evocoref.formats.entries import Entry

SAMPLE = 5000  # how many posts are checked
LONG_ID = 5  # characters; a count may equal a shorter one by chance
_LINK = re.compile(r"reply|replied|parent|respon|respuesta|answer|padre|referen|child_?of", re.IGNORECASE)
_SURE_LINK = re.compile(r"reply.?to|(?<![a-z])parent|thread.?ts", re.IGNORECASE)
_NO_LINK = re.compile(r"count|num|total|user|author|name|^is_?|^has_?", re.IGNORECASE)


class AuthorsAsParentsCheck:
    """Raises an error if the parents in a generic table or JSON file are authors, and not ids."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._authors: set[str | None] = set()
        self._replies: dict[str, Entry] = {}  # the first reply to each parent

    def add(self, entry: Entry) -> None:
        if not entry.platform and len(self._ids) < SAMPLE:
            self._ids.add(entry.post.id)
            self._authors.add(entry.post.author)
            if entry.post.parent and entry.post.parent not in NO_ID:
                self._replies.setdefault(entry.post.parent, entry)

    def check(self, columns: Mapping[str, Mapping[str, None]]) -> None:
        authors = {name for name in self._authors if name and not (name.isdigit() and len(name) < LONG_ID)}
        people = [name for name in self._replies if name.startswith("@") or name in authors]
        if len(people) > len(self._replies.keys() & self._ids):
            entry, column = self._replies[people[0]], next(iter(columns.get("parent", ["parent"])))
            cause = f'the column "{column}" holds authors, such as {people[0]!r:.40}, and not ids of posts'
            fix = 'Name the right one with --parent-column, or rename this one "addressee"'
            raise InputError(entry.source, entry.line, f"{cause}. {fix}")


class MissedLinkCheck:
    """Warns if no reply found its parent but some column looks like a link, or if ids are missing."""

    def __init__(self) -> None:
        self._linked, self._has_parents, self._source = False, False, ""
        self._ids: set[str] = set()
        self._values: dict[str, set[str]] = {}
        self._with_gaps: set[str] = set()  # the columns with an empty cell
        self._not_ids: set[str] = set()  # the columns with a value that is not an earlier post's id

    def add(self, document: Document) -> None:
        ids = {post.id for post in document.posts}
        self._linked = self._linked or any(post.parent in ids for post in document.posts)
        self._has_parents = self._has_parents or any(post.parent for post in document.posts)
        self._source = self._source or document.source
        for post in document.posts if not self._linked and len(self._ids) < SAMPLE else ():
            for name, cell in post.columns.items():
                value = cell.strip().removesuffix(".0")
                if value.lower() in NULLS:
                    self._with_gaps.add(name)
                elif value.lower() not in (*NO_ID, "true", post.id):
                    self._values.setdefault(name, set()).add(value)
                    if value not in self._ids:
                        self._not_ids.add(name)
            self._ids.add(post.id)

    def warn(self, columns: Mapping[str, object]) -> None:
        name = next(filter(self._is_link, self._values), None)
        if name is not None and not self._linked and len(self._ids) > 1:
            cause = f'no reply link was found, but the column "{name}" looks like one'
            fix = f"If it holds each post's parent, add --parent-column {shlex.quote(name)}"
        elif self._has_parents and "parent" in columns and "id" not in columns:
            cause = "posts name their parents, but no column of ids was found, so rows are counted from 1"
            fix = "If a column holds the ids, add --id-column"
        else:
            return
        logging.getLogger("evocoref").warning("%s: %s. %s", self._source, cause, fix)

    def _is_link(self, name: str) -> bool:
        values = self._values[name]
        found = values & self._ids
        if 2 * len(found) > len(values) and min(map(len, found)) >= LONG_ID:
            return True
        named = _SURE_LINK.search(name) or (_LINK.search(name) and (found or "id" in name.lower()))
        points_back = name in self._with_gaps and name not in self._not_ids
        return bool(named or points_back) and not _NO_LINK.search(name)
