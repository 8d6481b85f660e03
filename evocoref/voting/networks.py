"""What the core knows of a trained network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from evocoref.document import Document
from evocoref.voting.graph import MentionGraph


class GraphBuilder(Protocol):
    def graph(self, documents: Sequence[Document], wide: bool = False) -> MentionGraph:
        """The mention graph of parsed documents."""


class Network(Protocol):
    @property
    def key(self) -> str:
        """Changes whenever its scores might."""

    def narrow(self, graph: MentionGraph) -> None:
        """Remove the unlikely edges, and leave in `graph.remembered` what its heuristics will read."""

    def save(self, folder: Path) -> None:
        """Write it beside the `model.json` of a run folder."""


class Networks(Protocol):
    """Where a vote set gets its network."""

    def load(self, folder: Path) -> Network:
        """The network saved in a model's folder."""

    def prepare(self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int) -> Network:
        """The network for a run on some parsed, labelled documents, given the folder of `--init`.

        It must score those documents as it would unseen ones, or evolution will trust it too much.
        """
