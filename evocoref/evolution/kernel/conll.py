"""The counts behind MUC, B³, CEAFe and LEA, for the chains that each chromosome's choices make.

Fractions are counted in fixed point, so that a total does not depend on how documents are shared out.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.kernel.assignment import SCRATCH_ROWS, best_assignment
from evocoref.evolution.kernel.branchless import append_if
from evocoref.evolution.kernel.choice import Choices
from evocoref.evolution.kernel.components import Components, find_components, split_lane_groups
from evocoref.evolution.kernel.encoding import antecedent_of, is_decided, undecided_number
from evocoref.evolution.kernel.gold import MASK, VALUES, GoldChains
from evocoref.evolution.kernel.lanes import EVERY_LANE, LANES, first_lane, without_first_lane

ONE = 1 << 32  # in fixed point
# The rows of the counts: the predicted mentions and chains, less singletons, and each metric's numerator.
COUNTS = 8
MENTIONS, CHAINS, MUC, B3_RECALL, B3_PRECISION, CEAFE, LEA_RECALL, LEA_PRECISION = range(COUNTS)


def chain_f1(counts: NDArray, sizes: NDArray) -> dict[str, NDArray]:
    """The F1 of each metric, from 0 to 1, for the counts of each chromosome."""
    gold_mentions, gold_chains = int(sizes.sum()), len(sizes)

    def by_mention(recall_row: int, precision_row: int) -> NDArray:
        recall = counts[recall_row] / ONE / max(gold_mentions, 1)
        precision = counts[precision_row] / ONE / np.maximum(counts[MENTIONS], 1)
        return 2 * precision * recall / np.maximum(precision + recall, 1 / ONE)

    links = counts[MENTIONS] - counts[CHAINS] + gold_mentions - gold_chains
    return {
        "muc": 2 * counts[MUC] / np.maximum(links, 1),
        "b3": by_mention(B3_RECALL, B3_PRECISION),
        "ceafe": 2 * counts[CEAFE] / ONE / np.maximum(counts[CHAINS] + gold_chains, 1),
        "lea": by_mention(LEA_RECALL, LEA_PRECISION),
    }


def count_chains(gold: GoldChains, chosen: Choices) -> NDArray:
    """The counts of each lane, as (COUNTS, LANES)."""
    components = find_components(gold.first_mentions, gold.sizes, *chosen)
    largest = int(np.diff(components.starts).max(initial=0))
    reciprocals = ONE // np.maximum(np.arange(largest + int(gold.sizes.max(initial=0)) + 1), 1)
    gold_sizes, traits = (array.take(components.mentions, axis=0) for array in (gold.sizes, gold.traits))
    return _count_components(components, gold_sizes, traits, *chosen, largest, reciprocals)


@cached_njit(nogil=True)
def _count_components(
    components: Components,
    gold_sizes: NDArray,
    traits: NDArray,
    common: NDArray,
    by_lane: NDArray,
    largest: int,
    reciprocals: NDArray,
) -> NDArray:
    """Sum the counts of the components. `gold_sizes` and `traits` follow the order of `components.mentions`.

    Within a component, mentions go by their local numbers, and a predicted chain by its root: its first
    mention. An overlap is a gold chain and a predicted chain that share mentions. The overlaps are the edges
    of the graph that CEAFe matches, weighted by their similarity.
    """
    starts, mentions, local_numbers, chains, chain_starts, members = components
    work = np.zeros((6, largest + 1), np.uint32)
    antecedents, undecided, roots, predicted_sizes, shared, overlap_roots = work
    overlap_starts, similarities = np.zeros((2, largest + 1), np.int64)
    chain_traits = np.empty((largest, traits.shape[1], 2), np.uint64)
    scratch = np.empty((SCRATCH_ROWS, largest + 1), np.int64)
    groups = np.empty(LANES + 1, np.uint64)
    counts, baseline = np.zeros(COUNTS, np.int64), np.zeros(COUNTS, np.int64)
    totals, differences = np.zeros(COUNTS, np.int64), np.zeros((LANES, COUNTS), np.int64)
    for component in range(len(starts) - 1):
        first, size = starts[component], starts[component + 1] - starts[component]

        # Link the decided mentions, and group the lanes that choose alike on all the others.
        groups[0], group_count, undecided_count = EVERY_LANE, 1, 0
        for local in range(size):
            mention = mentions[first + local]
            if not is_decided(common[mention]):
                group_count = split_lane_groups(
                    groups, group_count, by_lane, undecided_number(common[mention])
                )
                undecided[undecided_count] = mention
                undecided_count += 1
            else:
                antecedents[local] = local_numbers[antecedent_of(mention, common[mention])]

        first_chain, chain_count = chains[component], chains[component + 1] - chains[component]
        for group in range(group_count):
            # Link the undecided mentions as this group does, and build its chains.
            lanes = groups[group]
            for index in range(undecided_count):
                mention = undecided[index]
                choice = by_lane[np.uint32(undecided_number(common[mention])), first_lane(lanes)]
                antecedents[local_numbers[mention]] = local_numbers[np.uint32(antecedent_of(mention, choice))]
            counts[MENTIONS], counts[CHAINS] = _build_chains(
                first, size, antecedents, traits, roots, predicted_sizes, chain_traits
            )

            counts[MUC] = counts[B3_RECALL] = counts[B3_PRECISION] = overlaps = 0
            counts[LEA_RECALL] = counts[LEA_PRECISION] = 0
            for chain in range(chain_count):
                # Find the gold chain's overlaps, and in `shared` how many mentions each has.
                begin, end = chain_starts[first_chain + chain], chain_starts[first_chain + chain + 1]
                gold_size, first_overlap = gold_sizes[first + members[begin]], overlaps
                for member in range(begin, end):
                    root = roots[members[member]]
                    in_chain = predicted_sizes[root] > 1
                    overlaps = append_if(in_chain & (shared[root] == 0), overlap_roots, overlaps, root)
                    shared[root] += in_chain
                # Add each overlap to the metrics, and clear `shared` for the next gold chain.
                for overlap in range(np.uint32(first_overlap), np.uint32(overlaps)):
                    root = overlap_roots[overlap]
                    both, predicted_size = np.int64(shared[root]), predicted_sizes[root]
                    shared[root] = 0
                    counts[MUC] += both - 1
                    counts[B3_RECALL] += both * both * reciprocals[gold_size]
                    counts[B3_PRECISION] += both * both * reciprocals[predicted_size]
                    counts[LEA_RECALL] += both * (both - 1) * reciprocals[np.uint32(gold_size - 1)]
                    counts[LEA_PRECISION] += both * (both - 1) * reciprocals[np.uint32(predicted_size - 1)]
                    similarities[overlap] = 2 * both * reciprocals[gold_size + predicted_size]
                overlap_starts[chain + 1] = overlaps
            counts[CEAFE] = (
                best_assignment(chain_count, overlap_starts, overlap_roots, similarities, scratch)
                if overlaps > 1
                else overlaps * similarities[0]  # one overlap, or none, needs no matching
            )
            _add_to_lanes(counts, lanes, group == 0, baseline, totals, differences)
    return (totals + differences).T.copy()


@njit(inline="always")
def _build_chains(
    first: int,
    size: int,
    antecedents: NDArray,
    traits: NDArray,
    roots: NDArray,
    chain_sizes: NDArray,
    chain_traits: NDArray,
) -> tuple[int, int]:
    """Follow one component's links, less those that `Ballots.guard` refuses for a clash of traits.

    Fills in each mention's root, and at each root its chain's size and traits. Gives how many mentions are in
    chains of two or more, and how many such chains there are.
    """
    links = chains = 0
    for mention in range(size):
        roots[mention], chain_sizes[mention] = mention, 0
        root, position, clash = roots[antecedents[mention]], first + mention, np.uint64(0)
        for word in range(traits.shape[1]):
            values, mask = traits[position, word, VALUES], traits[position, word, MASK]
            chain_traits[mention, word, VALUES], chain_traits[mention, word, MASK] = values, mask
            differing = values ^ chain_traits[root, word, VALUES]
            set_in_both = mask & chain_traits[root, word, MASK]
            clash |= differing & set_in_both
        if clash:
            root = np.uint32(mention)
        for word in range(traits.shape[1]):
            chain_traits[root, word, VALUES] |= traits[position, word, VALUES]
            chain_traits[root, word, MASK] |= traits[position, word, MASK]
        roots[mention] = root
        chain_sizes[root] += 1
        links, chains = links + (chain_sizes[root] > 1), chains + (chain_sizes[root] == 2)
    return links + chains, chains  # a chain has one more mention than it has links


@njit(inline="always")
def _add_to_lanes(
    counts: NDArray,
    lanes: np.uint64,
    is_first: bool,
    baseline: NDArray,
    totals: NDArray,
    differences: NDArray,
) -> None:
    """Add a group's counts to those of its lanes, which are `totals + differences[lane]`.

    A component's first group is its baseline, and is added once for all the lanes. The lanes of any other
    group then add their difference from it. So a component on which all agree needs no loop over lanes.
    """
    if is_first:
        for row in range(COUNTS):
            baseline[row] = counts[row]
            totals[row] += counts[row]
    while lanes and not is_first:
        for row in range(COUNTS):
            differences[first_lane(lanes), row] += counts[row] - baseline[row]
        lanes = without_first_lane(lanes)
