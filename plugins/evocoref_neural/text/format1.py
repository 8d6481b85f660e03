"""The networks on text that the first release stored. They run on torch, and are no longer trained."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from evocoref.document import Document
from evocoref.linguistics import TextProfile
from evocoref.voting import Candidates, Mentions
from evocoref.voting.graph import MentionGraph
from evocoref_neural.devices import choose_device, one_thread
from evocoref_neural.ensemble import DocumentScores, Ensemble
from evocoref_neural.folds import training_set
from evocoref_neural.frozen_encoder import FrozenEncoder
from evocoref_neural.pairs import Pairs, split_by_document
from evocoref_neural.storage import as_arrays, read_tensors, write_tensors
from evocoref_neural.text import features
from evocoref_neural.text.design import NETWORK_FILE, TextDesign
from evocoref_neural.text.graph_encoder import GraphEncoder
from evocoref_neural.text.inputs import fingerprint, summaries

TRAITS, PAIR_FEATURES, PAIR_LABELS = 13, 19, 128  # they read only the first so many
EDGES_AT_ONCE = 4096


class _Reader(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(
        self, design: TextDesign, state_width: int, graph_encoder: type[GraphEncoder] | None
    ) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(state_width))
        self.register_buffer("spread", torch.ones(state_width))
        self.graph_encoder = graph_encoder(design, state_width) if graph_encoder else None


class _Scorer(nn.Module):
    def __init__(self, design: TextDesign, state_width: int) -> None:
        super().__init__()
        width, pair_width = design.width, design.pair_width
        self.mention = nn.Linear(3 * state_width + design.latent, width)
        self.traits = nn.EmbeddingBag(features.TRAIT_BUCKETS, width, mode="sum")
        self.anaphoric = nn.Linear(width, 1)
        self.later, self.earlier = nn.Linear(width, 2 * pair_width), nn.Linear(width, 2 * pair_width)
        self.pair = nn.Linear(pair_width + PAIR_LABELS + 2, pair_width)
        self.score = nn.Linear(pair_width, 1)
        self.direct = nn.Linear(PAIR_LABELS + 2, 1)

    def forward(self, inputs: Tensor, traits: Tensor, edges: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        mentions = functional.gelu(0.3 * self.mention(inputs) + self.traits(traits))
        anaphoric = self.anaphoric(mentions)[:, 0]
        later, earlier = self.later(mentions), self.earlier(mentions)
        scores = []
        for anaphors, antecedents, labels, cosines in zip(
            *(x.split(EDGES_AT_ONCE) for x in edges), strict=True
        ):
            (own, own_factor), (other, other_factor) = (
                later[anaphors].chunk(2, 1),
                earlier[antecedents].chunk(2, 1),
            )
            pair_inputs = cosines.new_zeros(len(labels), PAIR_LABELS).scatter_(1, labels.long(), 1.0)
            pair_inputs = torch.cat([pair_inputs, 4 * cosines], 1)
            hidden = functional.relu(
                own + other + self.pair(torch.cat([own_factor * other_factor, pair_inputs], 1))
            )
            scores.append((self.score(hidden) + self.direct(pair_inputs))[:, 0])
        return anaphoric, torch.cat(scores) + anaphoric[edges[0]]


@dataclass(frozen=True)
class FirstEnsemble(Ensemble):
    about: Mapping[str, Any]  # the file's header
    modules: nn.ModuleList  # the reader, then the scorers
    encoder: FrozenEncoder

    pruning_margin = 5.0

    @classmethod
    def load(cls, path: Path, graph_encoder: type[GraphEncoder] | None) -> "FirstEnsemble":
        with read_tensors(path) as (tensors, about):
            design, width = TextDesign(**about["design"]), len(tensors["0.centre"])
            scorers = (_Scorer(design, width) for _ in range(design.folds))
            modules = nn.ModuleList([_Reader(design, width, graph_encoder), *scorers])
            names = {_stored_name(name): name for name in modules.state_dict()}
            modules.load_state_dict({names[name]: tensor for name, tensor in tensors.items()})
        encoder = FrozenEncoder(design.encoder, design.layers, device=str(choose_device()))
        return cls(about, modules.to(choose_device()).eval(), encoder)

    def for_training(self) -> "FirstEnsemble":
        return replace(self, encoder=replace(self.encoder, cache=True))

    def save(self, folder: Path) -> None:
        tensors = {_stored_name(name): tensor.half() for name, tensor in self.modules.state_dict().items()}
        write_tensors(folder / NETWORK_FILE, tensors, self.about)

    @cached_property
    def training_sets(self) -> list[frozenset[str]]:
        return [frozenset(training_set(self.about["folds"], fold)) for fold in range(len(self.modules) - 1)]

    @property
    def weights(self) -> list[NDArray]:
        return list(as_arrays(self.modules.state_dict()).values())

    @property
    def settings(self) -> object:
        return self.about["design"], self.encoder.key

    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        labels = features.pair_features(Mentions(graph, graph.anaphors), Candidates(graph))[:, :PAIR_FEATURES]
        for document, profiles, pairs in split_by_document(graph, labels):
            with one_thread(), torch.no_grad():
                scores = self._score(document, cast(Sequence[TextProfile], profiles), pairs)
            yield scores

    def _score(self, document: Document, profiles: Sequence[TextProfile], pairs: Pairs) -> DocumentScores:
        reader = cast(_Reader, self.modules[0])

        def tensor(values: object) -> Tensor:
            return torch.as_tensor(np.asarray(values), device=reader.centre.device)

        forms = [word.form for sentence in document.sentences for word in sentence.words]
        states = (tensor(self.encoder(forms)).float() - reader.centre) / reader.spread
        head, governor, start, end = tensor(list(map(features.word_places, profiles))).T
        sums = functional.pad(states.cumsum(0), (0, 0, 1, 0))
        heads, phrases = states[head], (sums[end] - sums[start]) / (end - start).unsqueeze(1)
        graphs = reader.graph_encoder
        latents = graphs.latents(graphs.graph_of(document, profiles), states) if graphs else heads[:, :0]
        anaphors, antecedents, _, labels = map(tensor, pairs)
        cosines = torch.stack([_cosines(vectors, anaphors, antecedents) for vectors in (heads, phrases)], 1)
        inputs = torch.cat([torch.cat([heads, states[governor], phrases], 1).half().float(), latents], 1)
        traits = tensor([features.traits(profile)[:TRAITS] for profile in profiles])
        scores = [
            self.modules[1 + member](inputs, traits, (anaphors, antecedents, labels, cosines))
            for member in self.not_trained_on(fingerprint(document))
        ]
        anaphoricity, log_odds = (torch.stack(own).mean(0).cpu().numpy() for own in zip(*scores, strict=True))
        return DocumentScores(summaries(profiles), pairs, anaphoricity, log_odds, [latents.cpu().numpy()])


def _cosines(vectors: Tensor, anaphors: Tensor, antecedents: Tensor) -> Tensor:
    units = functional.normalize(vectors, dim=1)
    pieces = zip(anaphors.split(256), antecedents.split(256), strict=True)
    return torch.cat([(units[later] * units[earlier]).sum(1) for later, earlier in pieces])


def _stored_name(name: str) -> str:
    """In the file, the graph encoder's tensors lie directly under the reader."""
    return name.replace(".graph_encoder.", ".")
