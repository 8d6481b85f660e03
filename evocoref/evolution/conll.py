"""The counts behind MUC, B³ and CEAFe, for the chains that each chromosome's choices make.

Fractions are counted in fixed point, so that a total does not depend on how documents are shared out.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.ballots import NONE, offsets_of
from evocoref.evolution.assignment import SCRATCH_ROWS, best_assignment
from evocoref.evolution.records import Labelled

ONE = 1 << 32
MENTIONS, CHAINS, MUC, B3_RECALL, B3_PRECISION, CEAFE = range(6)  # the rows of the counts
WORD_BITS = 64


class Key(NamedTuple):
    """The gold chains and the traits of a run of documents."""

    mentions: NDArray  # document d has the mentions from mentions[d] to mentions[d + 1]
    chains: NDArray  # and the gold chains from chains[d] to chains[d + 1]
    sizes: NDArray  # of each gold chain, with its undetected mentions
    starts: NDArray  # gold chain c has the members from starts[c] to starts[c + 1]
    members: NDArray  # detected mentions, numbered within their document
    traits: (
        NDArray  # (mentions, words, 2): a field of bits for each trait, and the mask of those that are set
    )


def make_key(data: Labelled, documents: range) -> Key:
    ballots, answers = data
    mentions = ballots.documents[documents.start : documents.stop + 1].astype(np.int64)
    chains = answers.documents[documents.start : documents.stop + 1].astype(np.int64)
    gold = answers.chains[mentions[0] : mentions[-1]]
    places = np.arange(mentions[0], mentions[-1]) - np.repeat(mentions[:-1], np.diff(mentions))
    members = np.argsort(gold, kind="stable")[np.count_nonzero(gold == NONE) :]
    return Key(
        mentions=mentions - mentions[0],
        chains=chains - chains[0],
        sizes=answers.sizes[chains[0] : chains[-1]].astype(np.uint32),
        starts=offsets_of(np.bincount(gold[members] - chains[0], minlength=chains[-1] - chains[0])).astype(
            np.uint32
        ),
        members=places[members].astype(np.uint32),
        traits=_bit_fields(ballots.traits[mentions[0] : mentions[-1]]),
    )


def _bit_fields(traits: NDArray) -> NDArray:
    words, used = [np.zeros((len(traits), 2), np.uint64)], 0
    for trait in traits.T:
        values, numbers = np.unique(trait, return_inverse=True)
        bits = len(values).bit_length()
        if used + bits > WORD_BITS:
            words.append(np.zeros_like(words[0]))
            used = 0
        field = np.stack([numbers, np.full_like(numbers, (1 << bits) - 1)], axis=1) * (trait != 0)[:, None]
        words[-1] |= field.astype(np.uint64) << np.uint64(used)
        used += bits
    return np.stack(words, axis=1)


def conll_f1(counts: NDArray, sizes: NDArray) -> NDArray:
    """The mean F1 of the three metrics, from 0 to 1, for the counts of each chromosome."""
    gold_mentions, gold_chains = int(sizes.sum()), len(sizes)
    muc = 2 * counts[MUC] / np.maximum(counts[MENTIONS] - counts[CHAINS] + gold_mentions - gold_chains, 1)
    recall = counts[B3_RECALL] / ONE / max(gold_mentions, 1)
    precision = counts[B3_PRECISION] / ONE / np.maximum(counts[MENTIONS], 1)
    b3 = 2 * precision * recall / np.maximum(precision + recall, 1 / ONE)
    ceafe = 2 * counts[CEAFE] / ONE / np.maximum(counts[CHAINS] + gold_chains, 1)
    return (muc + b3 + ceafe) / 3


def count_chains(key: Key, chosen: NDArray, lanes: int) -> NDArray:
    """The counts of the first `lanes` chromosomes, as (6, lanes)."""
    longest = int(np.diff(key.mentions).max(initial=0))
    shares = ONE // np.maximum(np.arange(longest + int(key.sizes.max(initial=0)) + 1), 1)
    counts = np.zeros((6, lanes), np.int64)
    _count(*key, chosen, shares, longest, int(np.diff(key.chains).max(initial=0)), counts)
    return counts


@njit(cache=True, nogil=True)
def _count(
    mentions: NDArray,
    chains: NDArray,
    sizes: NDArray,
    starts: NDArray,
    members: NDArray,
    traits: NDArray,
    chosen: NDArray,
    shares: NDArray,
    longest: int,
    most_chains: int,
    counts: NDArray,
) -> None:
    """A predicted chain is known by its first mention, its root. `shares[n]` is 1/n.

    Choices are too irregular for the processor to predict, so the inner loops multiply instead of branching.
    """
    lanes = counts.shape[1]
    roots = np.empty(longest, np.uint32)
    lengths = np.empty(longest, np.uint32)
    held = np.empty((longest, traits.shape[1], 2), np.uint64)
    shared = np.zeros(longest, np.uint32)
    overlaps = np.zeros(most_chains + 1, np.int64)  # gold chain c has overlaps[c] to overlaps[c + 1]
    partners = np.empty(longest + 1, np.uint32)
    common = np.empty(longest + 1, np.int64)
    scratch = np.empty((SCRATCH_ROWS, max(longest, most_chains) + 1), np.int64)
    for document in range(len(mentions) - 1):
        first, count = mentions[document], mentions[document + 1] - mentions[document]
        own_choices, own_traits = chosen[first : first + count], traits[first : first + count]
        for lane in range(lanes):
            _join(own_choices, lane, own_traits, roots, lengths, held)
            singletons = linked = 0
            for mention in range(count):
                singletons += lengths[mention] == 1
                linked += lengths[mention] > 1
            muc = recall = precision = found = 0
            for chain in range(chains[document], chains[document + 1]):
                size, begin = sizes[chain], found
                for member in range(starts[chain], starts[chain + 1]):
                    root = roots[members[member]]
                    partners[np.uint32(found)] = root
                    counted = lengths[root] > 1
                    found += (shared[root] == 0) & counted
                    shared[root] += counted
                for overlap in range(np.uint32(begin), np.uint32(found)):
                    root = partners[overlap]
                    both, length = np.int64(shared[root]), lengths[root]
                    shared[root] = 0
                    muc += both - 1
                    recall += both * both * shares[size]
                    precision += both * both * shares[length]
                    common[overlap] = 2 * both * shares[size + length]
                overlaps[chain - chains[document] + 1] = found
            gold = chains[document + 1] - chains[document]
            counts[MENTIONS, lane] += count - singletons
            counts[CHAINS, lane] += linked
            counts[MUC, lane] += muc
            counts[B3_RECALL, lane] += recall
            counts[B3_PRECISION, lane] += precision
            counts[CEAFE, lane] += best_assignment(gold, overlaps, partners, common, scratch)


@njit(cache=True, nogil=True)
def _join(
    chosen: NDArray, lane: int, traits: NDArray, roots: NDArray, lengths: NDArray, held: NDArray
) -> None:
    """`Ballots.guard` for one document: each mention's root, and at each root its chain's length."""
    for mention in range(len(chosen)):
        roots[mention], lengths[mention] = mention, 0
        root = roots[np.uint32(mention - (chosen[mention, lane] >> 1))]
        clash = np.uint64(0)
        for word in range(traits.shape[1]):
            value, mask = traits[mention, word, 0], traits[mention, word, 1]
            held[mention, word, 0], held[mention, word, 1] = value, mask
            clash |= (value ^ held[root, word, 0]) & mask & held[root, word, 1]
        if clash:
            root = np.uint32(mention)
        for word in range(traits.shape[1]):
            held[root, word, 0] |= traits[mention, word, 0]
            held[root, word, 1] |= traits[mention, word, 1]
        roots[mention] = root
        lengths[root] += 1
