"""Laying a thread out for a transformer, so that each reply is read after its own ancestors.

A window holds a part of the tree of posts. Replies to one post share its positions and cannot see each
other, so a post with many replies is read once a window, and not once a reply.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document, Word
from evocoref.linguistics.wording import is_handle
from evocoref.voting.ballots import offsets_of
from evocoref.voting.candidates import NOWHERE, PostTree

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

AUTHOR_PIECES = 3  # enough to tell authors apart
WORD_CHARACTERS = 40  # of a longer word, the rest is not read
CONTEXT_SHARE = 5  # up to one in so many of a window's pieces repeat what came before it
_LINK = re.compile(r"https?://|www\.", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


class Window(NamedTuple):
    pieces: NDArray  # numbers in `Layout.ids`: first the context, then those that this window is for
    context: int
    positions: NDArray
    visible: NDArray  # bool (pieces, pieces): what each may attend to


@dataclass(frozen=True)
class Layout:
    """A document as word pieces, its posts in depth-first order."""

    ids: NDArray
    words: NDArray  # (words, 2): the range of each word's pieces, empty where it is not read
    before: NDArray  # for each piece, the one before it along its branch, or NOWHERE

    def cuts(self, size: int) -> list[tuple[int, int]]:
        """Ranges of about equal length that cover the pieces. Each fits in `size` with its context."""
        context, total = size // CONTEXT_SHARE, len(self.ids)
        count = max(1, -(-(total - context) // (size - context)))
        cuts = [0, *(context + (total - context) * number // count for number in range(1, count)), total]
        return list(pairwise(cuts)) if total else []

    def windows(self, size: int, cuts: Sequence[tuple[int, int]] | None = None) -> Iterator[Window]:
        """A window for each of its `cuts`, or for some of them."""
        return (self._window(*cut, size // CONTEXT_SHARE) for cut in cuts or self.cuts(size))

    def _window(self, start: int, stop: int, room: int) -> Window:
        context = self._context(start, stop, room)
        pieces = np.array([*context, *range(start, stop)])
        # The context has gaps, and a piece whose predecessor is in one follows the latest that is there.
        before = pieces.searchsorted(self.before[pieces], "right") - 1
        opens_run = (before != np.arange(len(pieces)) - 1) | (before == NOWHERE)
        positions, visible = np.zeros(len(pieces), np.int64), np.zeros((len(pieces), len(pieces)), bool)
        for first, end in pairwise([*np.flatnonzero(opens_run).tolist(), len(pieces)]):
            if (parent := before[first]) != NOWHERE:
                positions[first:end] = positions[parent] + 1
                visible[first:end, : parent + 1] = visible[parent, : parent + 1]
            positions[first:end] += np.arange(end - first)
            # Looking ahead, a piece sees the rest of its post, the first reply to it, and so on down.
            visible[first:end, first:end] = True
        return Window(pieces, len(context), positions, visible)

    def _context(self, start: int, stop: int, room: int) -> list[int]:
        """The pieces above a window. Where it holds several branches, each gets a share of the room."""
        ends = sorted({own for own in self.before[start:stop].tolist() if NOWHERE < own < start})
        found: set[int] = set()
        while ends and len(found) < room:
            found.update(ends[: room - len(found)])
            ends = [own for own in self.before[ends].tolist() if own != NOWHERE and own not in found]
        return sorted(found)


def lay_out(document: Document, tokenizer: "Tokenizer", separator: int) -> Layout:
    """A reply opens with `separator`. Where there are several authors, each post then names its own."""
    words: defaultdict[int, list[Word]] = defaultdict(list)
    for sentence in document.sentences:
        words[sentence.post] += sentence.words
    firsts = offsets_of([len(words[post]) for post in range(len(document.posts))])
    tree, marked = PostTree(document), len({post.author for post in document.posts}) > 1
    colon = _encode(tokenizer, "a:").ids[-1:]  # as it is after a word
    ids: list[int] = []
    before: list[int] = []
    ranges, last = np.zeros((firsts[-1], 2), np.int64), {NOWHERE: NOWHERE}
    for number in (post for post, entering in tree.walk() if entering):
        post, above = document.posts[number], last[tree.parents[number]]
        text, spans = _readable(post.text, words[number])
        last[number] = above
        if not text:
            continue
        opening = [separator] if above != NOWHERE else []
        if marked and post.author:
            opening += _encode(tokenizer, " " + post.author[:WORD_CHARACTERS]).ids[:AUTHOR_PIECES]
            opening += colon
        pieces, first = _encode(tokenizer, text), len(ids)
        starts, ends = np.reshape(pieces.offsets, (-1, 2)).T
        own = np.stack([ends.searchsorted(spans[:, 0], "right"), starts.searchsorted(spans[:, 1])], 1)
        read = (spans[:, 1] > spans[:, 0]) & (own[:, 1] > own[:, 0])
        ranges[firsts[number] : firsts[number + 1]] = (own + first + len(opening)) * read[:, None]
        ids += opening + pieces.ids
        if len(ids) > first:
            before += [above, *range(first, len(ids) - 1)]
            last[number] = len(ids) - 1
    return Layout(np.array(ids, np.int64), ranges, np.array(before, np.int64))


def _encode(tokenizer: "Tokenizer", text: str) -> "Encoding":
    return tokenizer.encode(_SURROGATE.sub("?", text), add_special_tokens=False)


def _readable(text: str, words: Sequence[Word]) -> tuple[str, NDArray]:
    """A post without its links and its row of opening handles, and each word's offsets in that."""
    parts, spans, length, end, opening = [], [], 0, -1, True
    for word in words:
        opening = opening and (is_handle(word.form) or word.form == ".")
        written = "" if opening or _LINK.match(word.form) else text[word.start : word.end][:WORD_CHARACTERS]
        if written:
            parts.append(written if word.start == end else " " + written)
            length, end = length + len(parts[-1]), word.end
        spans.append((length - len(written), length))
    return "".join(parts), np.reshape(spans, (-1, 2))
