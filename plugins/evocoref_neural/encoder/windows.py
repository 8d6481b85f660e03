"""Tokenizing a thread and cutting it into windows, so that each reply is read after its ancestors.

A window holds a part of the tree of posts. Replies to one post share its positions and cannot see each
other, so a post with many replies is read once a window, and not once a reply.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document, Word
from evocoref.linguistics.wording import is_handle
from evocoref.voting.ballots import offsets_of, ranges
from evocoref.voting.candidates import NOWHERE, PostTree

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

AUTHOR_PIECES = 3  # enough to tell authors apart
WORD_CHARACTERS = 40  # a longer word is cut to this length
CONTEXT_SHARE = 5  # up to a fifth of a window repeats what came before its span
SPECIAL_PIECES = 2  # one opens each window, and one closes it
_LINK = re.compile(r"https?://|www\.", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


Spans = list[tuple[int, int]]  # ranges of a document's word pieces, each of which is encoded in one window


class Window(NamedTuple):
    pieces: NDArray  # indices into `TokenizedDocument.ids`: first the context, then the window's span
    context: int  # the number of context pieces
    positions: NDArray
    visible: NDArray  # bool (pieces, pieces): what each may attend to


class TokenizedDocument(NamedTuple):
    """A document as word pieces, with its posts in depth-first order."""

    ids: NDArray
    words: NDArray  # (words, 2): the range of each word's pieces, empty where it is not read
    before: NDArray  # for each piece, the one before it along its branch, or NOWHERE

    def spans(self, size: int) -> Spans:
        """Cover the pieces with spans of about equal length, each of which fits in a window of `size`."""
        context, total = _context_room(size), len(self.ids)
        count = max(1, -(-(total - context) // (size - SPECIAL_PIECES - context)))
        starts = [0, *(context + (total - context) * number // count for number in range(1, count))]
        return list(pairwise([*starts, total])) if total else []

    def word_means(self, states: NDArray) -> NDArray:
        """float16: the mean state of each word's pieces, or 0 for a word that is not read."""
        from scipy.sparse import csr_array

        first, end = self.words.T
        counts = end - first
        shares = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
        means = csr_array((shares, ranges(first, end), offsets_of(counts)), (len(counts), len(states)))
        return (means @ states.astype(np.float32)).astype(np.float16)

    def window(self, span: tuple[int, int], size: int) -> Window:
        context = self._context(*span, _context_room(size))
        pieces = np.array([*context, *range(*span)])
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
        """The pieces that precede a span. Where it has several branches, each gets a share of the room."""
        ends = sorted({piece for piece in self.before[start:stop].tolist() if NOWHERE < piece < start})
        found: set[int] = set()
        while ends and len(found) < room:
            found.update(ends[: room - len(found)])
            ends = [end for end in self.before[ends].tolist() if end != NOWHERE and end not in found]
        return sorted(found)


def _context_room(size: int) -> int:
    return (size - SPECIAL_PIECES) // CONTEXT_SHARE


def pieces_in(spans: Spans) -> NDArray:
    return ranges(*np.array(spans, np.int64).reshape(-1, 2).T)


def tokenize(document: Document, tokenizer: "Tokenizer", separator: int) -> TokenizedDocument:
    """Tokenize the posts. A reply opens with `separator`, and with its author if the thread has several."""
    words: defaultdict[int, list[Word]] = defaultdict(list)
    for sentence in document.sentences:
        words[sentence.post] += sentence.words
    firsts = offsets_of([len(words[post]) for post in range(len(document.posts))])
    tree, several_authors = PostTree(document), len({post.author for post in document.posts}) > 1
    colon = _encode(tokenizer, "a:").ids[-1:]  # as it is after a word
    ids: list[int] = []
    before: list[int] = []
    word_pieces, last = np.zeros((firsts[-1], 2), np.int64), {NOWHERE: NOWHERE}
    for number in (post for post, entering in tree.walk() if entering):
        post, above = document.posts[number], last[tree.parents[number]]
        text, offsets = _cleaned(post.text, words[number])
        last[number] = above
        if not text:
            continue
        opening = [separator] if above != NOWHERE else []
        if several_authors and post.author:
            opening += _encode(tokenizer, " " + post.author[:WORD_CHARACTERS]).ids[:AUTHOR_PIECES]
            opening += colon
        pieces, first = _encode(tokenizer, text), len(ids)
        starts, ends = np.reshape(pieces.offsets, (-1, 2)).T
        local = np.stack([ends.searchsorted(offsets[:, 0], "right"), starts.searchsorted(offsets[:, 1])], 1)
        read = (offsets[:, 1] > offsets[:, 0]) & (local[:, 1] > local[:, 0])
        word_pieces[firsts[number] : firsts[number + 1]] = (local + first + len(opening)) * read[:, None]
        ids += opening + pieces.ids
        if len(ids) > first:
            before += [above, *range(first, len(ids) - 1)]
            last[number] = len(ids) - 1
    return TokenizedDocument(np.array(ids, np.int64), word_pieces, np.array(before, np.int64))


def _encode(tokenizer: "Tokenizer", text: str) -> "Encoding":
    return tokenizer.encode(_SURROGATE.sub("?", text), add_special_tokens=False)


def _cleaned(text: str, words: Sequence[Word]) -> tuple[str, NDArray]:
    """A post without its links and its row of opening handles, and each word's offsets in that."""
    parts, offsets, length, end, opening = [], [], 0, -1, True
    for word in words:
        opening = opening and (is_handle(word.form) or word.form == ".")
        written = "" if opening or _LINK.match(word.form) else text[word.start : word.end][:WORD_CHARACTERS]
        if written:
            parts.append(written if word.start == end else " " + written)
            length, end = length + len(parts[-1]), word.end
        offsets.append((length - len(written), length))
    return "".join(parts), np.reshape(offsets, (-1, 2))
