"""A trained graph network and its fold networks, as the ensemble behind the hybrid's neural votes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch
from numpy.typing import NDArray
from torch import nn

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.voting.graph import MentionGraph
from evocoref_amr.network.examples import Example, examples_in
from evocoref_amr.network.storage import (
    StoredNetwork,
    fingerprint,
    fold_paths,
    load_trained,
    network_path,
    save_networks,
)
from evocoref_neural.devices import one_thread
from evocoref_neural.ensemble import MAX_LOG_ODDS, DocumentScores, Ensemble
from evocoref_neural.storage import as_arrays


@dataclass(frozen=True)
class GraphEnsemble(Ensemble):
    """The members start from the same weights, so their latent dimensions roughly correspond."""

    members: Sequence[StoredNetwork]
    folder: Path = field(default_factory=Path)
    out_of_fold: bool = False  # score a document only with the members that were not trained on it

    pruning_margin = 4.0

    @classmethod
    def load(cls, folder: Path) -> "GraphEnsemble":
        members = [load_trained(path) for path in (network_path(folder), *fold_paths(folder))]
        if len({repr((m.network.design, m.network.vocabulary.tables)) for m in members}) > 1:
            raise InputError(
                folder, None, "its fold networks are of another run. Run `evocoref amr train` again"
            )
        return cls(members, folder)

    def save(self, folder: Path) -> None:
        save_networks(self.members, folder)

    def out_of_fold_for(self, documents: Sequence[Document]) -> "GraphEnsemble":
        """The ensemble to evolve on these documents with: a network is overconfident on its training set."""
        for document in documents:
            if not self.not_trained_on(fingerprint(document)):
                raise InputError(
                    self.folder,
                    None,
                    f"every network here learned {document.id}, so evolution would trust them too much. "
                    "Evolve on other documents, or train again with --folds 3 and no trained --init",
                )
        return replace(self, out_of_fold=True)

    @property
    def training_sets(self) -> list[frozenset[str]]:
        return [member.seen for member in self.members]

    @property
    def weights(self) -> list[NDArray]:
        return [array for member in self.members for array in as_arrays(member.network.state_dict()).values()]

    @property
    def settings(self) -> object:
        return self.out_of_fold

    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        return map(self._score, examples_in(graph))

    def _score(self, example: Example) -> DocumentScores:
        assert example.pairs is not None
        chosen = self.not_trained_on(fingerprint(example.document)) if self.out_of_fold else []
        networks = [self.members[member].network for member in chosen or range(len(self.members))]
        graph = networks[0].tensors(example, cache=self.out_of_fold).to(networks[0].device)
        anaphors, _, slots = graph.pairs
        with one_thread(), torch.no_grad():
            latents, scores = zip(*(network(graph) for network in networks), strict=True)
            # Pool probabilities, not log odds, as each member rules out all but its own shortlist.
            links = torch.stack([own.links for own in scores])
            pooled = nn.functional.pad(links, (1, 0)).double().softmax(2).sum(0)  # column 0: "no antecedent"
            log_odds = (pooled / pooled[:, :1].clamp(min=1e-12)).log().clamp(max=2 * MAX_LOG_ODDS)
            anaphoricity = torch.stack([own.mentions[:, 0] for own in scores]).mean(0)
            types = torch.stack([own.types for own in scores]).softmax(2).sum(0).argmax(1).tolist()
        # By its predicted type, a predicate may stand for its implicit argument.
        for node, type in enumerate(types):
            example.profiles[node].mention = example.mention(node, type)
        return DocumentScores(
            example.profiles,
            example.pairs,
            anaphoricity.cpu().numpy(),
            log_odds[anaphors, slots + 1].cpu().numpy(),
            [latent.mean.cpu().numpy() for latent in latents],
        )
