"""Finds lines that start with ">", which on Reddit and in e-mail quote what someone else wrote."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from evocoref.document import Document

ANCESTORS = 20  # how many posts up the thread to look for the source of a quoted line
_LINE = re.compile(r"^>[> ]*(?<= )(.*)", re.MULTILINE)


def is_quoted(text: str, offset: int) -> bool:
    """Whether the character at an offset is in a quoted line."""
    return _LINE.match(text, text.rfind("\n", 0, offset) + 1) is not None


class QuotedLines:
    """A document's quoted lines, each with the post that it quotes."""

    def __init__(self, document: Document) -> None:
        self._posts = document.posts
        self._numbers = {post.id: number for number, post in enumerate(document.posts)}
        self._lines = [list(self._find(number)) for number in range(len(document.posts))]

    def at(self, post: int, offset: int) -> tuple[int, int | None] | None:
        """If an offset is in a quoted line: the line's start, and the quoted post if it was found."""
        place = bisect_right(self._lines[post], offset, key=lambda line: line[0]) - 1
        if place < 0:
            return None
        start, end, source = self._lines[post][place]
        return (start, source) if offset < end else None

    def _find(self, post: int) -> Iterator[tuple[int, int, int | None]]:
        for line in _LINE.finditer(self._posts[post].text):
            words, above, source = line[1].strip(" .…"), post, None
            for _ in range(ANCESTORS):
                above = self._numbers.get(self._posts[above].parent or "", -1)
                if above < 0:
                    break
                text = self._posts[above].text
                if (start := text.find(words)) >= 0 and not is_quoted(text, start):
                    source = above
                    break
            yield line.start(), line.end(), source
