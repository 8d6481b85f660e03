"""The VGAE as the graph encoder of the hybrid on text."""

import torch
from torch import Tensor, nn

from evocoref_amr.network.autoencoder import VGAE, Latent, edge_loss, kl_loss, negative_edges
from evocoref_amr.network.encoders import GAT
from evocoref_amr.text.document_graph import ROLES, document_graph
from evocoref_neural.text.design import TextDesign
from evocoref_neural.text.graph_encoder import DocumentGraph, GraphEncoder

LAYERS = 2


class VgaeEncoder(GraphEncoder):
    graph_of = staticmethod(document_graph)

    def __init__(self, design: TextDesign, state_width: int) -> None:
        super().__init__(design, state_width)
        self.node = nn.Linear(state_width, design.node_width)
        self.vgae = VGAE(GAT(design.node_width, len(ROLES), LAYERS), design.node_width, design.latent)

    def forward(self, graph: DocumentGraph, states: Tensor) -> Latent:
        node_words, edges, roles, _ = (torch.as_tensor(array, device=states.device) for array in graph)
        return self.vgae(self.node(states[node_words]), edges, roles)

    def latents(self, graph: DocumentGraph, states: Tensor) -> Tensor:
        return self(graph, states).mean[torch.as_tensor(graph.mention_nodes, device=states.device)]

    def loss(self, graph: DocumentGraph, states: Tensor) -> Tensor:
        latent, edges = self(graph, states), torch.as_tensor(graph.edges, device=states.device)
        negatives = negative_edges(edges, len(latent.z))
        return edge_loss(latent.z, edges, negatives) + kl_loss(latent.mean, latent.log_deviation)
