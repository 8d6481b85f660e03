"""The set `hybrid` on text: a language's full votes, and those of networks over its semantic graphs.

Nothing here imports torch until a network is trained or loaded.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from evocoref.document import Document
from evocoref.errors import import_extra
from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.networks import GraphBuilder
from evocoref_amr import hybrid
from evocoref_amr.text import votes
from evocoref_amr.text.design import TextDesign

if TYPE_CHECKING:
    from evocoref_amr.text.committee import TextCommittee

__all__ = ["TextNetworks", "hybrid_set"]

NETWORK = "text-network.safetensors"
ENCODERS = {"en": "FacebookAI/roberta-base"}  # other languages take the design's multilingual one


@dataclass(frozen=True)
class TextNetworks:
    design: TextDesign

    def load(self, folder: Path) -> "TextCommittee":
        _require_extra()
        from evocoref_amr.text.committee import TextCommittee

        return TextCommittee.load(folder / NETWORK)

    def prepare(
        self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int
    ) -> "TextCommittee":
        """The networks of `init` as they are, or else new ones."""
        if init and (init / NETWORK).exists():
            return self.load(init)
        _require_extra()
        from evocoref_amr.text.training import train

        return train(gold, voter, self.design, seed)


def hybrid_set(language: Language) -> VoteSet | None:
    """The entry point: `hybrid` for any language of text that has a `full` set."""
    if language.parsing is None or "full" not in language.sets:
        return None
    full = language.sets["full"]
    design = TextDesign(encoder=ENCODERS.get(language.code, TextDesign.encoder))
    return replace(
        full,
        description="The full votes, and those of networks over frozen transformer states.",
        # The network has read the same evidence, so the linguistic votes start from nothing.
        heuristics=heuristics_in(hybrid, votes, [replace(own, hand=0.0) for own in full.heuristics]),
        network=TextNetworks(design),
        events=True,
        gradient={"l2": 700.0, "false_new": 2.2},
    )


def _require_extra() -> None:
    for module in ("torch", "safetensors", "transformers"):
        import_extra(module, "amr")
