"""Scorers over a frozen encoder, as the ensemble behind a hybrid's neural votes. It runs without torch."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.graph import MentionGraph
from evocoref.voting.mistakes import warn_once
from evocoref_neural.ensemble import DocumentScores, Ensemble
from evocoref_neural.folds import training_set
from evocoref_neural.storage import as_arrays, write_arrays
from evocoref_neural.text.design import NETWORK_FILE, TextDesign
from evocoref_neural.text.inputs import (
    Example,
    Standard,
    encoder_of,
    examples_in,
    fingerprint,
    scorer_inputs,
    summaries,
)
from evocoref_neural.text.scoring import score

if TYPE_CHECKING:
    from evocoref_neural.text.graph_encoder import GraphEncoder

FORMAT_VERSION = 2


@dataclass(frozen=True)
class TextEnsemble(Ensemble):
    """A training document is scored by the one scorer that held it out, and any other by all of them."""

    design: TextDesign
    standard: Standard
    graph_encoder: "GraphEncoder | None"
    scorers: Sequence[Mapping[str, NDArray]]
    folds: Mapping[str, int]  # for each training document's fingerprint, the scorer that held it out
    cache: bool = False  # keep the encoder's readings on disk

    pruning_margin = 5.0

    @classmethod
    def of(
        cls,
        arrays: Mapping[str, NDArray],
        about: Mapping[str, Any],
        graph_encoder: type["GraphEncoder"] | None,
    ) -> "TextEnsemble":
        """The networks in a file's arrays and header."""
        design, groups = TextDesign(**about["design"]), defaultdict[str, dict[str, NDArray]](dict)
        for place, array in arrays.items():
            group, name = place.split("/")
            groups[group][name] = array.astype(np.float32)
        standard, scorers = Standard(**groups["standard"]), [groups[str(n)] for n in range(design.folds)]
        graphs = graph_encoder.of(design, len(standard.centre), groups["graphs"]) if graph_encoder else None
        return cls(design, standard, graphs, scorers, about["folds"])

    def for_training(self) -> "TextEnsemble":
        return replace(self, cache=True)

    def save(self, folder: Path) -> None:
        arrays = {name: array.astype(np.float16) for name, array in self._arrays().items()}
        about = {"format_version": FORMAT_VERSION, "design": asdict(self.design), "folds": self.folds}
        write_arrays(folder / NETWORK_FILE, arrays, about)

    def _arrays(self) -> dict[str, NDArray]:
        groups = {"standard": self.standard._asdict(), **{str(n): own for n, own in enumerate(self.scorers)}}
        if self.graph_encoder:
            groups["graphs"] = as_arrays(self.graph_encoder.state_dict())
        return {f"{group}/{name}": own[name] for group, own in groups.items() for name in sorted(own)}

    @cached_property
    def training_sets(self) -> list[frozenset[str]]:
        return [frozenset(training_set(self.folds, held_out=fold)) for fold in range(len(self.scorers))]

    @property
    def weights(self) -> list[NDArray]:
        return list(self._arrays().values())

    @property
    def settings(self) -> object:
        return self.design, encoder_of(self.design).key

    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        if not self.graph_encoder:
            warn_of_unread_graphs(graph)
        return map(self._score, examples_in(graph, self.design, self.cache))

    def _score(self, example: Example) -> DocumentScores:
        states = self.standard(example.reading.states)
        latents = latents_of(example, states, self.graph_encoder)
        inputs = scorer_inputs(example, states, latents)
        members = self.not_trained_on(fingerprint(example.document))
        anaphoricity, log_odds = score([self.scorers[member] for member in members], inputs)
        return DocumentScores(summaries(example.profiles), example.pairs, anaphoricity, log_odds, [latents])


def warn_of_unread_graphs(graph: MentionGraph) -> None:
    if any(sentence.graph for document in graph.documents for sentence in document.sentences):
        warn_once("This model reads no graphs, so yours change nothing. One of the set hybrid-vgae would")


def latents_of(example: Example, states: NDArray, graph_encoder: "GraphEncoder | None") -> NDArray:
    if graph_encoder:
        return graph_encoder.latents_in(example.document, example.profiles, states)
    return np.zeros((len(example.profiles), 0), np.float32)
