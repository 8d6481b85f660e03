"""From parsed documents to their mention graph and ballots: the path that training and resolving share."""

from collections.abc import Sequence
from dataclasses import dataclass

from evocoref.ballots import Ballots
from evocoref.document import Document
from evocoref.frontends import word_vectors
from evocoref.language import Language
from evocoref.voting import VoteSet
from evocoref.voting.casting import cast
from evocoref.voting.graph import MentionGraph
from evocoref.voting.networks import Network


@dataclass(frozen=True)
class Voter:
    language: Language
    votes: VoteSet
    network: Network | None = None

    def graph(self, documents: Sequence[Document]) -> MentionGraph:
        parsing = self.language.parsing
        vectors = word_vectors(parsing) if parsing and self.votes.semantic else None
        profiles = [self.language.grammar.profiles(document, vectors) for document in documents]
        graph = MentionGraph(documents, profiles, vectors, self.network)
        if narrow := getattr(self.network, "narrow", None):  # a network may rule candidates out
            narrow(graph)
        return graph

    def ballots(self, graph: MentionGraph) -> Ballots:
        try:
            return cast(graph, self.votes)
        finally:
            graph.remembered.clear()
