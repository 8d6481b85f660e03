"""A node's input (equation 1), from its characters, its concept and, if asked, a frozen transformer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_amr.network.examples import GraphTensors, NodeVocabulary
from evocoref_amr.settings import GraphDesign

CHARACTER_WIDTH = 32
TRAIT_WIDTH = 64


def _table(rows: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, width) * 0.1)


class NodeInputs(nn.Module):
    def __init__(
        self, design: GraphDesign, vocabulary: NodeVocabulary, bert_width: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.concepts = _table(vocabulary.size("concepts"), design.concept_width)
        self.characters = _table(vocabulary.size("characters"), CHARACTER_WIDTH)
        self.convolution = nn.Linear(3 * CHARACTER_WIDTH, CHARACTER_WIDTH)
        self.traits = _table(vocabulary.size("traits"), TRAIT_WIDTH) if design.features else None
        width = design.concept_width + CHARACTER_WIDTH + TRAIT_WIDTH * design.features
        self.projection = nn.Linear(width, design.width)
        self.bert = nn.Linear(bert_width, design.width, bias=False) if bert_width else None

    def forward(self, graph: GraphTensors) -> Tensor:
        concepts = graph.concepts
        if self.training:  # word dropout, which trains the embedding of unknown concepts
            concepts = concepts * (torch.rand(len(concepts), device=concepts.device) >= self.dropout)
        characters = functional.embedding(graph.spellings, self.characters)
        # A convolution of width three, as one product: on so small an input it is the faster way.
        windows = torch.cat([characters[:, :-2], characters[:, 1:-1], characters[:, 2:]], 2)
        parts = [self.convolution(windows).max(1).values.index_select(0, graph.spelled)]
        parts.append(self.concepts.index_select(0, concepts))
        if self.traits is not None:
            parts.append(functional.embedding_bag(graph.traits, self.traits, mode="sum"))
        inputs = self.projection(functional.dropout(torch.cat(parts, 1), self.dropout, self.training))
        if self.bert is not None and graph.states is not None:
            states = functional.layer_norm(graph.states.float(), graph.states.shape[1:])
            inputs = inputs + 0.25 * functional.dropout(self.bert(states), self.dropout, self.training)
        return inputs
