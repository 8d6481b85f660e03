"""Semantic graphs for text, and the set `hybrid`: `evocoref_neural.text` with the VGAE as its graph encoder.

Nothing here imports torch until a network is trained or loaded.
"""

from typing import TYPE_CHECKING

from evocoref.language import Language
from evocoref.voting import VoteSet
from evocoref_neural.text.hybrid import BaseTextNetworks, text_hybrid

if TYPE_CHECKING:
    from evocoref_amr.text.vgae_encoder import VgaeEncoder

__all__ = ["TextNetworks", "hybrid_set"]


class TextNetworks(BaseTextNetworks):
    """Loads or trains the networks of a hybrid on text, given their `TextDesign`."""

    def _graph_encoder(self) -> type["VgaeEncoder"]:
        from evocoref_amr.text.vgae_encoder import VgaeEncoder

        return VgaeEncoder


def hybrid_set(language: Language) -> VoteSet | None:
    """The entry point: `hybrid` for any language of text that has a `full` set."""
    return text_hybrid(language, TextNetworks)
