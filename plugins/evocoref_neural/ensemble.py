"""The base class of the networks behind the neural votes: it prunes the mention graph by their scores."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.graph import DirectNames, MentionGraph
from evocoref_neural.link_context import MentionSummary, chain_features, neighbour_features
from evocoref_neural.pairs import Pairs
from evocoref_neural.votes import Predictions

MAX_LOG_ODDS = 10.0
LIKELY_NAME = -2.0  # a link is kept if the name that it gives has higher log odds than this


class DocumentScores(NamedTuple):
    """An ensemble's scores for one document, before any pair is pruned."""

    mentions: Sequence[MentionSummary]
    pairs: Pairs
    anaphoricity: NDArray  # for each mention
    log_odds: NDArray  # for each pair, against "no antecedent"
    latents: Sequence[NDArray]  # (mentions, latent dimensions), from each graph encoder
    names: DirectNames | None = None  # from a network that names anaphors
    name_odds: NDArray | None = None  # for each pair: NaN, or the log odds of the name that it would give


class Ensemble(ABC):
    """Implements the core's `Network` for the mean of some members. A subclass scores the documents."""

    # A candidate leaves the mention graph if its log odds are this far below its anaphor's best option.
    pruning_margin: ClassVar[float]
    training_sets: Sequence[frozenset[str]]  # for each member, the fingerprints of its training documents

    @abstractmethod
    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        """Score each document that has a mention."""

    def not_trained_on(self, fingerprint: str) -> list[int]:
        """The members that never saw a document. For a new document, that is all of them."""
        return [member for member, seen in enumerate(self.training_sets) if fingerprint not in seen]

    def cache_key(self, weights: Iterable[NDArray], settings: object) -> str:
        """A digest of the weights, the training sets, and the `repr` of all else that scores depend on."""
        digest = hashlib.sha256(repr((settings, list(map(sorted, self.training_sets)))).encode())
        for array in weights:
            digest.update(array.tobytes())
        return digest.hexdigest()

    def narrow(self, graph: MentionGraph) -> None:
        """Prune the unlikely edges, and leave the predictions for the rest where the votes read them."""
        if graph.profiles:
            pruned = ((*self._prune(scores), scores.names) for scores in self.score_documents(graph))
            kept, predictions, names = zip(*pruned, strict=True)
            graph.keep(np.concatenate(kept))
            numbered = zip(np.flatnonzero(np.diff(graph.starts)).tolist(), names, strict=True)
            graph.direct_names = {document: found for document, found in numbered if found is not None}
            graph.remembered[Predictions] = _concatenate(predictions)

    def likely(self, pairs: Pairs, log_odds: NDArray) -> NDArray:
        """Which pairs are within the margin of their anaphor's best option."""
        best = np.zeros(pairs.anaphors.max(initial=0) + 1, log_odds.dtype)  # "no antecedent" scores 0
        np.maximum.at(best, pairs.anaphors, log_odds)
        return log_odds > best[pairs.anaphors] - self.pruning_margin

    def _prune(self, scores: DocumentScores) -> tuple[NDArray, Predictions]:
        name_odds = np.full_like(scores.log_odds, np.nan) if scores.name_odds is None else scores.name_odds
        kept = self.likely(scores.pairs, scores.log_odds) | (name_odds > LIKELY_NAME)
        anaphors, antecedents = scores.pairs.anaphors[kept], scores.pairs.antecedents[kept]
        log_odds = np.clip(scores.log_odds[kept], -MAX_LOG_ODDS, MAX_LOG_ODDS)
        compared = (_products_and_cosines(latents, anaphors, antecedents) for latents in scores.latents)
        products, similarity = (np.mean(values, 0) for values in zip(*compared, strict=True))
        links = scores.mentions, anaphors.tolist(), antecedents.tolist(), log_odds.tolist()
        chain, neighbours = chain_features(*links), neighbour_features(*links)
        found = scores.anaphoricity, log_odds, name_odds[kept], products, similarity, chain, neighbours
        return kept, Predictions(*found)


def _products_and_cosines(
    latents: NDArray, anaphors: NDArray, antecedents: NDArray
) -> tuple[NDArray, NDArray]:
    """The elementwise product and the cosine of each pair's vectors."""
    lengths = np.maximum(np.linalg.norm(latents, axis=1), 1e-6)
    products = latents[anaphors] * latents[antecedents]
    return products, products.sum(1) / (lengths[anaphors] * lengths[antecedents])


def _concatenate(parts: Sequence[Any]) -> Any:
    """Join arrays, or named tuples of them field by field."""
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    return type(parts[0])(*map(_concatenate, zip(*parts, strict=True)))
