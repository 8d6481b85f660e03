"""Requests to an encoder, the windows that they are cut into, and batches of those windows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.ballots import ranges
from evocoref_neural.encoder.windows import Spans, TokenizedDocument, Window

MIN_ATTENTION = 1e-4  # a smaller weight counts as this much
LOG_RANGE = -float(np.log(MIN_ATTENTION))


class EncoderRequest(NamedTuple):
    """A document's word pieces, and the pairs of mentions between which attention is wanted."""

    tokens: TokenizedDocument
    sources: NDArray  # for each mention, the word whose attention is read
    targets: NDArray  # (mentions, 2): the range of words whose received attention is summed
    anaphors: NDArray
    antecedents: NDArray

    def arrays(self) -> tuple[NDArray, ...]:
        """All its arrays, in the order that cache keys and files of training examples fix."""
        return *self.tokens, *self[1:]


class WindowInput(NamedTuple):
    """The part of a request that lies in one window."""

    request: int  # its index among the requests
    window: Window
    ids: NDArray
    sources: NDArray  # for each mention in the window, the index of its source piece there
    targets: NDArray  # bool (pieces, mentions)
    pairs: NDArray  # the indices of the request's pairs whose anaphor is in this window's span
    ends: NDArray  # (2, pairs): their mentions, numbered within the window


class WindowBatch(NamedTuple):
    """The input of a runner: windows padded to one length."""

    ids: NDArray  # (windows, pieces)
    positions: NDArray  # from 0
    visible: NDArray  # bool (windows, pieces, pieces): the attention mask
    sources: NDArray  # (windows, mentions): each mention's source piece
    targets: NDArray  # float32 (windows, pieces, mentions): 1 for each mention's target pieces


class BatchOutput(NamedTuple):
    """The output of a runner."""

    states: NDArray  # (windows, pieces, width), of the last layer that is run
    attention: NDArray  # (windows, the heads of each watched layer in turn, mentions, mentions)


class WindowOutput(NamedTuple):
    """The encoder's output for one window, without its context and padding."""

    request: int
    pieces: slice  # of the document
    states: NDArray  # of those pieces
    pairs: NDArray  # as in `WindowInput`
    attention: NDArray  # uint8 (pairs, 2 * heads): to the antecedent and back, on a log scale from 1 to 255


def window_inputs(number: int, request: EncoderRequest, spans: Spans, size: int) -> Iterator[WindowInput]:
    """Cut a request into a window for each span. `size` counts the two special pieces."""
    tokens = request.tokens
    first, end = tokens.words[request.sources].T
    sources = np.where(end > first, first, -1)
    target_words = tokens.words[request.targets - [0, 1]]
    # A word that is not read has the range (0, 0), and the source stands in for it.
    starts = np.where(target_words[:, 0, 1] > 0, target_words[:, 0, 0], first)
    stops = np.maximum(target_words[:, 1, 1], end)
    mentions_at, pairs_at = _PieceIndex(sources), _PieceIndex(sources[request.anaphors])
    for span in spans:
        window = tokens.window(span, size)
        pieces = window.pieces
        mentions, pairs = np.sort(mentions_at(pieces)), pairs_at(pieces[window.context :])
        pairs = pairs[np.isin(request.antecedents[pairs], mentions)]
        ends = mentions.searchsorted([request.anaphors[pairs], request.antecedents[pairs]])
        targets = (pieces[:, None] >= starts[mentions]) & (pieces[:, None] < stops[mentions])
        source_pieces = pieces.searchsorted(sources[mentions])
        yield WindowInput(number, window, tokens.ids[pieces], source_pieces, targets, pairs, ends)


class _PieceIndex:
    """Finds the items at some pieces, without a pass over all the items of a long document."""

    def __init__(self, pieces: NDArray) -> None:
        self._order = np.argsort(pieces, kind="stable")
        self._sorted = pieces[self._order]

    def __call__(self, pieces: NDArray) -> NDArray:
        starts, stops = self._sorted.searchsorted(pieces), self._sorted.searchsorted(pieces, "right")
        return self._order[ranges(starts, stops)]


def padded_batch(inputs: Sequence[WindowInput], length: int, opening: int, closing: int) -> WindowBatch:
    """Put each window between the two special pieces, each of which sees one branch of it."""
    mentions = max(1, *(len(item.sources) for item in inputs))
    batch = WindowBatch(
        np.full((len(inputs), length), closing),
        np.zeros((len(inputs), length), np.int64),
        np.zeros((len(inputs), length, length), bool),
        np.zeros((len(inputs), mentions), np.int64),
        np.zeros((len(inputs), length, mentions), np.float32),
    )
    for row, (_, window, ids, sources, targets, _, _) in enumerate(inputs):
        inside, last = slice(1, len(ids) + 1), len(ids) + 1
        batch.ids[row, 0], batch.ids[row, inside] = opening, ids
        batch.positions[row, inside] = window.positions + 1
        batch.positions[row, last] = window.positions.max() + 2
        batch.visible[row, inside, inside] = window.visible
        batch.visible[row, :, [0, last]] = True
        batch.visible[row, 0, inside] = window.visible[0]
        batch.visible[row, last, inside] = window.visible[window.positions.argmax()]
        batch.sources[row, : len(sources)] = sources + 1
        batch.targets[row, inside, : len(sources)] = targets
    return batch


def window_output(item: WindowInput, states: NDArray, attention: NDArray) -> WindowOutput:
    """Pick a window's results from its row of a `BatchOutput`."""
    pieces, context, (later, earlier) = item.window.pieces, item.window.context, item.ends
    weights = np.concatenate([attention[:, later, earlier], attention[:, earlier, later]])
    scaled = 1 + np.log(np.clip(weights, MIN_ATTENTION, 1)) / LOG_RANGE
    span, as_bytes = slice(pieces[context], pieces[-1] + 1), (1.5 + 254 * scaled).T.astype(np.uint8)
    return WindowOutput(item.request, span, states[1 + context : 1 + len(pieces)], item.pairs, as_bytes)
