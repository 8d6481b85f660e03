"""A trained graph network and its fold networks, as the ensemble behind the hybrid's neural votes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import nn

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.voting.graph import MentionGraph
from evocoref_amr.network.examples import GraphExample, examples_in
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
from evocoref_neural.link_context import MentionSummary
from evocoref_neural.storage import as_arrays


class GraphEnsemble(Ensemble):
    """The mean of some networks. They start from the same weights, so their latent dimensions correspond."""

    pruning_margin = 4.0

    def __init__(self, members: Sequence[StoredNetwork], folder: Path, out_of_fold: bool = False) -> None:
        """With `out_of_fold`, a document is scored only by the members that were not trained on it."""
        self.members, self.folder, self.out_of_fold = members, folder, out_of_fold
        self.training_sets = [member.seen for member in members]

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
        """A copy for evolving on these documents. A network is overconfident on those that it learned."""
        for document in documents:
            if not self.not_trained_on(fingerprint(document)):
                raise InputError(
                    self.folder,
                    None,
                    f"every network here learned {document.id}, so evolution would trust them too much. "
                    "Evolve on other documents, or train again with --folds 3 and no trained --init",
                )
        return GraphEnsemble(self.members, self.folder, out_of_fold=True)

    @cached_property
    def key(self) -> str:
        weights = (a for member in self.members for a in as_arrays(member.network.state_dict()).values())
        return self.cache_key(weights, self.out_of_fold)

    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        return map(self._score, examples_in(graph))

    def _score(self, example: GraphExample) -> DocumentScores:
        assert example.pairs is not None
        chosen = self.not_trained_on(fingerprint(example.document)) if self.out_of_fold else []
        networks = [self.members[member].network for member in chosen or range(len(self.members))]
        graph = networks[0].tensors(example, cache=self.out_of_fold).to(networks[0].device)
        anaphors, _, slots = graph.pairs
        with one_thread(), torch.no_grad():
            latents, scores = zip(*(network(graph) for network in networks), strict=True)
            # Pool probabilities, not log odds, as each member rules out all but its own shortlist.
            links = torch.stack([s.links for s in scores])
            pooled = nn.functional.pad(links, (1, 0)).double().softmax(2).sum(0)  # column 0: "no antecedent"
            log_odds = (pooled / pooled[:, :1].clamp(min=1e-12)).log().clamp(max=2 * MAX_LOG_ODDS)
            anaphoricity = torch.stack([s.mentions[:, 0] for s in scores]).mean(0)
            types = torch.stack([s.types for s in scores]).softmax(2).sum(0).argmax(1).tolist()
        # By its predicted type, a predicate may stand for its implicit argument.
        for node, type in enumerate(types):
            example.profiles[node].mention = example.mention(node, type)
        return DocumentScores(
            [MentionSummary(p.lemma, bool(p.name), p.words, p.sentence, p.parent) for p in example.profiles],
            example.pairs,
            anaphoricity.cpu().numpy(),
            log_odds[anaphors, slots + 1].cpu().numpy(),
            [latent.mean.cpu().numpy() for latent in latents],
        )
