"""The interface between the core and the neural plugins."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from evocoref.document import Document
from evocoref.voting.graph import MentionGraph


class GraphBuilder(Protocol):
    def graph(self, documents: Sequence[Document], for_naming: bool = False) -> MentionGraph:
        """The mention graph of parsed documents."""


class Network(Protocol):
    @property
    def key(self) -> str:
        """A cache key, which changes whenever the network's scores might."""

    def narrow(self, graph: MentionGraph) -> None:
        """Remove improbable edges, and store in `graph.remembered` the scores that its heuristics read."""

    def save(self, folder: Path) -> None:
        """Write the network beside the `model.json` of a run folder."""


class Networks(Protocol):
    """Loads or trains the network of a vote set."""

    @property
    def vote_names(self) -> frozenset[str]:
        """The names of the heuristics that read the network's scores."""

    def load(self, folder: Path) -> Network:
        """The network saved in a model's folder."""

    def prepare(self, gold: Sequence[Document], voter: GraphBuilder, init: Path | None, seed: int) -> Network:
        """Get the network for a training run on parsed, labelled documents. `init` is the `--init` folder.

        It must score those documents as it would unseen ones, or evolution will give it too much weight.
        """
