"""The choice of `Ballots.choose`, made for a whole population in one pass over packed ballots."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.lanes import LANES, add, if_above, load, repeat, scale, store
from evocoref.evolution.packing import Packed

SHORT = np.iinfo(np.int16).max
CACHE_LINE = 64


def choose(packed: Packed, chromosomes: NDArray) -> NDArray:
    """The tag of each mention's winning row, as (mentions, LANES), for at most LANES chromosomes."""
    weights = _table(chromosomes.shape[1], chromosomes.dtype.type)
    _transpose(chromosomes, weights)
    threshold, link_blocks = int(packed.threshold[0]), packed.links.shape[1]
    highest, lowest = (np.empty((len(packed.blocks) - 1, LANES), np.int32) for _ in range(2))
    for kind in (np.int16, np.int32):  # 16 bits are twice as fast, if no row can overflow them
        points = _table(len(packed.votes) - 1, kind)
        _sum_votes(packed.blocks, packed.votes, packed.genes, packed.values, weights, points, highest, lowest)
        high = np.maximum(highest[:link_blocks].sum(axis=0), threshold + highest[link_blocks:].sum(axis=0))
        low = np.minimum(lowest[:link_blocks].sum(axis=0), threshold + lowest[link_blocks:].sum(axis=0))
        if (high - low).max() <= 2 * SHORT and packed.farthest[0] <= SHORT:
            break
    # Adding one number to every row changes no choice, so each chromosome's range is centred on 0.
    centre = -((high + low) // 2)
    bases = np.stack([centre, centre + threshold]).astype(kind)
    chosen = _table(len(packed.alone), kind)
    _elect(
        packed.offsets, packed.links, packed.link_tags, packed.alone, packed.alone_tags, points, bases, chosen
    )
    return chosen


def _table(rows: int, kind: type) -> NDArray:
    """An empty table whose rows straddle no more cache lines than they must."""
    size = rows * LANES * np.dtype(kind).itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(kind).reshape(rows, LANES)


@njit(cache=True, nogil=True)
def _transpose(chromosomes: NDArray, weights: NDArray) -> None:
    for gene in range(len(weights)):
        store(weights, gene, repeat(weights, 0))
        for lane in range(len(chromosomes)):
            weights[gene, lane] = chromosomes[lane, gene]


@njit(cache=True, nogil=True)
def _sum_votes(
    blocks: NDArray,
    votes: NDArray,
    genes: NDArray,
    values: NDArray,
    weights: NDArray,
    points: NDArray,
    highest: NDArray,
    lowest: NDArray,
) -> None:
    """Fill in the points of each sub-row, and the extremes of each block."""
    for block in range(len(blocks) - 1):
        high = low = repeat(highest, 0)
        for sub_row in range(blocks[block], blocks[block + 1]):
            total = repeat(highest, 0)
            for vote in range(votes[sub_row], votes[sub_row + 1]):
                weight, value = load(weights, genes[vote]), values[vote]
                total = add(total, weight) if value == 1 else add(total, scale(weight, value))
            store(points, sub_row, total)
            high, low = if_above(total, high, total, high), if_above(low, total, total, low)
        store(highest, block, high)
        store(lowest, block, low)


@njit(cache=True, nogil=True)
def _elect(
    offsets: NDArray,
    links: NDArray,
    link_tags: NDArray,
    alone: NDArray,
    alone_tags: NDArray,
    points: NDArray,
    bases: NDArray,
    chosen: NDArray,
) -> None:
    for mention in range(len(alone)):
        best, winner = load(bases, 1), repeat(points, alone_tags[mention])
        for block in range(alone.shape[1]):
            best = add(best, load(points, alone[mention, block]))
        for row in range(np.uint64(offsets[mention]), np.uint64(offsets[mention + 1])):
            total = load(bases, 0)
            for block in range(links.shape[1]):
                total = add(total, load(points, links[row, block]))
            winner = if_above(total, best, repeat(points, link_tags[row]), winner)
            best = if_above(total, best, total, best)
        store(chosen, mention, winner)


@njit(cache=True, nogil=True)
def count_links(chosen: NDArray) -> NDArray:
    """For each lane: the links made, the right links, and the right choices, "no antecedent" included."""
    counts = np.zeros((3, LANES), np.int32)
    for mention in range(len(chosen)):
        for lane in range(LANES):
            tag = chosen[mention, lane]
            linked, right = np.int32(tag > 1), np.int32(tag & 1)
            counts[0, lane] += linked
            counts[1, lane] += linked & right
            counts[2, lane] += right
    return counts
