"""Build the mention graph of parsed documents and cast its votes, for training and resolving alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.frontends import word_vectors
from evocoref.language import Language
from evocoref.linguistics import Grammar
from evocoref.resolving.user_graphs import UserGraphs
from evocoref.voting import Profile, VoteSet
from evocoref.voting.ballots import Ballots
from evocoref.voting.casting import cast
from evocoref.voting.graph import MentionGraph
from evocoref.voting.mistakes import warn_once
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

    def user_graphs(
        self, values: Sequence[str | Path], folder: Path | None, written: bool = False, any_lang: bool = False
    ) -> UserGraphs | None:
        """Open the sources of `--graphs`, and check that this model reads them or that they are `written`.

        `folder` may hold the model's network. With `any_lang`, a parser for another language is no error.
        """
        if not values:
            return None
        if not (self.language.parsing and (self.votes.network or written)):
            raise EvocorefError("--graphs is read only by hybrid models of text, and by --to penman on text")
        graphs, lang = UserGraphs(values), self.language.code
        if not any_lang and (others := [parser.lang for parser in graphs.parsers if parser.lang != lang]):
            raise EvocorefError(f"the parser of --graphs reads {others[0]}, not {lang}. Check --lang")
        reads_graphs = getattr(self.votes.network, "reads_graphs", None)
        if not (written or (reads_graphs and reads_graphs(folder))):
            warn_once("This model reads no graphs, so --graphs changes no link. Only hybrid-vgae models do")
        return graphs
