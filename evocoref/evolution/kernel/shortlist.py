"""The rows that some chromosome of a population might choose.

A population is seldom far apart. Each gene's lowest and highest weight in it bound the points of every row,
at the cost of scoring one chromosome, and a row whose highest is below another's lowest cannot win. Most
mentions are left with one row, which every chromosome chooses.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.kernel.lanes import prefetch
from evocoref.evolution.kernel.packing import Packed

# A range of points is one integer, its lowest in the high half and its width in the low, so ranges add.
HALF = 32
WIDTH = (1 << HALF) - 1
AHEAD = 1024  # ids; the table of links outgrows the nearer caches, so it is fetched early


class Shortlist(NamedTuple):
    tags: NDArray  # of each mention's only row; or ~c, if its rows are those of contest c
    contests: NDArray  # (contests, 2): where each one's rows begin and end
    rows: NDArray  # a mention's "no antecedent" first, and then the nearest
    lowest: int  # the points of those rows lie between these two
    highest: int


def shortlist(packed: Packed, chromosomes: NDArray) -> Shortlist:
    terms = _term_ranges(chromosomes.min(axis=0), chromosomes.max(axis=0), packed.genes, packed.values)
    ranges = _sub_row_ranges(terms, packed.sub_rows, packed.sub_row_terms)
    ends, rows, lowest, highest = _sift(
        packed.offsets, packed.links, packed.alone, packed.threshold[0], ranges
    )
    return Shortlist(*_find_contests(packed.order, packed.tags, ends, rows), rows, lowest, highest)


@njit(cache=True, nogil=True)
def _term_ranges(lowest: NDArray, highest: NDArray, genes: NDArray, values: NDArray) -> NDArray:
    ranges = np.zeros(len(genes), np.int64)
    for term in range(len(genes)):
        if values[term]:
            one = np.int64(np.rint(lowest[genes[term]] * values[term]))
            other = np.int64(np.rint(highest[genes[term]] * values[term]))
            ranges[term] = (min(one, other) << HALF) + abs(one - other)
    return ranges


@njit(cache=True, nogil=True)
def _sub_row_ranges(term_ranges: NDArray, sub_rows: NDArray, terms: NDArray) -> NDArray:
    """As differences of a running total: a loop for each sub-row would end where no processor can guess."""
    totals, total = np.empty(len(terms) + 1, np.int64), 0
    totals[0] = 0
    for place in range(len(terms)):
        total += term_ranges[terms[place]]
        totals[place + 1] = total
    ranges = np.empty(len(sub_rows) - 1, np.int64)
    for sub_row in range(len(ranges)):
        ranges[sub_row] = totals[np.uint64(sub_rows[sub_row + 1])] - totals[np.uint64(sub_rows[sub_row])]
    return ranges


@njit(inline="always")
def _range_of(ids: NDArray, row: np.uint64, ranges: NDArray) -> int:
    """In runs of fixed lengths, since one loop over so few blocks takes nearly twice as long."""
    blocks, total = ids.shape[1], 0
    if blocks & 1:
        total += ranges[ids[row, 0]]
    if blocks & 2:
        for block in range(2):
            total += ranges[ids[row, (blocks & 1) + block]]
    if blocks & 4:
        for block in range(4):
            total += ranges[ids[row, (blocks & 3) + block]]
    for run in range(blocks >> 3):
        for block in range(8):
            total += ranges[ids[row, np.uint64((blocks & 7) + 8 * run + block)]]
    return total


@njit(cache=True, nogil=True)
def _sift(
    offsets: NDArray, links: NDArray, alone: NDArray, threshold: int, ranges: NDArray
) -> tuple[NDArray, NDArray, int, int]:
    """Which rows stay is too irregular to predict, so each is written down and counted only if it does."""
    ends, rows = np.empty(len(alone), np.uint32), np.empty(len(links) + len(alone) + 1, np.uint32)
    own = np.empty(offsets[-1] - offsets[-2] if len(alone) else 0, np.int64)  # the last has the most rows
    kept = lowest = highest = widths = 0
    for place in range(len(alone)):
        first, count = np.uint64(offsets[place]), np.uint64(offsets[place + 1] - offsets[place])
        best = unlinked = (threshold << HALF) + _range_of(alone, np.uint64(place), ranges)
        widths |= unlinked
        for link in range(count):
            prefetch(links, np.int64(first + link) * links.shape[1] + AHEAD)
            own[link] = linked = _range_of(links, first + link, ranges)
            best, widths = max(best, linked), widths | linked
        floor = best >> HALF
        rows[np.uint64(kept)] = len(links) + place
        high = (unlinked >> HALF) + (unlinked & WIDTH)
        kept, highest = kept + (high >= floor), max(highest, high)
        for link in range(count):
            rows[np.uint64(kept)] = first + link
            high = (own[link] >> HALF) + (own[link] & WIDTH)
            kept, highest = kept + (high >= floor), max(highest, high)
        ends[place], lowest = kept, min(lowest, floor)
    return ends, rows[:kept], lowest - (widths & WIDTH), highest


@njit(cache=True, nogil=True)
def _find_contests(order: NDArray, tags: NDArray, ends: NDArray, rows: NDArray) -> tuple[NDArray, NDArray]:
    decided, contests = np.empty(len(order), np.int32), np.empty((len(order), 2), np.uint32)
    count, begin = 0, np.uint32(0)
    for place, end in enumerate(ends):
        several, only = end - begin > 1, tags[rows[begin]]
        decided[order[place]] = only + several * (~count - only)
        contests[np.uint64(count), 0], contests[np.uint64(count), 1] = begin, end
        count, begin = count + several, end
    return decided, contests[:count]
