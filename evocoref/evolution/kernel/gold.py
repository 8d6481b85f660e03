"""The gold chains and the traits of some documents, as the `conll` fitness reads them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.records import Labelled
from evocoref.voting.ballots import NONE

WORD_BITS = 64
VALUES, MASK = range(2)  # the last axis of `GoldChains.traits`


class GoldChains(NamedTuple):
    first_mentions: NDArray  # the first detected mention of each mention's gold chain; itself if it has none
    sizes: NDArray  # of each mention's gold chain, with its undetected mentions; 0 if it has none
    traits: NDArray  # (mentions, words, 2): see `_bit_fields`


def gold_chains(data: Labelled, documents: range) -> GoldChains:
    ballots, answers = data
    mentions = slice(*ballots.documents[[documents.start, documents.stop]].tolist())
    chains = answers.chains[mentions]
    _, firsts, numbers = np.unique(chains, return_index=True, return_inverse=True)
    return GoldChains(
        first_mentions=np.where(chains == NONE, np.arange(len(chains)), firsts[numbers]).astype(np.uint32),
        sizes=np.append(answers.sizes, 0)[chains].astype(np.uint32),  # NONE indexes the appended 0
        traits=_bit_fields(ballots.traits[mentions]),
    )


def _bit_fields(traits: NDArray) -> NDArray:
    """Each trait as a field of bits in a 64-bit word, so that one operation compares many traits.

    A word comes as a pair: VALUES numbers the mention's value in each field, and MASK has ones throughout the
    fields in which it has a value.
    """
    words, used = [np.zeros((len(traits), 2), np.uint64)], 0
    for trait in traits.T:
        values, numbers = np.unique(trait, return_inverse=True)
        bits = len(values).bit_length()
        if used + bits > WORD_BITS:
            words.append(np.zeros_like(words[0]))
            used = 0
        ones, has_value = np.full_like(numbers, (1 << bits) - 1), trait != 0
        field = np.stack([numbers, ones], axis=1) * has_value[:, None]
        words[-1] |= field.astype(np.uint64) << np.uint64(used)
        used += bits
    return np.stack(words, axis=1)
