"""Noticing that replies are not linked as the input meant: a column is overlooked, or holds no ids."""

import re
import shlex

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats.columns import NO_ID, NULLS
from evocoref.formats.entries import Entry

SAMPLE = 5000  # posts
LONG_ID = 5  # characters; a count may equal a shorter one by chance
_LINK = re.compile(r"reply|replied|parent|respon|respuesta|answer|padre|referen|child_?of", re.IGNORECASE)
_SURE_LINK = re.compile(r"reply.?to|(?<![a-z])parent|thread.?ts", re.IGNORECASE)
_NO_LINK = re.compile(r"count|num|total|user|author|name|^is_?|^has_?", re.IGNORECASE)


class ParentSample:
    """The first posts of users' own tables and JSON, to tell whether their parents are people."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._authors: set[str | None] = set()
        self._replies: dict[str, Entry] = {}  # the first to each parent

    def see(self, entry: Entry) -> None:
        if not entry.platform and len(self._ids) < SAMPLE:
            self._ids.add(entry.post.id)
            self._authors.add(entry.post.author)
            if entry.post.parent and entry.post.parent not in NO_ID:
                self._replies.setdefault(entry.post.parent, entry)

    def check(self, column: str) -> None:
        people = [
            name
            for name in self._replies
            if name.startswith("@")
            or (name in self._authors and not (name.isdigit() and len(name) < LONG_ID))
        ]
        if len(people) > len(self._replies.keys() & self._ids):
            entry = self._replies[people[0]]
            cause = f'the column "{column}" holds authors, such as {people[0]!r:.40}, and not ids of posts'
            fix = 'Name the right one with --parent-column, or rename this one "addressee"'
            raise InputError(entry.source, entry.line, f"{cause}. {fix}")


class LinkWatch:
    def __init__(self) -> None:
        self._linked, self._has_parents, self._source = False, False, ""
        self._ids: set[str] = set()
        self._values: dict[str, set[str]] = {}
        self._gapped: set[str] = set()  # the columns with an empty cell
        self._unseen: set[str] = set()  # those with a value that is no earlier post's id

    def see(self, document: Document) -> None:
        ids = {post.id for post in document.posts}
        self._linked = self._linked or any(post.parent in ids for post in document.posts)
        self._has_parents = self._has_parents or any(post.parent for post in document.posts)
        self._source = self._source or document.source
        for post in document.posts if not self._linked and len(self._ids) < SAMPLE else ():
            for name, cell in post.columns.items():
                value = cell.strip().removesuffix(".0")
                if value.lower() in NULLS:
                    self._gapped.add(name)
                elif value.lower() not in (*NO_ID, "true", post.id):
                    self._values.setdefault(name, set()).add(value)
                    if value not in self._ids:
                        self._unseen.add(name)
            self._ids.add(post.id)

    def warning(self, has_id_column: bool) -> str | None:
        name = next(filter(self._is_link, self._values), None)
        if name is not None and not self._linked and len(self._ids) > 1:
            cause = f'no reply link was found, but the column "{name}" looks like one'
            flag = f"--parent-column {shlex.quote(name)}"
            return f"{self._source}: {cause}. If it holds each post's parent, add {flag}"
        if self._has_parents and not has_id_column:
            cause = "posts name their parents, but no column of ids was found, so rows are counted from 1"
            return f"{self._source}: {cause}. If a column holds the ids, add --id-column"
        return None

    def _is_link(self, name: str) -> bool:
        values = self._values[name]
        found = values & self._ids
        if 2 * len(found) > len(values) and min(map(len, found)) >= LONG_ID:
            return True
        named = _SURE_LINK.search(name) or (_LINK.search(name) and (found or "id" in name.lower()))
        points_back = name in self._gapped and name not in self._unseen
        return bool(named or points_back) and not _NO_LINK.search(name)
