"""A naming network, as version 3 of the file of text networks stores it, with its matrices in int8."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from evocoref.errors import EvocorefError, InputError
from evocoref.voting.graph import MentionGraph
from evocoref_neural import state_cache
from evocoref_neural.encoder.reader import Encoder, shared
from evocoref_neural.encoder.weights import Adapters
from evocoref_neural.ensemble import DocumentScores
from evocoref_neural.naming.design import NamingDesign
from evocoref_neural.naming.inputs import COMPARED_VIEWS, LINK, VIEWS, NamingInputs, naming_inputs
from evocoref_neural.naming.names import MIN_PROBABILITY, direct_names
from evocoref_neural.storage import grouped_arrays, read_arrays
from evocoref_neural.text.inputs import documents_in
from evocoref_neural.text.network import NETWORK_FILE, SCALES, TextNetwork
from evocoref_neural.text.scoring import (
    NUMPY,
    Array,
    ArrayOps,
    ScorerWeights,
    chunks,
    linear,
    mention_vectors,
    pair_scores,
    pair_table,
    renumbered,
)

FORMAT_VERSION = 3
COSINE_SCALE = 4.0  # so that cosines vary as much as the other inputs of a pair
MIN_QUANTISED_ROWS = 8  # a smaller matrix is stored in float32


class NamingNetwork(TextNetwork):
    """The mean of some scorers. It has no folds, so its votes must be weighed on documents it never saw.

    Its groups of arrays are "adapters", "scorer", and any "scorer2", "scorer3" and so on.
    """

    names_anaphors = True

    def __init__(self, arrays: Mapping[str, NDArray], header: Mapping[str, Any]) -> None:
        super().__init__(arrays, header)
        self.design = NamingDesign(**header["design"])
        self.training_sets = [frozenset(header["trained_on"])]
        self.scorer_groups = sorted({key.partition("/")[0] for key in arrays} - {"adapters"})

    @classmethod
    def read(cls, folder: Path) -> Self:
        with read_arrays(folder / NETWORK_FILE, FORMAT_VERSION) as (arrays, header):
            if header["format_version"] != FORMAT_VERSION:
                raise InputError(
                    folder, None, "this network only links. Give one that `evocoref train` wrote"
                )
            return cls(arrays, header)

    @classmethod
    def quantised(
        cls, design: NamingDesign, weights: Mapping[str, NDArray], trained_on: Iterable[str]
    ) -> Self:
        """Build a network from float32 weights, and the fingerprints of its labelled documents."""
        arrays = dict(weights)
        for name, array in weights.items():
            if array.ndim == 2 and len(array) >= MIN_QUANTISED_ROWS:
                scales = np.maximum(np.abs(array).max(1, keepdims=True), 1e-12) / 127
                arrays[name], arrays[name + SCALES] = np.round(array / scales).astype(np.int8), scales
        header = {
            "format_version": FORMAT_VERSION,
            "design": asdict(design),
            "trained_on": sorted(trained_on),
        }
        return cls(arrays, header)

    @classmethod
    def joined(cls, networks: Sequence["NamingNetwork"]) -> Self:
        """Build one network whose scores are the mean of several's. They must share a frozen encoder."""
        first, *others = networks
        if others and (first.design.rank or any(other.design != first.design for other in others)):
            raise EvocorefError("only networks of one design, with a frozen encoder, can be joined")
        added = (network.stored_group(group) for network in others for group in network.scorer_groups)
        groups = {
            f"scorer{number}": arrays for number, arrays in enumerate(added, len(first.scorer_groups) + 1)
        }
        trained_on = sorted({text for network in networks for text in network.training_sets[0]})
        return cls(first.arrays | grouped_arrays(groups), {**first.header, "trained_on": trained_on})

    @cached_property
    def encoder(self) -> Encoder:
        # The digest covers the scorers too, so that the encoder's digest of a request can key their scores.
        digest = xxh3_128_hexdigest(b"".join(array.tobytes() for array in self.arrays.values()))
        return shared(self.design.build_encoder(Adapters(digest, self.weights("adapters"))))

    @cached_property
    def scorers(self) -> list[ScorerWeights]:
        return list(map(self.weights, self.scorer_groups))

    def encoder_key(self) -> str:
        return self.encoder.key

    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        documents = documents_in(graph)
        all_scores = self.scores([naming_inputs(mentions, self.encoder) for mentions in documents])
        for mentions, scores in zip(documents, all_scores, strict=True):
            pairs, links = mentions.pairs, scores[:, LINK]
            # A mention's score as an anaphor is that of all its links together.
            odds = np.bincount(pairs.anaphors, np.exp(np.clip(links, -30, 30)), len(mentions.profiles))
            likely = self.likely(pairs, links) | (scores[:, LINK + 1 :].max(1) > np.log(MIN_PROBABILITY))
            no_latents = [np.zeros((len(odds), 0), np.float32)]
            names = direct_names(mentions, scores, likely)
            yield DocumentScores(mentions.summaries(), pairs, np.log(odds + 1e-9), links, no_latents, *names)

    def scores(self, documents: Sequence[NamingInputs]) -> list[NDArray]:
        """(pairs, 3) for each document."""
        if not self.cache:
            return self._scores(documents)
        found = state_cache.read_or_compute(
            list(map(self._digest, documents)),
            [[(np.float32, len(inputs.features))] for inputs in documents],
            lambda missing: ([scores] for scores in self._scores([documents[number] for number in missing])),
        )
        return [scores for [scores] in found]

    def _digest(self, inputs: NamingInputs) -> str:
        arrays = (array.tobytes() for array in inputs[1:])
        return xxh3_128_hexdigest(b"|".join([self.encoder.digest(inputs.request).encode(), *arrays]))

    def _scores(self, documents: Sequence[NamingInputs]) -> list[NDArray]:
        """Score the documents. Each window's states are projected at once, and never all held in memory."""
        views, encoder = [inputs.views() for inputs in documents], self.encoder
        projected = [np.zeros((len(self.scorers), len(v), self.design.width), np.float16) for v in views]
        attention = [np.zeros((len(d.features), encoder.attention_width), np.uint8) for d in documents]
        kept = COMPARED_VIEWS if self.design.cosines else []
        compared = [np.zeros((len(v), len(kept), encoder.width), np.float16) for v in views]
        for output in encoder.window_outputs([inputs.request for inputs in documents]):
            attention[output.request][output.pairs] = output.attention
            mentions, means = _view_means(output.pieces, views[output.request])
            # A view may span two windows, so each subtracts only its own share of the centre.
            view_states, shares_in_window = means @ output.states, means.sum(1, keepdims=True)
            for scorer, vectors in zip(self.scorers, projected[output.request], strict=True):
                viewed = (view_states - shares_in_window * scorer["centre"]) / scorer["spread"]
                vectors[mentions] += viewed.reshape(-1, VIEWS * encoder.width) @ scorer["views.weight"].T
            # Scorers over one encoder standardise almost alike, so they share the last one's cosines.
            compared[output.request][mentions] += viewed.reshape(-1, VIEWS, encoder.width)[:, kept]
        return list(map(self._mean_scores, documents, projected, compared, attention))

    def _mean_scores(
        self, inputs: NamingInputs, projected: NDArray, compared: NDArray, attention: NDArray
    ) -> NDArray:
        scores = np.zeros((len(attention), 3), np.float32)
        for pairs in chunks(len(scores)):
            used, later, earlier = renumbered(
                inputs.request.anaphors[pairs], inputs.request.antecedents[pairs]
            )
            table = pair_table(inputs.features[pairs], attention[pairs])
            table = np.hstack([table, pair_cosines(compared[used].astype(np.float32), later, earlier)])
            for scorer, states in zip(self.scorers, projected, strict=True):
                vectors = mention_vectors(scorer, states[used].astype(np.float32), inputs.traits[used])
                scores[pairs] += naming_scores(scorer, vectors, later, earlier, table)
        return scores / len(self.scorers)


def naming_scores(
    weights: ScorerWeights, vectors: Array, later: Array, earlier: Array, table: Array, ops: ArrayOps = NUMPY
) -> Array:
    """(pairs, 3): log odds against "none". To `pair_scores` it adds a term for each mention alone."""
    scores = pair_scores(weights, vectors, later, earlier, table, ops)
    later_alone = ops.rows(linear(weights, "later_alone", vectors), later)
    return scores + (later_alone + ops.rows(linear(weights, "earlier_alone", vectors), earlier))


def pair_cosines(views: Array, later: Array, earlier: Array) -> Array:
    """(pairs, views), scaled. They show synonyms and repeats that are too far apart for attention."""
    units = (views / ((views * views).sum(2)[:, :, None] + 1e-6) ** 0.5).swapaxes(0, 1)
    return COSINE_SCALE * (units @ units.swapaxes(1, 2))[:, later, earlier].T


def _view_means(span: slice, views: NDArray) -> tuple[NDArray, NDArray]:
    """The mentions with a view that overlaps a span, and each piece's weight in each of their views."""
    mentions = np.flatnonzero(((views[..., 0] < span.stop) & (views[..., 1] > span.start)).any(1))
    start, stop = views[mentions].reshape(-1, 2, 1).transpose(1, 0, 2)
    pieces = np.arange(span.start, span.stop)
    return mentions, ((start <= pieces) & (pieces < stop)) / np.maximum(stop - start, 1).astype(np.float32)
