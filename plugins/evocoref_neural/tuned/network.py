"""A tuned network, as the scorer behind the hybrid's neural votes. It runs without torch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from evocoref.voting.graph import MentionGraph
from evocoref_neural import state_cache
from evocoref_neural.encoder.jobs import pair_attention, piece_states
from evocoref_neural.encoder.reader import Encoder, shared
from evocoref_neural.encoder.weights import Adapters
from evocoref_neural.ensemble import DocumentScores, Ensemble
from evocoref_neural.text.design import NETWORK_FILE
from evocoref_neural.text.ensemble import warn_of_unread_graphs
from evocoref_neural.text.features import PAIR_LABELS
from evocoref_neural.text.inputs import summaries
from evocoref_neural.text.scoring import PAIRS_AT_ONCE
from evocoref_neural.tuned.inputs import LINK, VIEWS, Inputs, describe
from evocoref_neural.tuned.naming import LEAST_NAME, named
from evocoref_neural.tuned.scoring import ATTENTION_SCALE, ATTENTION_SHIFT, mention_vectors, pair_scores
from evocoref_neural.tuned.storage import Stored

Scorer = Mapping[str, NDArray]


@dataclass(frozen=True)
class TunedNetwork(Ensemble):
    """The mean of some scorers. It has no folds, so its votes must be weighed on documents it never saw."""

    stored: Stored
    cache: bool = False  # keep its scores on disk

    pruning_margin = 5.0
    names_anaphors = True

    def for_training(self) -> "TunedNetwork":
        return replace(self, cache=True)

    def save(self, folder: Path) -> None:
        self.stored.write(folder / NETWORK_FILE)

    @property
    def training_sets(self) -> list[frozenset[str]]:
        return [self.stored.trained_on]

    @property
    def weights(self) -> list[NDArray]:
        return [self.stored.arrays[name] for name in sorted(self.stored.arrays)]

    @property
    def settings(self) -> object:
        return self.stored.design, self.encoder.key

    @cached_property
    def encoder(self) -> Encoder:
        digest = xxh3_128_hexdigest(b"".join(array.tobytes() for array in self.weights))
        return shared(self.stored.design.encoder_with(Adapters(digest, self.stored.group("adapters"))))

    @cached_property
    def scorers(self) -> list[Scorer]:
        return list(map(self.stored.group, self.stored.scorers))

    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        warn_of_unread_graphs(graph)
        documents = list(describe(graph, self.encoder))
        for described, scores in zip(documents, self.scores([d.inputs for d in documents]), strict=True):
            pairs, links = described.pairs, scores[:, LINK]
            # A mention's score as an anaphor is that of all its links together.
            odds = np.bincount(pairs.anaphors, np.exp(np.clip(links, -30, 30)), len(described.profiles))
            wanted = self.likely(pairs, links) | (scores[:, LINK + 1 :].max(1) > np.log(LEAST_NAME))
            yield DocumentScores(
                summaries(described.profiles),
                pairs,
                np.log(odds + 1e-9),
                links,
                [np.zeros((len(odds), 0), np.float32)],
                *named(described, scores, wanted),
            )

    def scores(self, documents: Sequence[Inputs]) -> list[NDArray]:
        """(pairs, 3) for each document."""
        if not self.cache:
            return self._scores(documents)
        digests = [
            xxh3_128_hexdigest(
                b"|".join([self.encoder.digest(request).encode(), *(a.tobytes() for a in arrays)])
            )
            for request, *arrays in documents  # type: ignore[arg-type]
        ]
        found = state_cache.read_or_compute(
            digests,
            [[(np.float32, len(inputs.features))] for inputs in documents],
            lambda missing: ([scores] for scores in self._scores([documents[number] for number in missing])),
        )
        return [scores for [scores] in found]

    def _scores(self, documents: Sequence[Inputs]) -> list[NDArray]:
        """A window's states are folded into its mentions at once, so a long thread's are never all held."""
        views, heads = [inputs.views() for inputs in documents], self.encoder.shape[1]
        count, width = len(self.scorers), self.stored.design.width
        projected = [np.zeros((count, len(ranges), width), np.float16) for ranges in views]
        attention = [np.zeros((len(inputs.features), 2 * heads), np.uint8) for inputs in documents]
        for job, output in self.encoder.outputs([inputs.request for inputs in documents]):
            attention[job.request][job.pairs] = pair_attention(job, output)
            read, states = piece_states(job, output)
            mentions, means = _means_over(read, views[job.request])
            for scorer, vectors in zip(self.scorers, projected[job.request], strict=True):
                viewed = means @ ((states - scorer["centre"]) / scorer["spread"])
                vectors[mentions] += viewed.reshape(-1, VIEWS * states.shape[1]) @ scorer["views.weight"].T
        return list(map(self._pair_scores, documents, projected, attention))

    def _pair_scores(self, inputs: Inputs, projected: NDArray, attention: NDArray) -> NDArray:
        later, earlier = inputs.request.anaphors, inputs.request.antecedents
        scores = np.zeros((len(later), 3), np.float32)
        for first in range(0, len(later), PAIRS_AT_ONCE):
            pairs = slice(first, first + PAIRS_AT_ONCE)
            used, ends = np.unique([later[pairs], earlier[pairs]], return_inverse=True)
            ends, table = ends.reshape(2, -1), pair_table(inputs.features[pairs], attention[pairs])
            for scorer, states in zip(self.scorers, projected, strict=True):
                vectors = mention_vectors(scorer, states[used].astype(np.float32), inputs.traits[used])
                scores[pairs] += pair_scores(scorer, vectors, ends[0], ends[1], table)
        return scores / len(self.scorers)


def _means_over(read: slice, views: NDArray) -> tuple[NDArray, NDArray]:
    """The mentions with a view of some pieces, and the share of each piece in each of their views."""
    mentions = np.flatnonzero(((views[..., 0] < read.stop) & (views[..., 1] > read.start)).any(1))
    start, stop = views[mentions].reshape(-1, 2, 1).transpose(1, 0, 2)
    pieces = np.arange(read.start, read.stop)
    return mentions, ((start <= pieces) & (pieces < stop)) / np.maximum(stop - start, 1).astype(np.float32)


def pair_table(features: NDArray, attention: NDArray) -> NDArray:
    """A column for each label, one for whether a window holds both mentions, and one for each head."""
    table = np.zeros((len(features), PAIR_LABELS + attention.shape[1]), np.float32)
    np.put_along_axis(table, features, 1, 1)
    table[:, PAIR_LABELS - 1] = seen = attention[:, 0] > 0
    table[:, PAIR_LABELS:] = attention * np.float32(ATTENTION_SCALE) - seen[:, None] * np.float32(
        ATTENTION_SHIFT
    )
    return table
