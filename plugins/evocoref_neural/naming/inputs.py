"""The inputs of a naming network, and the decisions that its scores stand for.

Each mention makes two decisions: which antecedent it has, and which name. A pair of mentions has three
scores, each of which may be an option in one decision. Every decision also has the option "none", scored 0.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.encoder.requests import EncoderRequest
from evocoref_neural.text import features
from evocoref_neural.text.inputs import DocumentMentions

# The scores of a pair: the later mention refers to the earlier; the earlier names the later; the reverse.
LINK, EARLIER_NAMES, LATER_NAMES = range(3)
VIEWS = 4  # the states read for a mention: of its head, its governor, its phrase and its first word
COMPARED_VIEWS = [0, 2]  # the head and the phrase


class NamingInputs(NamedTuple):
    request: EncoderRequest
    view_words: NDArray  # (mentions, 4), as `features.view_words` gives them
    traits: NDArray
    features: NDArray  # uint8 (pairs, features)

    def views(self) -> NDArray:
        """(mentions, VIEWS, 2): the range of pieces for each view. It is empty where no word is read."""
        head, governor, start, end = self.view_words.T
        words = self.request.tokens.words
        first, stop = words.T
        phrase_first = np.where(stop[start] > 0, first[start], first[head])
        phrase = np.where(stop[head] > 0, [phrase_first, np.maximum(stop[end - 1], stop[head])], 0)
        return np.stack([words[head], words[governor], phrase.T, words[start]], 1)


def naming_inputs(mentions: DocumentMentions, encoder: Encoder, scheme: str = "") -> NamingInputs:
    """Build a document's inputs. `scheme` marks a corpus whose labels follow other guidelines."""
    traits = [[*features.traits(p), features.bucket((scheme, p.tentative))] for p in mentions.profiles]
    request = mentions.request_for(encoder)
    return NamingInputs(request, mentions.view_words(), np.array(traits, np.int16), mentions.pairs.features)


def options_of(mentions: DocumentMentions, to_name: NDArray) -> NDArray:
    """bool (pairs, 3): which scores are options: every link, and each noun phrase for those `to_name`."""
    later, earlier, nominal = mentions.pairs.anaphors, mentions.pairs.antecedents, mentions.nominal
    links = np.ones(len(later), bool)
    return np.stack([links, to_name[later] & nominal[earlier], to_name[earlier] & nominal[later]], 1)


def decisions_of(later: NDArray, earlier: NDArray) -> NDArray:
    """(pairs, 3): the decision that each score belongs to. Mention m links in 2m, and is named in 2m + 1."""
    return np.stack([2 * later, 2 * later + 1, 2 * earlier + 1], 1)


def option_probabilities(scores: NDArray, decisions: NDArray, mentions: int) -> tuple[NDArray, NDArray]:
    """A softmax over each decision. Returns the probability of each option, and of each decision's "none"."""
    odds = np.exp(np.clip(scores.astype(np.float64), -60, 60))
    none = 1 / (1 + np.bincount(decisions, odds, 2 * mentions))
    return odds * none[decisions], none
