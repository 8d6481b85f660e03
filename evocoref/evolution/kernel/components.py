"""The connected components of the graph that joins mentions by gold chains and by any chromosome's links.

Chain metrics add up over components, and most chromosomes choose alike on a small one. So each component is
scored once for each different way in which the population resolves it.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.kernel.encoding import antecedent_of, is_decided, is_link, undecided_number
from evocoref.evolution.kernel.lanes import EVERY_LANE, NO_LANE, first_lane, lanes_holding, without


class Components(NamedTuple):
    """The components of two or more mentions. A mention's local number is its rank within its component."""

    starts: NDArray  # component i has mentions[starts[i] : starts[i + 1]]
    mentions: NDArray
    local_numbers: NDArray  # of each mention
    chains: NDArray  # component i has the gold chains from chains[i] to chains[i + 1]
    chain_starts: NDArray  # gold chain c has members[chain_starts[c] : chain_starts[c + 1]]
    members: NDArray  # as local numbers


@cached_njit(nogil=True)
def find_components(first_mentions: NDArray, sizes: NDArray, common: NDArray, by_lane: NDArray) -> Components:
    roots = _roots(first_mentions, common, by_lane)
    starts, mentions = _counting_sort(roots, np.bincount(roots)[roots] > 1)
    positions, local_numbers = np.zeros(len(common), np.uint32), np.zeros(len(common), np.uint32)
    for component in range(len(starts) - 1):
        for position in range(starts[component], starts[component + 1]):
            positions[mentions[position]] = position
            local_numbers[mentions[position]] = position - starts[component]
    # Sorting gold chains by the position of their first mention keeps each component's chains together.
    chain_starts, members = _counting_sort(positions[first_mentions[mentions]], sizes[mentions] > 0)
    chains = np.searchsorted(members[chain_starts[:-1]], starts)
    return Components(starts, mentions, local_numbers, chains, chain_starts, local_numbers[mentions[members]])


@cached_njit(nogil=True)
def _roots(first_mentions: NDArray, common: NDArray, by_lane: NDArray) -> NDArray:
    """The first mention of each mention's component, by union-find from the gold chains."""
    parents = first_mentions.copy()
    for mention, choice in enumerate(common):
        if is_link(choice):
            _union(parents, mention, antecedent_of(mention, choice))
        remaining = NO_LANE if is_decided(choice) else EVERY_LANE
        while remaining:  # once for each different choice among the lanes
            undecided = undecided_number(choice)
            lane_choice = by_lane[undecided, first_lane(remaining)]
            remaining = without(remaining, lanes_holding(by_lane, undecided, lane_choice))
            _union(parents, mention, antecedent_of(mention, lane_choice))
    for mention in range(len(common)):
        parents[mention] = parents[parents[mention]]  # a parent is earlier, so it already points to its root
    return parents


@cached_njit(nogil=True)
def _counting_sort(labels: NDArray, wanted: NDArray) -> tuple[NDArray, NDArray]:
    """Sort the wanted indices by their labels, which are below `len(labels)`.

    Gives where the indices of each label that occurs begin, and the sorted indices.
    """
    counts = np.zeros(len(labels), np.uint32)
    for index, label in enumerate(labels):
        counts[label] += wanted[index]
    cursors = counts  # overwritten label by label, with where its next index goes
    starts, occurring, total = np.empty(len(labels) + 1, np.uint32), 0, 0
    for label in range(len(counts)):
        count = int(counts[label])
        starts[occurring] = cursors[label] = total  # as in `append_if`: kept only if the label occurs
        occurring, total = occurring + (count > 0), total + count
    starts[occurring] = total
    indices = np.empty(total, np.uint32)
    for kept in np.flatnonzero(wanted):
        indices[cursors[labels[kept]]] = kept
        cursors[labels[kept]] += 1
    return starts[: occurring + 1], indices


@njit(inline="always")
def _union(parents: NDArray, first: int, second: int) -> None:
    """Join two sets under the earlier root, halving the paths on the way up."""
    one, other = parents[np.uint32(first)], parents[np.uint32(second)]
    while parents[one] != one or parents[other] != other:
        parents[one], parents[other] = parents[parents[one]], parents[parents[other]]
        one, other = parents[one], parents[other]
    parents[max(one, other)] = min(one, other)


@njit(inline="always")
def split_lane_groups(groups: NDArray, count: int, by_lane: NDArray, undecided: int) -> int:
    """Split the lane masks `groups[:count]` until each agrees on an undecided mention. Gives their count."""
    remaining = EVERY_LANE
    while True:
        alike = lanes_holding(by_lane, undecided, by_lane[undecided, first_lane(remaining)])
        remaining = without(remaining, alike)
        if not remaining:  # the lanes with the last choice are already apart from all the others
            return count
        for group in range(count):
            inside, outside = groups[group] & alike, without(groups[group], alike)
            # As in `append_if`: `outside` is always written, and is a new group only if both have lanes.
            groups[group], groups[np.uint64(count)] = inside if inside else outside, outside
            count += (inside != 0) & (outside != 0)
