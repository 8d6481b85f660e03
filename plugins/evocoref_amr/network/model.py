"""VG-AMRCoref: inputs, autoencoder and scorer together, with the joint loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_amr.network.autoencoder import VGAE, Latent, edge_loss, kl_loss, negative_edges
from evocoref_amr.network.encoders import ENCODERS
from evocoref_amr.network.examples import GoldTensors, GraphExample, GraphTensors, NodeVocabulary
from evocoref_amr.network.inputs import NodeInputs
from evocoref_amr.network.scorer import GraphScorer, NodeScores, type_loss
from evocoref_amr.settings import GraphDesign
from evocoref_neural.encoder.word_states import word_states
from evocoref_neural.ranking import antecedent_loss

HIDDEN_EDGES = 0.2  # the share of edges that pretraining hides from the encoder


class AmrCorefNetwork(nn.Module):
    def __init__(
        self, design: GraphDesign, vocabulary: NodeVocabulary, bert_width: int = 0, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.design, self.vocabulary, self.bert_width, self.dropout = design, vocabulary, bert_width, dropout
        self.inputs = NodeInputs(design, vocabulary, bert_width, dropout)
        encoder = ENCODERS[design.encoder](design.width, vocabulary.size("roles"), design.layers)
        self.autoencoder = VGAE(encoder, design.width, design.width, design.variational)
        self.scorer = GraphScorer(design)

    @property
    def device(self) -> torch.device:
        return self.inputs.concepts.device

    def tensors(self, example: GraphExample, cache: bool = False) -> GraphTensors:
        """The example's inputs. With `cache`, the states of `--bert` are kept on disk."""
        graph, bert = self.vocabulary.tensors(example), self.design.bert
        if not bert:
            return graph
        words, node_words = example.words()
        states = word_states(words, bert, self.design.bert_layers, str(self.device), cache)
        return graph._replace(states=torch.from_numpy(states[node_words]))

    def start_from(self, other: "AmrCorefNetwork") -> None:
        """Copy the weights of a network whose vocabulary this one extends. Rows of new symbols stay."""
        theirs = other.state_dict()
        for name, ours in self.state_dict().items():
            ours[: len(theirs[name])] = theirs[name]

    def encode(self, graph: GraphTensors) -> Latent:
        return self.autoencoder(self.inputs(graph), graph.edges, graph.roles)

    def forward(self, graph: GraphTensors) -> tuple[Latent, NodeScores]:
        latent = self.encode(graph)
        return latent, self.scorer(functional.dropout(latent.z, self.dropout / 2, self.training), graph)

    def losses(self, graph: GraphTensors, gold: GoldTensors | None = None) -> dict[str, Tensor]:
        """The terms of equation 15 or, without labels, of equation 16."""
        losses = {}
        if gold is None:
            # An encoder that sees every edge learns only to copy them, and is at chance on any other.
            seen = torch.rand(len(graph.roles), device=graph.roles.device) >= HIDDEN_EDGES
            latent = self.encode(graph._replace(edges=graph.edges[:, seen], roles=graph.roles[seen]))
        else:
            latent, scores = self(graph)
            losses["type"] = type_loss(scores.types, gold.types)
            losses["antecedent"] = antecedent_loss(scores.links, scores.candidates, gold.chains)
            if self.design.shortlist:
                losses["shortlist"] = antecedent_loss(scores.coarse, scores.candidates, gold.chains)
        if self.design.edge_loss:
            losses["edge"] = edge_loss(latent.z, graph.edges, negative_edges(graph.edges, len(latent.z)))
        if self.design.variational:
            losses["kl"] = kl_loss(latent.mean, latent.log_deviation)
        return losses
