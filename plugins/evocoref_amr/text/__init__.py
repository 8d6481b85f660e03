"""Semantic graphs for text, and the sets `hybrid` and `hybrid-vgae`, which may use them.

Nothing here imports torch until the VGAE is needed.
"""

from typing import TYPE_CHECKING

from evocoref.language import Language
from evocoref.voting import VoteSet
from evocoref_neural.text.hybrid import BaseTextNetworks, text_hybrid

if TYPE_CHECKING:
    from evocoref_amr.text.vgae_encoder import VgaeEncoder

__all__ = ["TextNetworks", "hybrid_set"]

LATENT = 16


class TextNetworks(BaseTextNetworks):
    """Loads or trains the networks of a hybrid on text, given their `TextDesign`."""

    def _graph_encoder(self) -> type["VgaeEncoder"]:
        from evocoref_amr.text.vgae_encoder import VgaeEncoder

        return VgaeEncoder


def hybrid_set(language: Language) -> VoteSet | None:
    """The entry point: `hybrid` for any language of text that has a `full` set."""
    return text_hybrid(language, TextNetworks)


def vgae_hybrid_set(language: Language) -> VoteSet | None:
    """The entry point `hybrid-vgae`."""
    return text_hybrid(language, TextNetworks, LATENT)
