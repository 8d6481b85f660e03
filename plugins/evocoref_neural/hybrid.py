"""The set `hybrid` on text: a language's full votes, and the neural ones.

Nothing here imports torch until a network is trained, or one that needs it is loaded.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evocoref.document import Document
from evocoref.errors import import_extra
from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.networks import GraphBuilder
from evocoref.voting.phrases import with_phrases
from evocoref_neural import votes
from evocoref_neural.linking.design import LinkingDesign
from evocoref_neural.linking.format1 import Format1Network
from evocoref_neural.linking.network import LinkingNetwork
from evocoref_neural.naming.design import shipped_design
from evocoref_neural.naming.network import NamingNetwork
from evocoref_neural.storage import read_arrays
from evocoref_neural.text import votes as text_votes
from evocoref_neural.text.inputs import fingerprint
from evocoref_neural.text.network import NETWORK_FILE, TextNetwork

FORMATS = {1: Format1Network, 2: LinkingNetwork, 3: NamingNetwork}  # by the file's format_version

log = logging.getLogger("evocoref")


@dataclass(frozen=True)
class TextNetworks:
    """Implements the core's `Networks` for text: it opens any stored network, or trains one of `design`."""

    design: LinkingDesign
    vote_names = frozenset(heuristic.name for heuristic in heuristics_in(votes, text_votes))

    def load(self, folder: Path) -> TextNetwork:
        with read_arrays(folder / NETWORK_FILE, max(FORMATS)) as (arrays, header):
            network = FORMATS[header["format_version"]](arrays, header)
        network.fetch_encoder()  # now, before any worker has started
        return network

    def reads_graphs(self, folder: Path | None) -> bool:
        """Whether the network in `folder`, or else the one that `prepare` would train, encodes graphs."""
        if folder and (folder / NETWORK_FILE).exists():
            return getattr(self.load(folder), "graph_encoder", None) is not None
        return self.design.latent > 0

    def prepare(
        self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int
    ) -> TextNetwork:
        """Use the network of `init` as it is, or else train a linking network on `gold`."""
        if init and (init / NETWORK_FILE).exists():
            network = self.load(init)
            if seen := sum(not network.not_trained_on(fingerprint(document)) for document in gold):
                cause = "so its votes will seem surer than they are. Weigh them on other documents"
                log.warning("The network was trained on %d of these documents, %s", seen, cause)
            return network.for_training()
        import_extra("torch", "train")
        from evocoref_neural.linking.training import encode_gold, train_linking_network

        return train_linking_network(encode_gold(gold, voter, self.design), self.design, seed).for_training()


def linking_design(lang: str) -> LinkingDesign:
    """The default design for a language, over the same pretrained encoder as its shipped hybrid."""
    shipped = shipped_design(lang, large=False)
    return LinkingDesign(shipped.encoder, shipped.layers, revision=shipped.revision)


def hybrid_set(language: Language) -> VoteSet | None:
    """Build the set, as its entry point, for any language of text that has a `full` set."""
    if language.parsing is None or "full" not in language.sets:
        return None
    full = language.sets["full"]
    neural = with_phrases(heuristics_in(votes, text_votes), votes.PHRASES)
    return replace(
        full,
        description="The full votes, and those of a network over a transformer.",
        # The network has read the same evidence, so the linguistic votes start at weight 0.
        heuristics=heuristics_in(neural, [replace(heuristic, hand=0.0) for heuristic in full.heuristics]),
        network=TextNetworks(linking_design(language.code)),
        events=True,
        gradient={"l2": 5000.0, "false_new": 1.4},
    )
