"""Ballots packed for speed, once before a search.

Neighbouring columns are merged into blocks, each with a few thousand distinct sub-rows. A row of seventy
codes becomes about ten ids of sub-rows, and a sub-row's votes are summed once for all the rows that share it.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.ballots import NONE, POINTS, Column, offsets_of
from evocoref.evolution.records import Labelled

MOST_SUB_ROWS = 4096  # in a block of several columns
ROWS_A_SUB_ROW = 16  # with fewer, summing a block's sub-rows would cost more than it saves
MOST_PAIRS = 1 << 24  # of a sub-row and a code, in the table that merges them
RIVALS = 48  # the nearer rows that a row is compared with; the bound keeps pruning linear


class Packed(NamedTuple):
    """The ballots of a run of documents. A row's tag is twice the distance to its antecedent, in mentions,
    plus 1 if it is right; "no antecedent" is at distance 0.
    """

    offsets: NDArray  # mention m has the link rows from offsets[m] to offsets[m + 1]
    links: NDArray  # (rows, blocks): ids of sub-rows
    link_tags: NDArray
    alone: NDArray  # (mentions, blocks)
    alone_tags: NDArray
    blocks: NDArray  # block b has the sub-rows from blocks[b] to blocks[b + 1]; those of links come first
    votes: NDArray  # sub-row s has the votes from votes[s] to votes[s + 1]
    genes: NDArray  # of each vote
    values: NDArray  # of each vote
    threshold: NDArray  # one number, in points
    farthest: NDArray  # one number: the largest tag


class _Block(NamedTuple):
    ids: NDArray  # the sub-row of each row
    codes: NDArray  # (sub-rows, columns), numbered through all the columns


def split(data: Labelled, parts: int) -> list[range]:
    """At most `parts` runs of documents, with about as many rows in each."""
    ballots = data.ballots
    rows = ballots.offsets[ballots.documents] + ballots.documents
    cuts = np.abs(rows - np.linspace(0, rows[-1], parts + 1)[1:-1, None]).argmin(axis=1)
    ends = sorted({0, *cuts.tolist(), len(rows) - 1})
    return [range(first, end) for first, end in pairwise(ends)] or [range(0)]


def pack(data: Labelled, documents: range, bounds: tuple[NDArray, NDArray] | None = None) -> Packed:
    """Pack some documents. Given the bounds of the weights, leave out the rows that cannot win."""
    ballots, answers = data
    first, end = ballots.documents[[documents.start, documents.stop]].tolist()
    edges = slice(int(ballots.offsets[first]), int(ballots.offsets[end]))
    offsets = ballots.offsets[first : end + 1].astype(np.int64) - edges.start
    anaphors = np.repeat(np.arange(first, end, dtype=np.int32), np.diff(offsets))
    antecedents = ballots.antecedents[edges]
    chains = answers.chains[anaphors]
    right = (chains != NONE) & (chains == answers.chains[antecedents])
    tags = (2 * (anaphors - antecedents) + right).astype(np.int32)

    columns = ballots.links + ballots.alone
    firsts = offsets_of([len(column.genes) for column in columns])
    genes = np.concatenate([*(column.genes for column in columns), [0]]).astype(np.int32)
    values = np.concatenate([*(column.values for column in columns), [0.0]])  # the spare code is padding
    link_blocks = list(_merge_columns(ballots.links, edges, firsts))
    alone_blocks = list(_merge_columns(ballots.alone, slice(first, end), firsts[len(ballots.links) :]))
    blocks = link_blocks + alone_blocks
    starts = offsets_of([len(block.codes) for block in blocks])
    links = _stack(link_blocks, starts[: len(link_blocks) + 1], len(tags), np.uint16)
    alone = _stack(alone_blocks, starts[len(link_blocks) :], end - first, np.uint32)
    widths = np.array([block.codes.shape[1] for block in blocks], np.int64)
    codes = np.full((starts[-1], widths.max(initial=0)), len(values) - 1, np.int32)
    for block, start, width in zip(blocks, starts, widths, strict=False):
        codes[start : start + len(block.codes), :width] = block.codes

    if bounds is not None:
        lower, upper = (np.asarray(bound, np.float64)[genes] for bound in bounds)
        kept = _contenders(offsets, links, codes, widths, genes, values, lower, upper)
        links, tags, offsets = links[kept], tags[kept], offsets_of(kept)[offsets]
    voting = (values != 0)[codes]
    return Packed(
        offsets=offsets,
        links=links,
        link_tags=tags,
        alone=alone,
        alone_tags=np.logical_not(answers.anaphoric[first:end]).astype(np.int32),
        blocks=starts,
        votes=offsets_of(voting.sum(axis=1)),
        genes=genes[codes[voting]],
        values=values[codes[voting]],
        threshold=np.array([round(ballots.threshold * POINTS)]),
        farthest=np.array([tags.max(initial=1)]),
    )


def _merge_columns(columns: Sequence[Column], rows: slice, firsts: NDArray) -> Iterator[_Block]:
    count = rows.stop - rows.start
    if not columns or not count:
        return
    limit = min(MOST_SUB_ROWS, max(count // ROWS_A_SUB_ROW, 16))
    nothing = np.zeros(count, np.uint32)
    ids, examples, members = nothing, np.zeros(1, np.int64), list[int]()

    def block() -> _Block:
        codes = [
            columns[member].codes[rows][examples].astype(np.int64) + firsts[member] for member in members
        ]
        return _Block(ids.astype(np.min_scalar_type(len(examples))), np.stack(codes, axis=1))

    def refine(ids: NDArray, sub_rows: int, codes: NDArray, width: int, most: int) -> tuple[NDArray, NDArray]:
        refined, found = np.empty(count, np.uint32), np.empty(most, np.int64)
        return refined, found[
            : _refine(ids, codes, width, np.zeros(sub_rows * width, np.uint32), refined, found)
        ]

    for index, column in enumerate(columns):
        codes, width = column.codes[rows].astype(np.uint32), len(column.genes)
        if members and len(examples) * width <= MOST_PAIRS:
            refined, found = refine(ids, len(examples), codes, width, max(limit, len(examples)))
            if len(found):
                ids, examples = refined, found
                members.append(index)
                continue
        if members:
            yield block()
        ids, examples = refine(nothing, 1, codes, width, width)
        members = [index]
    yield block()


@njit(cache=True, nogil=True)
def _refine(
    ids: NDArray, codes: NDArray, width: int, seen: NDArray, refined: NDArray, examples: NDArray
) -> int:
    """Number the distinct pairs of id and code, with an example row of each. Gives 0 if they do not fit."""
    count = 0
    for row in range(len(ids)):
        pair = np.uint64(ids[row]) * np.uint64(width) + np.uint64(codes[row])
        if seen[pair] == 0:
            if count == len(examples):
                return 0
            examples[count] = row
            count += 1
            seen[pair] = count
        refined[row] = seen[pair] - 1
    return count


def _stack(blocks: Sequence[_Block], starts: NDArray, rows: int, least: type) -> NDArray:
    ids = np.empty((rows, len(blocks)), least if starts[-1] <= 1 << 16 else np.uint32)
    for place, block in enumerate(blocks):
        ids[:, place] = block.ids
    ids += starts[:-1].astype(ids.dtype)
    return ids


@njit(cache=True, nogil=True)
def _contenders(
    offsets: NDArray,
    links: NDArray,
    codes: NDArray,
    widths: NDArray,
    genes: NDArray,
    values: NDArray,
    lower: NDArray,
    upper: NDArray,
) -> NDArray:
    """Which rows may win: a row cannot if, under any weights, a nearer one gets as much from every column."""
    kept = np.empty(len(links), np.bool_)
    rivals = np.empty(RIVALS, np.int64)
    for mention in range(len(offsets) - 1):
        count = 0
        for row in range(offsets[mention], offsets[mention + 1]):
            beaten = False
            for rival in range(count):
                beaten = True
                for block in range(links.shape[1]):
                    near, far = links[rivals[rival], block], links[row, block]
                    if near == far:
                        continue
                    for column in range(widths[block]):
                        a, b = codes[near, column], codes[far, column]
                        if genes[a] == genes[b]:
                            lead = values[a] - values[b]
                            beaten = lead * lower[a] >= 0 and lead * upper[a] >= 0
                        else:
                            least = min(values[a] * lower[a], values[a] * upper[a])
                            beaten = least >= max(values[b] * lower[b], values[b] * upper[b])
                        if not beaten:
                            break
                    if not beaten:
                        break
                if beaten:
                    break
            kept[row] = not beaten
            if not beaten and count < RIVALS:
                rivals[count] = row
                count += 1
    return kept
