"""Columns, merged into blocks that each have some thousands of distinct sub-rows.

A sub-row is the part of a row that lies in one block. A row of seventy codes becomes about eight ids of
sub-rows, and a sub-row's votes are summed once for all the rows that share it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit
from evocoref.voting.ballots import Ballots, Column, offsets_of

MOST_SUB_ROWS = 8192  # in a block of several columns
ROWS_PER_SUB_ROW = 16  # with fewer, summing a block's sub-rows would cost more than it saves
MOST_PAIRS = 1 << 24  # of a sub-row and a code, in the table that merges them
OPEN_BLOCKS = 12  # a column may join only one of the latest blocks, which keeps merging linear


class Blocks(NamedTuple):
    links: NDArray  # (edges, blocks): ids of sub-rows
    nulls: NDArray  # (mentions, blocks): the same for the null antecedent
    codes: NDArray  # (sub-rows, columns): numbered through all the columns; the next number is padding
    widths: NDArray  # how many columns each block has


class _MergedColumns(NamedTuple):
    members: list[int]  # columns
    ids: NDArray  # the sub-row of each row
    examples: NDArray  # for each sub-row, one row that has it


def merge_columns(ballots: Ballots, mentions: slice, edges: slice) -> Blocks:
    firsts = offsets_of([len(column.genes) for column in ballots.links + ballots.alone])
    sides = [
        (_make_blocks(columns, rows), columns, rows, side_firsts)
        for columns, rows, side_firsts in (
            (ballots.links, edges, firsts),
            (ballots.alone, mentions, firsts[len(ballots.links) :]),
        )
    ]
    every = [block for blocks, *_ in sides for block in blocks]
    total = sum(len(block.examples) for block in every)
    widths = np.array([len(block.members) for block in every], np.int64)
    codes = np.full((total, widths.max(initial=0)), firsts[-1], np.int32)
    tables, start = [], 0
    for blocks, columns, rows, side_firsts in sides:
        # Every generation reads the whole table of links, so their ids come first, to fit 16 bits.
        end = start + sum(len(block.examples) for block in blocks)
        table = np.empty((rows.stop - rows.start, len(blocks)), np.uint16 if end <= 1 << 16 else np.uint32)
        for number, (members, ids, examples) in enumerate(blocks):
            table[:, number] = ids + start
            for slot, member in enumerate(members):
                numbered = columns[member].codes[rows][examples] + side_firsts[member]
                codes[start : start + len(examples), slot] = numbered
            start += len(examples)
        tables.append(table)
    return Blocks(tables[0], tables[1], codes, widths)


def _make_blocks(columns: Sequence[Column], rows: slice) -> list[_MergedColumns]:
    """Put each column in the block where it makes the fewest new sub-rows."""
    count = rows.stop - rows.start
    limit = min(MOST_SUB_ROWS, max(count // ROWS_PER_SUB_ROW, 16))
    blocks: list[_MergedColumns] = []
    for index, column in enumerate(columns if count else ()):
        codes, width = column.codes[rows].astype(np.uint32), len(column.genes)
        best, growth = None, limit
        for number, (members, ids, examples) in list(enumerate(blocks))[-OPEN_BLOCKS:]:
            if len(examples) * width <= MOST_PAIRS:
                most = max(min(limit, len(examples) + growth), len(examples))
                refined, found = _refine(ids, len(examples), codes, width, most)
                if len(found):
                    best = number, _MergedColumns([*members, index], refined, found)
                    growth = len(found) - len(examples)
        if best:
            blocks[best[0]] = best[1]
        else:
            blocks.append(
                _MergedColumns([index], *_refine(np.zeros(count, np.uint32), 1, codes, width, width))
            )
    return blocks


@cached_njit(nogil=True)
def _refine(ids: NDArray, distinct: int, codes: NDArray, width: int, most: int) -> tuple[NDArray, NDArray]:
    """Add a column to a block: each distinct pair of an old sub-row and a code is a new sub-row.

    Gives the new `ids` and `examples`. If there would be over `most` sub-rows, `examples` is empty.
    """
    seen = np.zeros(distinct * width, np.uint32)  # each pair's id plus 1, or 0 until it is seen
    refined, examples, count = np.empty(len(ids), np.uint32), np.empty(most, np.int64), 0
    for row in range(len(ids)):
        pair = np.uint64(ids[row]) * np.uint64(width) + np.uint64(codes[row])
        if seen[pair] == 0:
            if count == most:
                return refined, examples[:0]
            examples[count] = row
            count += 1
            seen[pair] = count
        refined[row] = seen[pair] - 1
    return refined, examples[:count]
