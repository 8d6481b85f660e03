"""The trained networks on text, which together score a mention graph for the hybrid votes."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from evocoref.linguistics import TextProfile
from evocoref.voting.graph import MentionGraph
from evocoref_amr.hybrid import Opinion
from evocoref_amr.network.devices import choose_device, one_thread
from evocoref_amr.network.outlook import chains_so_far, other_links
from evocoref_amr.network.storage import read_tensors, write_tensors
from evocoref_amr.text import NETWORK
from evocoref_amr.text.design import TextDesign
from evocoref_amr.text.inputs import Example, examples_in
from evocoref_amr.text.modules import Reader, Scorer
from evocoref_amr.transformer import FrozenEncoder

LEAST_LOG_ODDS = -5.0  # against a mention's best option; weaker candidates leave the mention graph
SUREST = 10.0


class _Member(NamedTuple):
    """What `network.outlook` asks of a mention."""

    lemma: str
    name: bool
    words: frozenset[str]
    sentence: int
    parent: int  # the mention that it modifies or owns, or -1


def frozen_encoder(design: TextDesign) -> FrozenEncoder:
    return FrozenEncoder(design.encoder, design.layers, device=str(choose_device()))


@dataclass(frozen=True)
class TextCommittee:
    """A training document is scored by the one scorer that never saw it, and any other by all of them."""

    design: TextDesign
    reader: Reader
    scorers: Sequence[Scorer]
    folds: Mapping[str, int]  # the scorer that was blind to each training document, by a digest of its words

    @classmethod
    def load(cls, path: Path) -> "TextCommittee":
        with read_tensors(path) as (tensors, about), torch.random.fork_rng([]):
            design, width = TextDesign(**about["design"]), len(tensors["0.centre"])
            scorers = [Scorer(design, width) for _ in range(design.folds)]
            committee = cls(design, Reader(design, width), scorers, about["folds"])
            committee._modules.load_state_dict(tensors)
        committee._modules.to(choose_device()).eval()
        return committee

    def save(self, folder: Path) -> None:
        tensors = {name: tensor.half() for name, tensor in self._modules.state_dict().items()}
        write_tensors(folder / NETWORK, tensors, {"design": asdict(self.design), "folds": self.folds})

    @property
    def _modules(self) -> nn.ModuleList:
        return nn.ModuleList([self.reader, *self.scorers])

    @cached_property
    def key(self) -> str:
        digest = hashlib.sha256(repr((self.design, frozen_encoder(self.design).key, self.folds)).encode())
        for tensor in self._modules.state_dict().values():
            digest.update(tensor.cpu().numpy().tobytes())
        return digest.hexdigest()

    def narrow(self, graph: MentionGraph) -> None:
        """Keep the edges that the networks find at all likely, and leave their opinion for the votes."""
        if graph.profiles:
            examples = examples_in(graph, frozen_encoder(self.design))
            kept, opinions = zip(*map(self._judge, examples), strict=True)
            graph.keep(np.concatenate(kept))
            graph.remembered[Opinion] = Opinion(*map(np.concatenate, zip(*opinions, strict=True)))

    def _judge(self, example: Example) -> tuple[NDArray, Opinion]:
        fold = self.folds.get(example.fingerprint)
        scorers = self.scorers if fold is None else [self.scorers[fold]]
        with one_thread(), torch.no_grad():
            reading = self.reader.read(example)
            scores = zip(*(scorer(reading) for scorer in scorers), strict=True)
            mentions, log_odds = (torch.stack(own).mean(0).cpu().numpy() for own in scores)
        best = np.zeros(len(mentions), np.float32)
        np.maximum.at(best, example.anaphors, log_odds)
        kept = log_odds > best[example.anaphors] + LEAST_LOG_ODDS
        anaphors, antecedents, log_odds = example.anaphors[kept], example.antecedents[kept], log_odds[kept]
        log_odds = np.clip(log_odds, -SUREST, SUREST)

        latents = reading.latents.cpu().numpy()
        lengths = np.maximum(np.linalg.norm(latents, axis=1), 1e-6)
        products = latents[anaphors] * latents[antecedents]
        similarity = products.sum(1) / (lengths[anaphors] * lengths[antecedents])
        edges = _members(example.profiles), anaphors.tolist(), antecedents.tolist(), log_odds.tolist()
        return kept, Opinion(
            mentions, log_odds, products, similarity, *chains_so_far(*edges), *other_links(*edges)
        )


def _members(profiles: Sequence[TextProfile]) -> list[_Member]:
    phrases = {profile.position: number for number, profile in enumerate(profiles) if profile.spelling}
    return [
        _Member(p.lemma, bool(p.names), p.names, p.mention.sentence, phrases.get(p.governor, -1))
        for p in profiles
    ]
