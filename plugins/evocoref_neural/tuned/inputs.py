"""What a tuned network reads of a document, as arrays."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.linguistics import TextProfile
from evocoref.linguistics.anaphors import is_nominal, needs_name
from evocoref.voting import Candidates, Mentions
from evocoref.voting.graph import MentionGraph
from evocoref_neural.encoder.jobs import Request
from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.pairs import Pairs, split_by_document
from evocoref_neural.text import features
from evocoref_neural.text.inputs import request_for

# The scores of a pair: the later mention refers to the earlier; the earlier names the later; the reverse.
LINK, EARLIER_NAMES, LATER_NAMES = range(3)
VIEWS = 4  # of a mention: its head, the word that governs it, its phrase, and its first word


class Inputs(NamedTuple):
    request: Request
    places: NDArray  # (mentions, 4), as `features.word_places` gives them
    traits: NDArray
    features: NDArray  # uint8 (pairs, features)

    def views(self) -> NDArray:
        """(mentions, VIEWS, 2): the range of pieces for each view. It is empty where no word is read."""
        head, governor, start, end = self.places.T
        first, stop = self.request.layout.words.T
        last_stop = stop[end - 1]
        phrase_first = np.where(stop[start] > 0, first[start], first[head])
        phrase = np.where(stop[head] > 0, [phrase_first, np.maximum(last_stop, stop[head])], 0)
        words = self.request.layout.words
        return np.stack([words[head], words[governor], phrase.T, words[start]], 1)


class Described(NamedTuple):
    """A document that has mentions."""

    document: Document
    profiles: Sequence[TextProfile]
    pairs: Pairs
    inputs: Inputs
    needs_name: NDArray  # for each mention
    nominal: NDArray


def describe(graph: MentionGraph, encoder: Encoder, scheme: str = "") -> Iterator[Described]:
    """`scheme` marks a corpus whose labels follow other guidelines than the network is to learn."""
    labels = features.pair_features(Mentions(graph, graph.anaphors), Candidates(graph))
    for document, found, pairs in split_by_document(graph, labels):
        profiles = cast(Sequence[TextProfile], found)
        traits = [[*features.traits(p), features.bucket((scheme, p.tentative))] for p in profiles]
        inputs = Inputs(
            request_for(encoder, document, profiles, pairs),
            np.array(list(map(features.word_places, profiles))),
            np.array(traits, np.int16),
            pairs.features,
        )
        anaphors, names = (
            np.array([test(document, profile.mention) for profile in profiles])
            for test in (needs_name, is_nominal)
        )
        yield Described(document, profiles, pairs, inputs, anaphors, names)


def options_of(pairs: Pairs, anaphors: NDArray, nominal: NDArray) -> NDArray:
    """bool (pairs, 3): which scores of each pair stand for an option. Only `anaphors` are named."""
    later, earlier = pairs.anaphors, pairs.antecedents
    links = np.ones(len(later), bool)
    return np.stack([links, anaphors[later] & nominal[earlier], anaphors[earlier] & nominal[later]], 1)


def choices_of(later: NDArray, earlier: NDArray) -> NDArray:
    """(pairs, 3): the choice that each score belongs to. Mention m links in 2m, and is named in 2m + 1."""
    return np.stack([2 * later, 2 * later + 1, 2 * earlier + 1], 1)


def option_probabilities(scores: NDArray, choices: NDArray, mentions: int) -> tuple[NDArray, NDArray]:
    """The probability of each option, and of none in each choice. None has the score 0."""
    odds = np.exp(np.clip(scores.astype(np.float64), -60, 60))
    none = 1 / (1 + np.bincount(choices, odds, 2 * mentions))
    return odds * none[choices], none
