"""From a request to the windows that answer it, and from their outputs back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.encoder.runner import Batch, Output
from evocoref_neural.encoder.windows import Layout, Window

LEAST_ATTENTION = 1e-4  # less counts as none
LOG_RANGE = -float(np.log(LEAST_ATTENTION))


class Request(NamedTuple):
    """A document's pieces, and the pairs of mentions between which attention is wanted."""

    layout: Layout
    sources: NDArray  # for each mention, the word that attends for it
    targets: NDArray  # (mentions, 2): the range of words that are attended to as it
    anaphors: NDArray
    antecedents: NDArray


class Job(NamedTuple):
    request: int
    window: Window
    ids: NDArray
    sources: NDArray  # places in the window, for the mentions that it holds
    targets: NDArray
    pairs: NDArray  # those whose anaphor this window is for
    ends: NDArray  # (2, pairs): their mentions, numbered within the window


def jobs_of(number: int, request: Request, windows: Iterable[Window]) -> Iterator[Job]:
    layout = request.layout
    first, end = layout.words[request.sources].T
    sources = np.where(end > first, first, -1)
    target_words = layout.words[request.targets - [0, 1]]
    # A word that is not read has the range (0, 0), and the source stands in for it.
    starts = np.where(target_words[:, 0, 1] > 0, target_words[:, 0, 0], first)
    stops = np.maximum(target_words[:, 1, 1], end)
    mentions_at, pairs_at = _ByPiece(sources), _ByPiece(sources[request.anaphors])
    for window in windows:
        pieces = window.pieces
        held, pairs = np.sort(mentions_at(pieces)), pairs_at(pieces[window.context :])
        pairs = pairs[np.isin(request.antecedents[pairs], held)]
        ends = held.searchsorted([request.anaphors[pairs], request.antecedents[pairs]])
        targets = (pieces[:, None] >= starts[held]) & (pieces[:, None] < stops[held])
        yield Job(
            number, window, layout.ids[pieces], pieces.searchsorted(sources[held]), targets, pairs, ends
        )


class _ByPiece:
    """Finds the items at some pieces, without a pass over a long document's others."""

    def __init__(self, pieces: NDArray) -> None:
        self._order = np.argsort(pieces, kind="stable")
        self._sorted = pieces[self._order]

    def __call__(self, pieces: NDArray) -> NDArray:
        return self._order[
            spread_out(self._sorted.searchsorted(pieces), self._sorted.searchsorted(pieces, "right"))
        ]


def spread_out(starts: NDArray, stops: NDArray) -> NDArray:
    """The numbers of some ranges, one range after another."""
    counts = stops - starts
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def padded(jobs: Sequence[Job], length: int, opening: int, closing: int) -> Batch:
    """Each window between its two special pieces, which see one branch of it."""
    mentions = max(1, *(len(job.sources) for job in jobs))
    batch = Batch(
        np.full((len(jobs), length), closing),
        np.zeros((len(jobs), length), np.int64),
        np.zeros((len(jobs), length, length), bool),
        np.zeros((len(jobs), mentions), np.int64),
        np.zeros((len(jobs), length, mentions), np.float32),
    )
    for row, job in enumerate(jobs):
        inside, last = slice(1, len(job.ids) + 1), len(job.ids) + 1
        batch.ids[row, 0], batch.ids[row, inside] = opening, job.ids
        batch.positions[row, inside] = job.window.positions + 1
        batch.positions[row, last] = job.window.positions.max() + 2
        batch.visible[row, inside, inside] = job.window.visible
        batch.visible[row, :, [0, last]] = True
        batch.visible[row, 0, inside] = job.window.visible[0]
        batch.visible[row, last, inside] = job.window.visible[job.window.positions.argmax()]
        batch.sources[row, : len(job.sources)] = job.sources + 1
        batch.targets[row, inside, : len(job.sources)] = job.targets
    return batch


def piece_states(job: Job, output: Output) -> tuple[slice, NDArray]:
    """The pieces of the document that a window is for, and their states."""
    pieces, context = job.window.pieces, job.window.context
    return slice(pieces[context], pieces[-1] + 1), output.states[1 + context : 1 + len(pieces)]


def pair_attention(job: Job, output: Output) -> NDArray:
    """For each pair, the attention to the antecedent and back, on a log scale from 1 to 255."""
    later, earlier = job.ends
    weights = np.concatenate([output.attention[:, later, earlier], output.attention[:, earlier, later]])
    scaled = 1 + np.log(np.clip(weights, LEAST_ATTENTION, 1)) / LOG_RANGE
    return (1.5 + 254 * scaled).T.astype(np.uint8)
