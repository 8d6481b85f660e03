"""The set `hybrid` on text: a language's full votes, and the neural ones.

Nothing here imports torch until a network is trained, or one with a graph encoder is loaded.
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
    from evocoref_neural.text.format1 import FirstEnsemble
    from evocoref_neural.text.graph_encoder import GraphEncoder

ENGLISH = TextDesign("FacebookAI/roberta-base", 8, revision="e2da8e2f811d1448a5b465c236feacd80ffbac7b")
MULTILINGUAL = TextDesign(
    "FacebookAI/xlm-roberta-base", 10, revision="e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
)


@dataclass(frozen=True)
class BaseTextNetworks(ABC):
    """The core's `Networks` for text. A subclass supplies the graph encoder."""

    design: TextDesign

    @abstractmethod
    def _graph_encoder(self) -> type["GraphEncoder"]:
        """A method, so that the encoder's module, and with it torch, is imported only when needed."""

    def load(self, folder: Path) -> "TextEnsemble | FirstEnsemble":
        from evocoref_neural.text.ensemble import load_ensemble

        return load_ensemble(folder / NETWORK_FILE, self._graph_encoder)

    def prepare(
        self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int
    ) -> "TextEnsemble | FirstEnsemble":
        """The networks of `init` as they are, or else newly trained ones."""
        if init and (init / NETWORK_FILE).exists():
            return self.load(init).for_training()
        import_extra("torch", "amr")
        from evocoref_neural.text.training import fit, labelled_examples

        data = labelled_examples(gold, voter, self.design)
        return fit(data, self.design, self._graph_encoder(), seed).for_training()


def text_hybrid(language: Language, networks: type[BaseTextNetworks], latent: int = 0) -> VoteSet | None:
    """The set for any language of text that has a `full` set. `latent` adds the graph encoder."""
    if language.parsing is None or "full" not in language.sets:
        return None
    full = language.sets["full"]
    design = replace(ENGLISH if language.code == "en" else MULTILINGUAL, latent=latent)
    neural = with_phrases(heuristics_in(votes, text_votes), votes.PHRASES)
    return replace(
        full,
        description="The full votes, and those of networks over a frozen transformer"
        + (" and a graph autoencoder." if latent else "."),
        # The network has read the same evidence, so the linguistic votes start at weight 0.
        heuristics=heuristics_in(neural, [replace(own, hand=0.0) for own in full.heuristics]),
        network=networks(design),
        events=True,
        gradient={"l2": 5000.0, "false_new": 1.4},
    )
