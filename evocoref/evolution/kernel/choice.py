"""The choice of `Ballots.choose`, made for a whole population in one pass over packed ballots."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.kernel.lanes import LANES, add, if_above, load, prefetch, repeat, store
from evocoref.evolution.kernel.packing import RUN, Packed
from evocoref.evolution.kernel.shortlist import shortlist

SHORT = np.iinfo(np.int16).max
CACHE_LINE = 64
AHEAD = 16  # rows; their terms lie far apart, so they are fetched early


class Choices(NamedTuple):
    """The tags of the winning rows. Lanes past the last chromosome repeat the first."""

    tags: NDArray  # of each mention, for all the chromosomes; or ~c, if it has to be read in contests[c]
    contests: NDArray  # (contests, LANES)


def choose(packed: Packed, chromosomes: NDArray) -> Choices:
    """For at most LANES chromosomes."""
    tags, contests, rows, lowest, highest = shortlist(packed, chromosomes)
    # 16 bits are twice as fast, if the rows fit. Adding one number to them all changes no choice.
    kind = np.int16 if highest - lowest <= 2 * SHORT and packed.farthest[0] <= SHORT else np.int32
    centre = -((highest + lowest) // 2)
    points, winners = _table(len(packed.genes), kind), _table(len(contests), kind)
    _weigh(chromosomes, packed.genes, packed.values, points)
    threshold = packed.threshold[0]
    _elect(contests, rows, packed.rows, packed.row_terms, packed.tags, points, centre, threshold, winners)
    return Choices(tags, winners)


def _table(rows: int, kind: type) -> NDArray:
    """An empty table whose rows straddle no more cache lines than they must."""
    size = rows * LANES * np.dtype(kind).itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(kind).reshape(rows, LANES)


@njit(cache=True, nogil=True)
def _weigh(chromosomes: NDArray, genes: NDArray, values: NDArray, points: NDArray) -> None:
    """Fill in the points of each term. In 16 bits they may wrap around, and still sum rightly."""
    for place in range(0, chromosomes.size, CACHE_LINE // chromosomes.itemsize):
        prefetch(chromosomes, place)  # they are read across, which the processor would not foresee
    for term in range(len(genes)):
        gene, value = genes[term], values[term]
        if value == 1:
            store(points, term, repeat(points, chromosomes[0, gene]))
            for lane in range(len(chromosomes)):
                points[term, lane] = chromosomes[lane, gene]
        elif value:
            store(points, term, repeat(points, np.int64(np.rint(chromosomes[0, gene] * value))))
            for lane in range(len(chromosomes)):
                points[term, lane] = np.int64(np.rint(chromosomes[lane, gene] * value))
        else:
            store(points, term, repeat(points, 0))


@njit(cache=True, nogil=True)
def _elect(
    contests: NDArray,
    rows: NDArray,
    starts: NDArray,
    terms: NDArray,
    tags: NDArray,
    points: NDArray,
    centre: int,
    threshold: int,
    winners: NDArray,
) -> None:
    found = np.empty((len(rows) + AHEAD, 3), np.uint32)
    for entry, row in enumerate(rows):
        found[entry, 0], found[entry, 1], found[entry, 2] = starts[row], starts[row + 1], tags[row]
    least = np.iinfo(points.dtype).min
    for contest in range(len(winners)):
        best = winner = repeat(points, least)
        for entry in range(contests[contest, 0], contests[contest, 1]):
            prefetch(terms, RUN * found[entry + AHEAD, 0])
            prefetch(terms, RUN * found[entry + AHEAD, 1] - 1)
            tag = found[entry, 2]
            total = repeat(points, centre + threshold * (tag < 2))
            for run in range(found[entry, 0], found[entry, 1]):
                for place in range(RUN):
                    total = add(total, load(points, terms[run, place]))
            winner = if_above(total, best, repeat(points, tag), winner)
            best = if_above(total, best, total, best)
        store(winners, contest, winner)


@njit(cache=True, nogil=True)
def count_links(tags: NDArray, contests: NDArray) -> NDArray:
    """For each lane: the links made, the right links, and the right choices, "no antecedent" included."""
    links = right_links = right_choices = 0
    for tag in tags:
        links += tag > 1
        right_links += (tag > 1) & tag
        right_choices += (tag >= 0) & tag
    counts = np.empty((3, LANES), np.int32)
    for row, total in enumerate((links, right_links, right_choices)):
        store(counts, row, repeat(counts, total))
    for contest in range(len(contests)):
        for lane in range(LANES):
            tag = contests[contest, lane]
            linked, right = np.int32(tag > 1), np.int32(tag & 1)
            counts[0, lane] += linked
            counts[1, lane] += linked & right
            counts[2, lane] += right
    return counts
