"""Columns, merged into blocks that each have some thousands of distinct sub-rows.

A row of seventy codes becomes about eight ids of sub-rows, and a sub-row's votes are summed once for all the
rows that share it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.ballots import Column

MOST_SUB_ROWS = 8192  # in a block of several columns
ROWS_A_SUB_ROW = 16  # with fewer, summing a block's sub-rows would cost more than it saves
MOST_PAIRS = 1 << 24  # of a sub-row and a code, in the table that merges them
OPEN_BLOCKS = 12  # the latest, which a column may join; the bound keeps merging linear


class Block(NamedTuple):
    ids: NDArray  # the sub-row of each row
    codes: NDArray  # (sub-rows, columns), numbered through all the columns


class _Group(NamedTuple):
    members: list[int]  # columns
    ids: NDArray  # the sub-row of each row
    examples: NDArray  # a row for each sub-row


def merge_columns(columns: Sequence[Column], rows: slice, firsts: NDArray) -> list[Block]:
    """Put each column in the block where it makes the fewest new sub-rows. `firsts` numbers the codes."""
    count = rows.stop - rows.start
    limit = min(MOST_SUB_ROWS, max(count // ROWS_A_SUB_ROW, 16))
    groups: list[_Group] = []
    for index, column in enumerate(columns if count else ()):
        codes, width = column.codes[rows].astype(np.uint32), len(column.genes)
        best, growth = None, limit
        for place, (members, ids, examples) in list(enumerate(groups))[-OPEN_BLOCKS:]:
            if len(examples) * width <= MOST_PAIRS:
                most = max(min(limit, len(examples) + growth), len(examples))
                refined, found = _refine(ids, len(examples), codes, width, most)
                if len(found):
                    best, growth = (
                        (place, _Group([*members, index], refined, found)),
                        len(found) - len(examples),
                    )
        if best:
            groups[best[0]] = best[1]
        else:
            groups.append(_Group([index], *_refine(np.zeros(count, np.uint32), 1, codes, width, width)))
    return [
        Block(ids, np.stack([columns[m].codes[rows][examples] + firsts[m] for m in members], axis=1))
        for members, ids, examples in groups
    ]


@njit(cache=True, nogil=True)
def _refine(ids: NDArray, distinct: int, codes: NDArray, width: int, most: int) -> tuple[NDArray, NDArray]:
    """Number the distinct pairs of id and code, and give a row with each: none, if they are over `most`."""
    seen = np.zeros(distinct * width, np.uint32)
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


def stack(blocks: Sequence[Block], starts: NDArray, rows: int, kind: type) -> NDArray:
    ids = np.empty((rows, len(blocks)), kind)
    for place, block in enumerate(blocks):
        ids[:, place] = block.ids
    ids += starts.astype(ids.dtype)
    return ids
