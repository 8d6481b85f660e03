"""From parsed documents to their mention graph and ballots: the path that training and resolving share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.frontends import word_vectors
from evocoref.language import Language
from evocoref.linguistics import Grammar
from evocoref.resolving.own_graphs import OwnGraphs
from evocoref.voting import Profile, VoteSet
from evocoref.voting.ballots import Ballots
from evocoref.voting.casting import cast
from evocoref.voting.graph import MentionGraph
from evocoref.voting.networks import Network


@dataclass(frozen=True)
class Voter:
    language: Language
    votes: VoteSet
    network: Network | None = None
    first_pass: Mapping[str, float] | None = None  # the weights that build chains for a second pass

    def graph(self, documents: Sequence[Document], for_naming: bool = False) -> MentionGraph:
        """Build the mention graph. A network that names anaphors always gets one `for_naming`."""
        parsing = self.language.parsing
        vectors = word_vectors(parsing) if parsing and self.votes.semantic else None
        grammar, events = self.language.grammar, self.votes.events
        profiles: Sequence[Sequence[Profile]]
        if isinstance(grammar, Grammar) and (for_naming or getattr(self.network, "names_anaphors", False)):
            profiles = [
                grammar.profiles(document, vectors, events, for_naming=True) for document in documents
            ]
        else:
            profiles = [grammar.profiles(document, vectors, events) for document in documents]
        declarations = getattr(grammar, "declarations", None)  # a mention finder need have none
        graph = MentionGraph(documents, profiles, vectors, declarations)
        if self.network:
            self.network.narrow(graph)
        return graph

    def ballots(self, graph: MentionGraph) -> Ballots:
        try:
            return cast(graph, self.votes, self.first_pass)
        finally:
            graph.remembered.clear()

    def own_graphs(self, paths: Sequence[Path]) -> OwnGraphs | None:
        """The user's graphs for `--graphs`, which only a network over text would read."""
        if paths and not (self.votes.network and self.language.parsing):
            raise EvocorefError("--graphs is read only by hybrid models of text, such as en-hybrid")
        return OwnGraphs(paths) if paths else None
