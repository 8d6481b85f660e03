"""The VGAE as the graph encoder of the hybrid on text."""

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from evocoref_amr.network.autoencoder import VGAE, Latent, edge_loss, kl_loss, negative_edges
from evocoref_amr.network.encoders import GAT
from evocoref_amr.text.document_graph import ROLES, DocumentGraph, document_graph
from evocoref_neural.devices import one_thread
from evocoref_neural.linking.design import LinkingDesign
from evocoref_neural.text.inputs import DocumentMentions

LAYERS = 2


class VgaeEncoder(nn.Module):
    """Implements `evocoref_neural`'s `GraphEncoder`. A node's input is the state of its word."""

    def __init__(self, design: LinkingDesign, state_width: int) -> None:
        super().__init__()
        self.node = nn.Linear(state_width, design.node_width)
        self.vgae = VGAE(GAT(design.node_width, len(ROLES), LAYERS), design.node_width, design.latent)

    def forward(self, graph: DocumentGraph, states: NDArray) -> Latent:
        inputs, edges, roles = map(self._tensor, (states[graph.node_words], graph.edges, graph.roles))
        return self.vgae(self.node(inputs), edges, roles)

    def latents(self, mentions: DocumentMentions, states: NDArray) -> NDArray:
        graph = document_graph(mentions.document, mentions.profiles)
        with one_thread(), torch.no_grad():
            return self(graph, states).mean.cpu().numpy()[graph.mention_nodes]

    def loss(self, mentions: DocumentMentions, states: NDArray) -> Tensor:
        graph = document_graph(mentions.document, mentions.profiles)
        latent, edges = self(graph, states), self._tensor(graph.edges)
        negatives = negative_edges(edges, len(latent.z))
        return edge_loss(latent.z, edges, negatives) + kl_loss(latent.mean, latent.log_deviation)

    def _tensor(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, device=self.node.weight.device)
