"""The counts behind MUC, B³ and CEAFe, for the chains that each chromosome's choices make.

Fractions are counted in fixed point, so that a total does not depend on how documents are shared out.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.kernel.assignment import SCRATCH_ROWS, best_assignment
from evocoref.evolution.kernel.choice import Choices
from evocoref.evolution.kernel.components import EVERY_LANE, Islands, find_islands, split_lanes
from evocoref.evolution.kernel.gold import Key
from evocoref.evolution.kernel.lanes import LANES, first_lane

ONE = 1 << 32
MENTIONS, CHAINS, MUC, B3_RECALL, B3_PRECISION, CEAFE = range(6)  # the rows of the counts


def conll_f1(counts: NDArray, sizes: NDArray) -> NDArray:
    """The mean F1 of the three metrics, from 0 to 1, for the counts of each chromosome."""
    gold_mentions, gold_chains = int(sizes.sum()), len(sizes)
    muc = 2 * counts[MUC] / np.maximum(counts[MENTIONS] - counts[CHAINS] + gold_mentions - gold_chains, 1)
    recall = counts[B3_RECALL] / ONE / max(gold_mentions, 1)
    precision = counts[B3_PRECISION] / ONE / np.maximum(counts[MENTIONS], 1)
    b3 = 2 * precision * recall / np.maximum(precision + recall, 1 / ONE)
    ceafe = 2 * counts[CEAFE] / ONE / np.maximum(counts[CHAINS] + gold_chains, 1)
    return (muc + b3 + ceafe) / 3


def count_chains(key: Key, chosen: Choices) -> NDArray:
    """The counts of each lane, as (6, LANES)."""
    islands = find_islands(key.leaders, key.sizes, *chosen)
    largest = int(np.diff(islands.starts).max(initial=0))
    shares = ONE // np.maximum(np.arange(largest + int(key.sizes.max(initial=0)) + 1), 1)
    sizes, traits = (own.take(islands.mentions, axis=0) for own in (key.sizes, key.traits))
    return _count(islands, sizes, traits, *chosen, largest, shares)


@njit(cache=True, nogil=True)
def _count(
    islands: Islands,
    sizes: NDArray,
    traits: NDArray,
    tags: NDArray,
    contests: NDArray,
    largest: int,
    shares: NDArray,
) -> NDArray:
    """A party is a set of lanes that choose alike on an island. `shares[n]` is 1/n."""
    starts, mentions, numbers, chains, chain_starts, members = islands
    antecedents, disputed, roots, lengths, shared, partners = np.zeros((6, largest + 1), np.uint32)
    overlaps, common = np.zeros((2, largest + 1), np.int64)
    held = np.empty((largest, traits.shape[1], 2), np.uint64)
    scratch = np.empty((SCRATCH_ROWS, largest + 1), np.int64)
    parties, own, usual = np.empty(LANES + 1, np.uint64), np.zeros(6, np.int64), np.zeros(6, np.int64)
    everyone, extra = np.zeros(6, np.int64), np.zeros((LANES, 6), np.int64)
    for island in range(len(starts) - 1):
        first, count = starts[island], starts[island + 1] - starts[island]
        parties[0], party_count, disputes = EVERY_LANE, 1, 0
        for number in range(count):
            mention = mentions[first + number]
            if tags[mention] < 0:
                party_count = split_lanes(parties, party_count, contests, ~tags[mention])
                disputed[disputes], disputes = mention, disputes + 1
            else:
                antecedents[number] = numbers[mention - (tags[mention] >> 1)]
        gold_chains = chains[island + 1] - chains[island]
        for party in range(party_count):
            lanes = parties[party]
            for dispute in range(disputes):
                mention = disputed[dispute]
                tag = contests[np.uint32(~tags[mention]), first_lane(lanes)]
                antecedents[numbers[mention]] = numbers[np.uint32(mention - (tag >> 1))]
            own[MENTIONS], own[CHAINS] = _join(first, count, antecedents, traits, roots, lengths, held)
            own[MUC] = own[B3_RECALL] = own[B3_PRECISION] = found = 0
            for chain in range(gold_chains):
                begin, end = chain_starts[chains[island] + chain], chain_starts[chains[island] + chain + 1]
                size, before = sizes[first + members[begin]], found
                for member in range(begin, end):  # too irregular to predict, so it counts without branching
                    root = partners[np.uint32(found)] = roots[members[member]]
                    found += (shared[root] == 0) & (lengths[root] > 1)
                    shared[root] += lengths[root] > 1
                for overlap in range(np.uint32(before), np.uint32(found)):
                    root = partners[overlap]
                    both, length, shared[root] = np.int64(shared[root]), lengths[root], 0
                    own[MUC] += both - 1
                    own[B3_RECALL] += both * both * shares[size]
                    own[B3_PRECISION] += both * both * shares[length]
                    common[overlap] = 2 * both * shares[size + length]
                overlaps[chain + 1] = found
            own[CEAFE] = (
                best_assignment(gold_chains, overlaps, partners, common, scratch)
                if found > 1
                else found * common[0]
            )
            _credit(own, lanes, party == 0, usual, everyone, extra)
    return (everyone + extra).T.copy()


@njit(inline="always")
def _join(
    first: int,
    count: int,
    antecedents: NDArray,
    traits: NDArray,
    roots: NDArray,
    lengths: NDArray,
    held: NDArray,
) -> tuple[int, int]:
    """`Ballots.guard` for one island: each mention's root (its chain's first), and at each root a length.

    Gives how many mentions are in chains of two or more, and how many such chains there are.
    """
    linked = chains = 0
    for mention in range(count):
        roots[mention], lengths[mention] = mention, 0
        root, place, clash = roots[antecedents[mention]], first + mention, np.uint64(0)
        for word in range(traits.shape[1]):
            value, mask = traits[place, word, 0], traits[place, word, 1]
            held[mention, word, 0], held[mention, word, 1] = value, mask
            clash |= (value ^ held[root, word, 0]) & mask & held[root, word, 1]
        if clash:
            root = np.uint32(mention)
        for word in range(traits.shape[1]):
            held[root, word, 0] |= traits[place, word, 0]
            held[root, word, 1] |= traits[place, word, 1]
        roots[mention] = root
        lengths[root] += 1
        linked, chains = linked + (lengths[root] > 1), chains + (lengths[root] == 2)
    return linked + chains, chains


@njit(inline="always")
def _credit(
    own: NDArray, lanes: np.uint64, first: bool, usual: NDArray, everyone: NDArray, extra: NDArray
) -> None:
    """An island's first party counts for every lane, and each other one adds its difference from that."""
    if first:
        for row in range(6):
            usual[row] = own[row]
            everyone[row] += own[row]
    while lanes and not first:
        for row in range(6):
            extra[first_lane(lanes), row] += own[row] - usual[row]
        lanes &= lanes - np.uint64(1)
