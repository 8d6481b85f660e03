"""What the hybrid on text needs from an encoder of semantic graphs, which another package supplies."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from evocoref.document import Document
from evocoref.linguistics import TextProfile
from evocoref_neural.devices import one_thread
from evocoref_neural.text.design import TextDesign


class DocumentGraph(NamedTuple):
    node_words: NDArray  # for each node, the word whose state is its input
    edges: NDArray  # (2, edges)
    roles: NDArray  # for each edge
    mention_nodes: NDArray  # for each mention, its node


class GraphEncoder(nn.Module, ABC):
    """Gives each mention a latent vector, and learns without labels. `states` has a row for each word."""

    def __init__(self, design: TextDesign, state_width: int) -> None:
        super().__init__()

    @classmethod
    def of(cls, design: TextDesign, state_width: int, weights: Mapping[str, NDArray]) -> Self:
        with torch.random.fork_rng([]):  # it draws weights only to have them replaced
            encoder = cls(design, state_width)
        encoder.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return encoder.eval()

    def latents_in(self, document: Document, profiles: Sequence[TextProfile], states: NDArray) -> NDArray:
        with one_thread(), torch.no_grad():
            return self.latents(self.graph_of(document, profiles), torch.as_tensor(states)).numpy()

    @staticmethod
    @abstractmethod
    def graph_of(document: Document, profiles: Sequence[TextProfile]) -> DocumentGraph:
        """The graph to encode for a parsed document and its mentions."""

    @abstractmethod
    def latents(self, graph: DocumentGraph, states: Tensor) -> Tensor:
        """(mentions, design.latent)"""

    @abstractmethod
    def loss(self, graph: DocumentGraph, states: Tensor) -> Tensor:
        """The pretraining loss, as a mean that does not grow with the document."""
