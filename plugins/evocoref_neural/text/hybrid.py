"""The set `hybrid` on text: a language's full votes, and the neural ones.

Nothing here imports torch until a network is trained or loaded.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from evocoref.document import Document
from evocoref.errors import import_extra
from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.networks import GraphBuilder
from evocoref.voting.phrases import with_phrases
from evocoref_neural import votes
from evocoref_neural.text import votes as text_votes
from evocoref_neural.text.design import NETWORK_FILE, TextDesign

if TYPE_CHECKING:
    from evocoref_neural.text.ensemble import TextEnsemble
    from evocoref_neural.text.graph_encoder import GraphEncoder

ENCODERS = {"en": "FacebookAI/roberta-base"}  # other languages take the design's multilingual one


@dataclass(frozen=True)
class BaseTextNetworks(ABC):
    """The core's `Networks` for text. A subclass supplies the graph encoder."""

    design: TextDesign

    @abstractmethod
    def _graph_encoder(self) -> type["GraphEncoder"]:
        """A method, so that the encoder's module, and with it torch, is imported only when needed."""

    def load(self, folder: Path) -> "TextEnsemble":
        _require_extra()
        from evocoref_neural.text.ensemble import TextEnsemble

        return TextEnsemble.load(folder / NETWORK_FILE, self._graph_encoder())

    def prepare(
        self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int
    ) -> "TextEnsemble":
        """The networks of `init` as they are, or else newly trained ones."""
        if init and (init / NETWORK_FILE).exists():
            return self.load(init)
        _require_extra()
        from evocoref_neural.text.training import fit, labelled_examples

        graph_encoder = self._graph_encoder()
        return fit(
            labelled_examples(gold, voter, self.design, graph_encoder), self.design, graph_encoder, seed
        )


def text_hybrid(language: Language, networks: type[BaseTextNetworks]) -> VoteSet | None:
    """The set for any language of text that has a `full` set."""
    if language.parsing is None or "full" not in language.sets:
        return None
    full = language.sets["full"]
    design = TextDesign(encoder=ENCODERS.get(language.code, TextDesign.encoder))
    neural = with_phrases(heuristics_in(votes, text_votes), votes.PHRASES)
    return replace(
        full,
        description="The full votes, and those of networks over frozen transformer states.",
        # The network has read the same evidence, so the linguistic votes start at weight 0.
        heuristics=heuristics_in(neural, [replace(own, hand=0.0) for own in full.heuristics]),
        network=networks(design),
        events=True,
        gradient={"l2": 700.0, "false_new": 2.2},
    )


def _require_extra() -> None:
    for module in ("torch", "safetensors", "transformers"):
        import_extra(module, "amr")
