"""Islands: sets of mentions that no gold chain and no chromosome's link joins to any other mention.

Chain metrics add up over islands, and most chromosomes choose alike on a small one. So each island is scored
once for each different way in which the population resolves it.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.kernel.lanes import equal, first_lane, load, repeat

EVERY_LANE = np.uint64(2**64 - 1)


class Islands(NamedTuple):
    """Mentions are put in order of their islands. Those that are alone on one are left out."""

    starts: NDArray  # island i has the places from starts[i] to starts[i + 1]
    mentions: NDArray  # at each place
    numbers: NDArray  # of each mention, within its island
    chains: NDArray  # island i has the gold chains from chains[i] to chains[i + 1]
    chain_starts: NDArray  # gold chain c has the members from chain_starts[c] to chain_starts[c + 1]
    members: NDArray  # as numbers within their island


@njit(cache=True, nogil=True)
def find_islands(leaders: NDArray, sizes: NDArray, tags: NDArray, contests: NDArray) -> Islands:
    roots = _roots(leaders, tags, contests)
    starts, mentions = _group(roots, np.bincount(roots)[roots] > 1)
    places, numbers = np.zeros(len(tags), np.uint32), np.zeros(len(tags), np.uint32)
    for island in range(len(starts) - 1):
        for place in range(starts[island], starts[island + 1]):
            places[mentions[place]], numbers[mentions[place]] = place, place - starts[island]
    chain_starts, members = _group(places[leaders[mentions]], sizes[mentions] > 0)
    chains = np.searchsorted(members[chain_starts[:-1]], starts)
    return Islands(starts, mentions, numbers, chains, chain_starts, numbers[mentions[members]])


@njit(cache=True, nogil=True)
def _roots(leaders: NDArray, tags: NDArray, contests: NDArray) -> NDArray:
    """The first mention of each mention's island."""
    parents = leaders.copy()
    for mention, tag in enumerate(tags):
        if tag > 1:
            _unite(parents, mention, mention - (tag >> 1))
        left = EVERY_LANE if tag < 0 else np.uint64(0)
        while left:
            chosen = contests[~tag, first_lane(left)]
            left &= ~equal(load(contests, ~tag), repeat(contests, chosen))
            _unite(parents, mention, mention - (chosen >> 1))
    for mention in range(len(tags)):
        parents[mention] = parents[parents[mention]]  # a parent is earlier, so it already points to its root
    return parents


@njit(cache=True, nogil=True)
def _group(keys: NDArray, wanted: NDArray) -> tuple[NDArray, NDArray]:
    """The wanted indices in order of their keys, which are indices too, and where each key's begin."""
    counts = np.zeros(len(keys), np.uint32)
    for index, key in enumerate(keys):
        counts[key] += wanted[index]
    starts, groups, total = np.empty(len(keys) + 1, np.uint32), 0, 0
    for key in range(len(counts)):
        count = int(counts[key])
        starts[groups] = counts[key] = total
        groups, total = groups + (count > 0), total + count
    starts[groups] = total
    indices = np.empty(total, np.uint32)
    for kept in np.flatnonzero(wanted):
        indices[counts[keys[kept]]] = kept
        counts[keys[kept]] += 1
    return starts[: groups + 1], indices


@njit(inline="always")
def _unite(parents: NDArray, first: int, second: int) -> None:
    one, other = parents[np.uint32(first)], parents[np.uint32(second)]
    while parents[one] != one or parents[other] != other:
        parents[one], parents[other] = parents[parents[one]], parents[parents[other]]
        one, other = parents[one], parents[other]
    parents[max(one, other)] = min(one, other)


@njit(inline="always")
def split_lanes(parties: NDArray, count: int, contests: NDArray, contest: int) -> int:
    """Split the first `count` sets of lanes until each agrees on a contest. Gives their new count."""
    choices, left = load(contests, contest), EVERY_LANE
    while True:
        alike = equal(choices, repeat(contests, contests[contest, first_lane(left)]))
        left &= ~alike
        if not left:
            return count
        for party in range(count):
            inside, outside = parties[party] & alike, parties[party] & ~alike
            parties[party], parties[np.uint64(count)] = inside if inside else outside, outside
            count += (inside != 0) & (outside != 0)
