"""Opening graph networks. Torch is imported only on a call, so a missing extra is not a broken plugin."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.voting import heuristics_in
from evocoref.voting.networks import GraphBuilder
from evocoref_neural import votes

if TYPE_CHECKING:
    from evocoref_amr.network.ensemble import GraphEnsemble
    from evocoref_amr.network.resolver import NetworkResolver


def open_network(folder: Path) -> "NetworkResolver":
    """Open a network as a resolver. This is the entry point `vgae`."""
    from evocoref_amr.network.resolver import NetworkResolver
    from evocoref_amr.network.storage import load_trained, network_path

    return NetworkResolver(load_trained(network_path(folder)).network)


class GraphNetworks:
    """Implements the core's `Networks` for graphs: it opens those of `amr train` or of a hybrid run."""

    vote_names = frozenset(heuristic.name for heuristic in heuristics_in(votes))

    def load(self, folder: Path) -> "GraphEnsemble":
        from evocoref_amr.network.ensemble import GraphEnsemble

        return GraphEnsemble.load(folder)

    def prepare(
        self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int
    ) -> "GraphEnsemble":
        if init is None:
            raise EvocorefError(
                "--heuristics hybrid on graphs needs a network. Run `evocoref amr train CORPUS --out DIR`, "
                "and add --init DIR"
            )
        return self.load(init).out_of_fold_for(gold)
