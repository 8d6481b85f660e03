"""The inputs of a linking network's scorers, built from the encoder's word states."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.encoder.reader import Encoder, EncoderOutput
from evocoref_neural.linking.graph_encoder import GraphEncoder
from evocoref_neural.pairs import Pairs
from evocoref_neural.text import features
from evocoref_neural.text.inputs import DocumentMentions
from evocoref_neural.text.scoring import chunks, pair_table

COSINE_SCALE = 4
COSINES_AT_ONCE = 128  # each needs two copies of a state


class LinkingInputs(NamedTuple):
    states: NDArray  # for each mention: the states of its head, governor, phrase and first word
    latents: NDArray  # for each mention, from the graph encoder
    traits: NDArray  # for each mention
    later: NDArray  # for each pair, as the rest are
    earlier: NDArray
    features: NDArray
    attention: NDArray
    cosines: NDArray  # (pairs, 2): of the two heads' states, and of the two phrases'

    def mention_table(self) -> NDArray:
        return np.concatenate([self.states, self.latents], 1, dtype=np.float32)

    def pair_table(self, pairs: slice = slice(None)) -> NDArray:
        table = pair_table(self.features[pairs], self.attention[pairs])
        return np.concatenate([table, COSINE_SCALE * self.cosines[pairs]], 1)


class Standardiser(NamedTuple):
    """The mean and the standard deviation of each dimension of the encoder's states."""

    centre: NDArray
    spread: NDArray

    def __call__(self, states: NDArray) -> NDArray:
        values = states.astype(np.float32)
        return (values - self.centre) / self.spread * values.any(1, keepdims=True)  # unread words stay 0


def encode_words(documents: Sequence[DocumentMentions], encoder: Encoder, cache: bool) -> list[EncoderOutput]:
    """Encode the documents, with a state for each word and not for each piece."""
    requests = [mentions.request_for(encoder) for mentions in documents]
    outputs = zip(requests, encoder.encode(requests, cache=cache), strict=True)
    return [output._replace(states=request.tokens.word_means(output.states)) for request, output in outputs]


def linking_inputs(
    mentions: DocumentMentions,
    states: NDArray,
    attention: NDArray,
    graph_encoder: GraphEncoder | None,
    scheme: str = "",
) -> LinkingInputs:
    """Build the inputs from standardised word states. `scheme` marks a corpus with other guidelines."""
    head, governor, start, end = mentions.view_words().T
    sums = np.concatenate([np.zeros_like(states[:1]), states.cumsum(0)])
    heads, phrases = states[head], (sums[end] - sums[start]) / (end - start)[:, None].astype(np.float32)
    pairs = mentions.pairs
    return LinkingInputs(
        np.concatenate([heads, states[governor], phrases, states[start]], 1),
        graph_encoder.latents(mentions, states) if graph_encoder else heads[:, :0],
        np.array([[*features.traits(profile), features.bucket(scheme)] for profile in mentions.profiles]),
        pairs.anaphors,
        pairs.antecedents,
        pairs.features,
        attention,
        np.stack([_cosines(vectors, pairs) for vectors in (heads, phrases)], 1),
    )


def _cosines(vectors: NDArray, pairs: Pairs) -> NDArray:
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    cosines = np.zeros(len(pairs.anaphors), np.float32)
    for some in chunks(len(cosines), COSINES_AT_ONCE):
        cosines[some] = np.vecdot(units[pairs.anaphors[some]], units[pairs.antecedents[some]])
    return cosines
