"""The trained networks on text, as the ensemble behind the hybrid's neural votes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn

from evocoref.linguistics import TextProfile
from evocoref.voting.graph import MentionGraph
from evocoref_neural.devices import choose_device, one_thread
from evocoref_neural.ensemble import DocumentScores, Ensemble
from evocoref_neural.folds import training_set
from evocoref_neural.storage import read_tensors, write_tensors
from evocoref_neural.text.design import NETWORK_FILE, TextDesign
from evocoref_neural.text.graph_encoder import GraphEncoder
from evocoref_neural.text.inputs import Example, examples_in, frozen_encoder
from evocoref_neural.text.modules import Reader, Scorer


@dataclass(frozen=True)
class TextEnsemble(Ensemble):
    """A training document is scored by the one scorer that held it out, and any other by all of them."""

    design: TextDesign
    graph_encoder: type[GraphEncoder]
    reader: Reader
    scorers: Sequence[Scorer]
    folds: Mapping[str, int]  # for each training document's fingerprint, the scorer that held it out

    pruning_margin = 5.0

    @classmethod
    def load(cls, path: Path, graph_encoder: type[GraphEncoder]) -> "TextEnsemble":
        with read_tensors(path) as (tensors, about):
            design, width = TextDesign(**about["design"]), len(tensors["0.centre"])
            scorers = [Scorer(design, width) for _ in range(design.folds)]
            ensemble = cls(
                design, graph_encoder, Reader(design, width, graph_encoder), scorers, about["folds"]
            )
            names = {_stored_name(name): name for name in ensemble.modules.state_dict()}
            ensemble.modules.load_state_dict({names[name]: tensor for name, tensor in tensors.items()})
        ensemble.modules.to(choose_device()).eval()
        return ensemble

    def save(self, folder: Path) -> None:
        tensors = {_stored_name(name): tensor.half() for name, tensor in self.modules.state_dict().items()}
        write_tensors(folder / NETWORK_FILE, tensors, {"design": asdict(self.design), "folds": self.folds})

    @cached_property
    def training_sets(self) -> list[frozenset[str]]:
        return [frozenset(training_set(self.folds, held_out=fold)) for fold in range(len(self.scorers))]

    @property
    def modules(self) -> nn.ModuleList:
        return nn.ModuleList([self.reader, *self.scorers])

    @property
    def settings(self) -> object:
        return self.design, frozen_encoder(self.design).key

    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        return map(self._score, examples_in(graph, self.design, self.graph_encoder))

    def _score(self, example: Example) -> DocumentScores:
        with one_thread(), torch.no_grad():
            inputs = self.reader.read(example)
            scores = [self.scorers[member](inputs) for member in self.not_trained_on(example.fingerprint)]
            anaphoricity, log_odds = (
                torch.stack(own).mean(0).cpu().numpy() for own in zip(*scores, strict=True)
            )
        latents = [inputs.latents.cpu().numpy()]
        return DocumentScores(_summaries(example.profiles), example.pairs, anaphoricity, log_odds, latents)


def _stored_name(name: str) -> str:
    """In the file, the graph encoder's tensors lie directly under the reader."""
    return name.replace(".graph_encoder.", ".")


class _Summary(NamedTuple):
    """A mention of text as a `link_context.MentionSummary`."""

    lemma: str
    name: bool
    words: frozenset[str]
    sentence: int
    parent: int  # the mention that it modifies or owns, or -1


def _summaries(profiles: Sequence[TextProfile]) -> list[_Summary]:
    phrases = {profile.position: number for number, profile in enumerate(profiles) if profile.spelling}
    return [
        _Summary(p.lemma, bool(p.names), p.names, p.mention.sentence, phrases.get(p.governor, -1))
        for p in profiles
    ]
