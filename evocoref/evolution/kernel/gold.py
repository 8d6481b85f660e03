"""The gold chains and the traits of a run of documents, as the `conll` fitness reads them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.records import Labelled
from evocoref.voting.ballots import NONE

WORD_BITS = 64


class Key(NamedTuple):
    leaders: NDArray  # the first detected mention of each mention's gold chain; itself if it is in none
    sizes: NDArray  # of each mention's gold chain, with its undetected mentions; 0 if it is in none
    traits: NDArray  # (mentions, words, 2): a field of bits for each trait, and the mask of those set


def make_key(data: Labelled, documents: range) -> Key:
    ballots, answers = data
    mentions = slice(*ballots.documents[[documents.start, documents.stop]].tolist())
    chains = answers.chains[mentions]
    _, firsts, numbers = np.unique(chains, return_index=True, return_inverse=True)
    return Key(
        leaders=np.where(chains == NONE, np.arange(len(chains)), firsts[numbers]).astype(np.uint32),
        sizes=np.append(answers.sizes, 0)[chains].astype(np.uint32),
        traits=_bit_fields(ballots.traits[mentions]),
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
