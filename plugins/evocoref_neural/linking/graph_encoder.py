"""The interface to an encoder of semantic graphs, which another package supplies."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from numpy.typing import NDArray

from evocoref import registry
from evocoref.errors import import_extra
from evocoref_neural.linking.design import LinkingDesign
from evocoref_neural.text.inputs import DocumentMentions

if TYPE_CHECKING:
    from torch import Tensor

GRAPH_ENCODERS = "evocoref.graph_encoders"  # an entry-point group


class GraphEncoder(Protocol):
    """A torch module that learns without labels. `states` has a standardised row for each word."""

    def latents(self, mentions: DocumentMentions, states: NDArray) -> NDArray:
        """(mentions, design.latent): a vector for each mention."""

    def loss(self, mentions: DocumentMentions, states: NDArray) -> "Tensor":
        """The pretraining loss, as a mean that does not grow with the document."""


def new_graph_encoder(design: LinkingDesign, state_width: int) -> Any:
    """An untrained `GraphEncoder`."""
    import_extra("torch", "amr")
    return registry.plugin(GRAPH_ENCODERS, "vgae")(design, state_width)


def stored_graph_encoder(
    design: LinkingDesign, state_width: int, weights: Mapping[str, NDArray]
) -> GraphEncoder:
    torch = import_extra("torch", "amr")
    with torch.random.fork_rng([]):  # building it draws random weights
        encoder = new_graph_encoder(design, state_width)
    encoder.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return encoder.eval()
