"""What the hybrid on text needs from an encoder of semantic graphs, which another package supplies."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import NDArray
from torch import Tensor, nn

from evocoref.document import Document
from evocoref.linguistics import TextProfile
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
