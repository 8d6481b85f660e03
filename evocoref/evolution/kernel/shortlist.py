"""The rows that some chromosome of a population might choose.

The chromosomes of a population are usually close together. Each gene's lowest and highest weight among them
give an interval for the points of every row, at the cost of scoring one chromosome. A row cannot win if its
interval lies below another's. Most mentions are left with one row, and so are decided.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.kernel.branchless import append_if, select
from evocoref.evolution.kernel.encoding import undecided_marker
from evocoref.evolution.kernel.lanes import prefetch
from evocoref.evolution.kernel.packing import Packed

WIDTH_BITS = 32
WIDTH_MASK = (1 << WIDTH_BITS) - 1
PREFETCH_IDS = 1024  # the table of links outgrows the nearer caches, so it is fetched this far ahead


class Shortlist(NamedTuple):
    common: NDArray  # each mention's choice if it is decided, or else its marker
    spans: NDArray  # (undecided mentions, 2): where each one's part of `rows` begins and ends
    rows: NDArray  # by mention: the null antecedent first, then the nearest candidate, as ties are broken
    lowest: int  # the points of those rows lie between these two
    highest: int


def shortlist(packed: Packed, chromosomes: NDArray) -> Shortlist:
    terms = _term_intervals(chromosomes.min(axis=0), chromosomes.max(axis=0), packed.genes, packed.values)
    intervals = _sub_row_intervals(terms, packed.sub_rows, packed.sub_row_terms)
    ends, rows, lowest, highest = _prune_rows(
        packed.offsets, packed.links, packed.nulls, packed.threshold[0], intervals
    )
    undecided = _find_undecided(packed.order, packed.choices, ends, rows)
    return Shortlist._make((*undecided, rows, lowest, highest))


@njit(inline="always")
def _interval(low: int, width: int) -> int:
    """An interval of points as one integer. Adding two adds the intervals; `max` compares their low ends."""
    return (low << WIDTH_BITS) + width


@njit(inline="always")
def _low(interval: int) -> int:
    return interval >> WIDTH_BITS


@njit(inline="always")
def _width(interval: int) -> int:
    return interval & WIDTH_MASK


@njit(inline="always")
def _high(interval: int) -> int:
    return _low(interval) + _width(interval)


@cached_njit(nogil=True)
def _term_intervals(lowest: NDArray, highest: NDArray, genes: NDArray, values: NDArray) -> NDArray:
    intervals = np.zeros(len(genes), np.int64)
    for term in range(len(genes)):
        if values[term]:
            one = int(np.rint(lowest[genes[term]] * values[term]))
            other = int(np.rint(highest[genes[term]] * values[term]))
            intervals[term] = _interval(min(one, other), abs(one - other))
    return intervals


@cached_njit(nogil=True)
def _sub_row_intervals(term_intervals: NDArray, sub_rows: NDArray, terms: NDArray) -> NDArray:
    """Sums by differences of a running total: the processor mispredicts short loops of varied length."""
    totals, total = np.empty(len(terms) + 1, np.int64), 0
    totals[0] = 0
    for index in range(len(terms)):
        total += term_intervals[terms[index]]
        totals[index + 1] = total
    intervals = np.empty(len(sub_rows) - 1, np.int64)
    for sub_row in range(len(intervals)):
        intervals[sub_row] = totals[np.uint64(sub_rows[sub_row + 1])] - totals[np.uint64(sub_rows[sub_row])]
    return intervals


@njit(inline="always")
def _row_interval(ids: NDArray, row: np.uint64, intervals: NDArray) -> int:
    """The sum over a row's blocks.

    They are taken 1, 2, 4 and then 8 at a time, by the binary digits of their number. The compiler unrolls
    these fixed loops; one plain loop over so few blocks takes nearly twice as long.
    """
    blocks, total = ids.shape[1], 0
    if blocks & 1:
        total += intervals[ids[row, 0]]
    if blocks & 2:
        done = blocks & 1
        for block in range(2):
            total += intervals[ids[row, done + block]]
    if blocks & 4:
        done = blocks & 3
        for block in range(4):
            total += intervals[ids[row, done + block]]
    for octet in range(blocks >> 3):
        done = (blocks & 7) + 8 * octet
        for block in range(8):
            total += intervals[ids[row, np.uint64(done + block)]]
    return total


@cached_njit(nogil=True)
def _prune_rows(
    offsets: NDArray, links: NDArray, nulls: NDArray, threshold: int, intervals: NDArray
) -> tuple[NDArray, NDArray, int, int]:
    """Keep the rows whose high end reaches the best low end among their mention's rows.

    Gives where each mention's kept rows end, those rows, and a lower and an upper bound on their points.
    """
    ends, rows = np.empty(len(nulls), np.uint32), np.empty(len(links) + len(nulls) + 1, np.uint32)
    most_links = offsets[-1] - offsets[-2] if len(nulls) else 0  # mentions are sorted by this number
    link_intervals = np.empty(most_links, np.int64)
    kept = lowest_floor = highest = 0
    widest = 0  # the bitwise OR of all the intervals, which is at least as wide as any of them
    for position in range(len(nulls)):
        first, count = np.uint64(offsets[position]), np.uint64(offsets[position + 1] - offsets[position])
        best = null_interval = _interval(threshold, 0) + _row_interval(nulls, np.uint64(position), intervals)
        widest |= null_interval
        for link in range(count):
            prefetch(links, np.int64(first + link) * links.shape[1] + PREFETCH_IDS)
            link_intervals[link] = interval = _row_interval(links, first + link, intervals)
            best, widest = max(best, interval), widest | interval
        floor, high = _low(best), _high(null_interval)
        kept = append_if(high >= floor, rows, kept, len(links) + position)
        highest = max(highest, high)
        for link in range(count):
            high = _high(link_intervals[link])
            kept = append_if(high >= floor, rows, kept, first + link)
            highest = max(highest, high)
        ends[position], lowest_floor = kept, min(lowest_floor, floor)
    return ends, rows[:kept], lowest_floor - _width(widest), highest


@cached_njit(nogil=True)
def _find_undecided(
    order: NDArray, choices: NDArray, ends: NDArray, rows: NDArray
) -> tuple[NDArray, NDArray]:
    """The `common` and `spans` of a shortlist."""
    common, spans = np.empty(len(order), np.int32), np.empty((len(order), 2), np.uint32)
    count, begin = 0, np.uint32(0)
    for position, end in enumerate(ends):
        undecided = end - begin > 1
        common[order[position]] = select(undecided, undecided_marker(count), choices[rows[begin]])
        # As in `append_if`: the span is always written, and kept only if the mention is undecided.
        spans[np.uint64(count), 0], spans[np.uint64(count), 1] = begin, end
        count, begin = count + undecided, end
    return common, spans[:count]
