"""The set `hybrid` on text: a language's full votes, and the neural ones.

Nothing here imports torch until a network is trained, or one with a graph encoder is loaded.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import import_extra
from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.networks import GraphBuilder
from evocoref.voting.phrases import with_phrases
from evocoref_neural import votes
from evocoref_neural.encoder.files import encoder_folder
from evocoref_neural.storage import read_arrays, reported_as_damaged
from evocoref_neural.text import votes as text_votes
from evocoref_neural.text.design import NETWORK_FILE, TextDesign
from evocoref_neural.text.ensemble import TextEnsemble
from evocoref_neural.text.inputs import fingerprint
from evocoref_neural.tuned import storage
from evocoref_neural.tuned.design import TunedDesign, shipped_design
from evocoref_neural.tuned.network import TunedNetwork

if TYPE_CHECKING:
    from evocoref_neural.text.format1 import FirstEnsemble
    from evocoref_neural.text.graph_encoder import GraphEncoder

GRAPH_ENCODERS = "evocoref.graph_encoders"  # an entry-point group

log = logging.getLogger("evocoref")


@dataclass(frozen=True)
class TextNetworks:
    """The core's `Networks` for text. It opens any stored network, and trains scorers of its `design`."""

    design: TextDesign

    def load(self, folder: Path) -> "TunedNetwork | TextEnsemble | FirstEnsemble":
        """The network in a folder. Its encoder is fetched now, before any work or worker has begun."""
        path = folder / NETWORK_FILE
        with read_arrays(path, storage.FORMAT_VERSION) as (arrays, about):
            version, is_tuned = about["format_version"], about["format_version"] == storage.FORMAT_VERSION
            design = (TunedDesign if is_tuned else TextDesign)(**about["design"])
        if version > 1:  # the first release left that to transformers
            encoder_folder(design.encoder, design.revision)
        if isinstance(design, TunedDesign):
            with reported_as_damaged(path):
                return TunedNetwork(storage.Stored.of(arrays, about))
        graph_encoder = _graph_encoder(design)
        if version == 1:
            import_extra("torch", "train")
            from evocoref_neural.text.format1 import FirstEnsemble

            return FirstEnsemble.load(path, graph_encoder)
        with reported_as_damaged(path):
            return TextEnsemble.of(arrays, about, graph_encoder)

    def prepare(
        self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int
    ) -> "TunedNetwork | TextEnsemble | FirstEnsemble":
        """The networks of `init` as they are, or else new scorers over a frozen encoder."""
        if init and (init / NETWORK_FILE).exists():
            network = self.load(init).for_training()
            if seen := sum(not network.not_trained_on(fingerprint(document)) for document in gold):
                cause = "so its votes will seem surer than they are. Weigh them on other documents"
                log.warning("The network was trained on %d of these documents, %s", seen, cause)
            return network
        import_extra("torch", "train")
        from evocoref_neural.text.training import fit, labelled_examples

        data = labelled_examples(gold, voter, self.design)
        return fit(data, self.design, _graph_encoder(self.design), seed).for_training()


def _graph_encoder(design: TextDesign) -> type["GraphEncoder"] | None:
    """The autoencoder is another package's, and is imported only for networks that have one."""
    if not design.latent:
        return None
    import_extra("torch", "amr")
    return registry.plugin(GRAPH_ENCODERS, "vgae")


def frozen_design(lang: str) -> TextDesign:
    """Scorers over the encoder of a language's hybrid, as it was published."""
    tuned = shipped_design(lang, large=False)
    return TextDesign(tuned.encoder, tuned.layers, revision=tuned.revision)


def hybrid_set(language: Language) -> VoteSet | None:
    """The entry point: the set for any language of text that has a `full` set."""
    if language.parsing is None or "full" not in language.sets:
        return None
    full = language.sets["full"]
    neural = with_phrases(heuristics_in(votes, text_votes), votes.PHRASES)
    return replace(
        full,
        description="The full votes, and those of a network over a transformer.",
        # The network has read the same evidence, so the linguistic votes start at weight 0.
        heuristics=heuristics_in(neural, [replace(heuristic, hand=0.0) for heuristic in full.heuristics]),
        network=TextNetworks(frozen_design(language.code)),
        events=True,
        gradient={"l2": 5000.0, "false_new": 1.4},
    )
