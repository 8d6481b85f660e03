"""A trained network and its fold networks, which together score a mention graph for the hybrid votes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.voting.graph import MentionGraph
from evocoref_amr.hybrid import Opinion
from evocoref_amr.network.devices import one_thread
from evocoref_amr.network.examples import Example, examples_in
from evocoref_amr.network.outlook import chains_so_far, other_links
from evocoref_amr.network.resolver import load_trained
from evocoref_amr.network.storage import Stored, fingerprint, fold_path, fold_paths, network_path

LEAST_LOG_ODDS = -4.0  # against a node's best option; weaker candidates leave the mention graph
SUREST = 10.0


@dataclass(frozen=True)
class Committee:
    """The members start from the same weights, so their latent dimensions roughly correspond."""

    members: Sequence[Stored]
    folder: Path = field(default_factory=Path)
    blind: bool = False  # a document is scored only by the members that did not train on it

    @classmethod
    def load(cls, folder: Path) -> "Committee":
        members = [load_trained(path) for path in (network_path(folder), *fold_paths(folder))]
        if len({repr((m.network.design, m.network.vocabulary.tables)) for m in members}) > 1:
            raise InputError(
                folder, None, "its fold networks are of another run. Run `evocoref amr train` again"
            )
        return cls(members, folder)

    def blind_to(self, documents: Sequence[Document]) -> "Committee":
        """For evolution, which would trust a network too much on the documents that it has learned."""
        for document in documents:
            if not self._strangers_to(document):
                raise InputError(
                    self.folder,
                    None,
                    f"every network here learned {document.id}, so evolution would trust them too much. "
                    "Evolve on other documents, or train again with --folds 3 and no trained --init",
                )
        return replace(self, blind=True)

    def _strangers_to(self, document: Document) -> list[Stored]:
        mark = fingerprint(document)
        return [member for member in self.members if mark not in member.seen]

    @cached_property
    def key(self) -> str:
        digest = hashlib.sha256(repr((self.blind, [sorted(member.seen) for member in self.members])).encode())
        for member in self.members:
            for tensor in member.network.state_dict().values():
                digest.update(tensor.cpu().numpy().tobytes())
        return digest.hexdigest()

    def save(self, folder: Path) -> None:
        paths = [network_path(folder), *(fold_path(folder, n) for n in range(1, len(self.members)))]
        for member, path in zip(self.members, paths, strict=True):
            member.save(path)
        for stale in set(fold_paths(folder)).difference(paths):
            stale.unlink()

    def narrow(self, graph: MentionGraph) -> None:
        """Keep the edges that the networks find at all likely, and leave their opinion for the votes."""
        if graph.profiles:
            kept, opinions = zip(*map(self._judge, examples_in(graph)), strict=True)
            graph.keep(np.concatenate(kept))
            graph.remembered[Opinion] = Opinion(*map(np.concatenate, zip(*opinions, strict=True)))

    def _judge(self, example: Example) -> tuple[NDArray, Opinion]:
        members = (self.blind and self._strangers_to(example.document)) or self.members
        first = members[0].network
        graph = first.tensors(example).to(first.device)
        anaphors, antecedents, slots = graph.pairs
        with one_thread(), torch.no_grad():
            latents, scores = zip(*(member.network(graph) for member in members), strict=True)
            links = torch.stack([own.links for own in scores])
            chances = torch.nn.functional.pad(links, (1, 0)).double().softmax(2).sum(0)
            log_odds = (chances / chances[:, :1].clamp(min=1e-12)).log().clamp(max=2 * SUREST)
            best = log_odds[:, 1:].amax(1).clamp(min=0)
            log_odds = log_odds[anaphors, slots + 1]
            kept = log_odds > best[anaphors] + LEAST_LOG_ODDS
            means = torch.stack([latent.mean for latent in latents])
            later, earlier = means[:, anaphors[kept]], means[:, antecedents[kept]]
            parts = (
                torch.stack([own.mentions[:, 0] for own in scores]).mean(0),
                log_odds[kept].clamp(max=SUREST),
                (later * earlier).mean(0),
                torch.cosine_similarity(later, earlier, 2).mean(0),
            )
            types = torch.stack([own.types for own in scores]).softmax(2).sum(0).argmax(1).tolist()
        for node, type in enumerate(types):
            example.profiles[node].mention = example.mention(node, type)
        edges = example.profiles, anaphors[kept].tolist(), antecedents[kept].tolist(), parts[1].tolist()
        return kept.cpu().numpy(), Opinion(
            *(part.cpu().numpy() for part in parts), *chains_so_far(*edges), *other_links(*edges)
        )
