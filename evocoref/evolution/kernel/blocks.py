"""Columns, merged into blocks that each have some thousands of distinct sub-rows.

A row of seventy codes becomes about eight ids of sub-rows, and a sub-row's votes are summed once for all the
rows that share it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.voting.ballots import Ballots, Column, offsets_of

MOST_SUB_ROWS = 8192  # in a block of several columns
ROWS_A_SUB_ROW = 16  # with fewer, summing a block's sub-rows would cost more than it saves
MOST_PAIRS = 1 << 24  # of a sub-row and a code, in the table that merges them
OPEN_BLOCKS = 12  # the latest, which a column may join; the bound keeps merging linear


class Blocks(NamedTuple):
    links: NDArray  # (edges, blocks): ids of sub-rows
    alone: NDArray  # (mentions, blocks)
    codes: NDArray  # of each sub-row, numbered through all the columns and filled up with one more code
    widths: NDArray  # how many columns each block has


class _Group(NamedTuple):
    members: list[int]  # columns
    ids: NDArray  # the sub-row of each row
    examples: NDArray  # a row for each sub-row


def merge_columns(ballots: Ballots, mentions: slice, edges: slice) -> Blocks:
    firsts = offsets_of([len(column.genes) for column in ballots.links + ballots.alone])
    sides = [
        (_group(columns, rows), columns, rows, own_firsts)
        for columns, rows, own_firsts in (
            (ballots.links, edges, firsts),
            (ballots.alone, mentions, firsts[len(ballots.links) :]),
        )
    ]
    every = [group for groups, *_ in sides for group in groups]
    total = sum(len(group.examples) for group in every)
    widths = np.array([len(group.members) for group in every], np.int64)
    codes = np.full((total, widths.max(initial=0)), firsts[-1], np.int32)
    tables, start = [], 0
    for groups, columns, rows, own_firsts in sides:
        # Every generation reads the whole table of links. Their ids come first, and seldom need 32 bits.
        end = start + sum(len(group.examples) for group in groups)
        table = np.empty((rows.stop - rows.start, len(groups)), np.uint16 if end <= 1 << 16 else np.uint32)
        for block, (members, ids, examples) in enumerate(groups):
            table[:, block] = ids + start
            for place, member in enumerate(members):
                own = columns[member].codes[rows][examples] + own_firsts[member]
                codes[start : start + len(examples), place] = own
            start += len(examples)
        tables.append(table)
    return Blocks(tables[0], tables[1], codes, widths)


def _group(columns: Sequence[Column], rows: slice) -> list[_Group]:
    """Put each column in the block where it makes the fewest new sub-rows."""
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
                    best = place, _Group([*members, index], refined, found)
                    growth = len(found) - len(examples)
        if best:
            groups[best[0]] = best[1]
        else:
            groups.append(_Group([index], *_refine(np.zeros(count, np.uint32), 1, codes, width, width)))
    return groups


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
