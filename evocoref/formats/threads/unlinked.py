"""A warning for an input in which no reply found its parent, although a column looks like a link."""

import re

from evocoref.document import Document
from evocoref.formats.columns import NO_ID, NULLS

SAMPLE = 5000  # posts
LONG_ID = 5  # characters; a count may equal a shorter one by chance
_LINK = re.compile(r"reply|replied|parent|respon|respuesta|answer|padre|referen|child_?of", re.IGNORECASE)
_NO_LINK = re.compile(r"count|num|total|user|author|name|^is_?|^has_?", re.IGNORECASE)


class LinkWatch:
    def __init__(self) -> None:
        self._linked, self._source = False, ""
        self._ids: set[str] = set()
        self._values: dict[str, set[str]] = {}
        self._parents = 0

    def see(self, document: Document) -> None:
        ids = {post.id for post in document.posts}
        self._linked = self._linked or any(post.parent in ids for post in document.posts)
        for post in document.posts if not self._linked and len(self._ids) < SAMPLE else ():
            self._ids.add(post.id)
            self._parents += post.parent is not None
            self._source = self._source or document.source
            for name, value in post.columns.items():
                if (value := value.strip().removesuffix(".0")).lower() not in (
                    *NULLS,
                    *NO_ID,
                    "true",
                    post.id,
                ):
                    self._values.setdefault(name, set()).add(value)

    def warning(self, has_id_column: bool) -> str | None:
        if self._linked or len(self._ids) < 2:
            return None
        for name, values in self._values.items():
            found = values & self._ids
            named = _LINK.search(name) and not _NO_LINK.search(name) and (found or "id" in name.lower())
            if named or (2 * len(found) > len(values) and min(map(len, found)) >= LONG_ID):
                cause = f'no reply link was found, but the column "{name}" looks like one'
                return f"{self._source}: {cause}. If it holds each post's parent, add --parent-column {name}"
        if self._parents and not has_id_column:
            return (
                f"{self._source}: posts name their parents, but no column of ids was found. Add --id-column"
            )
        return None
