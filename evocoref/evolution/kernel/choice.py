"""The choice of `Ballots.choose`, made for a whole population in one pass over packed ballots."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.kernel.encoding import is_decided, is_link, right_bit
from evocoref.evolution.kernel.lanes import (
    CACHE_LINE,
    LANES,
    add,
    aligned_table,
    if_above,
    load,
    prefetch,
    repeat,
    store,
)
from evocoref.evolution.kernel.packing import TILE, Packed
from evocoref.evolution.kernel.shortlist import shortlist

INT16_MAX = np.iinfo(np.int16).max
PREFETCH_ROWS = 16  # the terms of shortlisted rows lie far apart, so they are fetched this far ahead
FIRST_TILE, END_TILE, CHOICE = range(3)  # what is looked up about each shortlisted row


class Choices(NamedTuple):
    """What a population chose, as `encoding` describes. Lanes past the last chromosome repeat the first."""

    common: NDArray  # each mention's choice if it is decided, or else its marker
    by_lane: NDArray  # (undecided mentions, LANES)


def choose(packed: Packed, chromosomes: NDArray) -> Choices:
    """The choices of at most LANES chromosomes."""
    common, spans, rows, lowest, highest = shortlist(packed, chromosomes)
    # Sums in 16 bits are twice as fast. To help them fit, all are shifted to centre on 0: no choice changes.
    fits_int16 = highest - lowest <= 2 * INT16_MAX and packed.largest_choice[0] <= INT16_MAX
    dtype = np.int16 if fits_int16 else np.int32
    shift = -((highest + lowest) // 2)
    points, by_lane = aligned_table(len(packed.genes), dtype), aligned_table(len(spans), dtype)
    _fill_term_points(chromosomes, packed.genes, packed.values, points)
    threshold = packed.threshold[0]
    _choose_by_lane(spans, rows, packed.rows, packed.tiles, packed.choices, points, shift, threshold, by_lane)
    return Choices(common, by_lane)


@cached_njit(nogil=True)
def _fill_term_points(chromosomes: NDArray, genes: NDArray, values: NDArray, points: NDArray) -> None:
    """Each term's points in each lane. They may overflow 16 bits: a sum that fits still comes out right."""
    for index in range(0, chromosomes.size, CACHE_LINE // chromosomes.itemsize):
        prefetch(chromosomes, index)  # they are read by column, which the processor would not predict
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


@cached_njit(nogil=True)
def _choose_by_lane(
    spans: NDArray,
    rows: NDArray,
    row_tiles: NDArray,
    tiles: NDArray,
    choices: NDArray,
    points: NDArray,
    shift: int,
    threshold: int,
    by_lane: NDArray,
) -> None:
    """Fill `by_lane` with the best row's choice for each undecided mention. The earlier row wins a tie."""
    listed = np.empty((len(rows) + PREFETCH_ROWS, 3), np.uint32)  # the spare rows are only prefetched
    for entry, row in enumerate(rows):
        listed[entry, FIRST_TILE], listed[entry, END_TILE] = row_tiles[row], row_tiles[row + 1]
        listed[entry, CHOICE] = choices[row]
    least = np.iinfo(points.dtype).min
    for undecided in range(len(by_lane)):
        best_total = best_choice = repeat(points, least)
        for entry in range(spans[undecided, 0], spans[undecided, 1]):
            prefetch(tiles, TILE * listed[entry + PREFETCH_ROWS, FIRST_TILE])
            prefetch(tiles, TILE * listed[entry + PREFETCH_ROWS, END_TILE] - 1)
            choice = listed[entry, CHOICE]
            is_null = not is_link(choice)
            total = repeat(points, shift + threshold * is_null)
            for tile in range(listed[entry, FIRST_TILE], listed[entry, END_TILE]):
                for index in range(TILE):
                    total = add(total, load(points, tiles[tile, index]))
            best_choice = if_above(total, best_total, repeat(points, choice), best_choice)
            best_total = if_above(total, best_total, total, best_total)
        store(by_lane, undecided, best_choice)


@cached_njit(nogil=True)
def count_links(common: NDArray, by_lane: NDArray) -> NDArray:
    """For each lane: the links made, the right links, and the right choices, null antecedents included."""
    links = right_links = right_choices = 0
    for choice in common:
        links += is_link(choice)
        right_links += is_link(choice) & right_bit(choice)
        right_choices += is_decided(choice) & right_bit(choice)
    counts = np.empty((3, LANES), np.int32)
    for row, total in enumerate((links, right_links, right_choices)):
        store(counts, row, repeat(counts, total))
    for undecided in range(len(by_lane)):
        for lane in range(LANES):
            choice = by_lane[undecided, lane]
            linked, right = np.int32(is_link(choice)), np.int32(right_bit(choice))
            counts[0, lane] += linked
            counts[1, lane] += linked & right
            counts[2, lane] += right
    return counts
