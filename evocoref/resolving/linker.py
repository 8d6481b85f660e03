"""Resolve documents of one language with one model, in two steps: voting, and then decoding."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

from evocoref.document import Document, Sentence
from evocoref.frontends import Parser
from evocoref.model import Model
from evocoref.resolution import Detail, NamingData, Resolution
from evocoref.resolving.calibration import MIN_CONFIDENCE, PLAIN, WITH_NETWORK, Calibration
from evocoref.resolving.decoder import Decoder
from evocoref.resolving.namer import build_resolution
from evocoref.resolving.user_graphs import UserGraphs
from evocoref.resolving.voter import Voter
from evocoref.rules.gene_phrases import GenePhrases
from evocoref.voting.ballots import Ballots
from evocoref.voting.graph import MentionGraph


class Linker(Protocol):
    """A loaded model. The entry-point group `evocoref.resolvers` gives one for a plugin's kind of model."""

    def pipe(self, documents: Sequence[Document], detail: Detail) -> Sequence[Resolution]: ...


class VotedBatch(NamedTuple):
    """Parsed documents and the votes on their mentions, before any weights are applied."""

    graph: MentionGraph
    ballots: Ballots | None  # None if there is no mention


@dataclass(frozen=True)
class VoteLinker:
    """A model whose links are sums of weighted votes."""

    model: Model
    voter: Voter
    parser: Parser | None = None
    reparse: bool = False
    graphs: UserGraphs | None = None
    min_confidence: float = MIN_CONFIDENCE
    rewrite: str = "sentence"

    @property
    def calibration(self) -> Calibration:
        return self.model.calibration or (WITH_NETWORK if self.voter.network else PLAIN)

    @cached_property
    def in_words(self) -> GenePhrases:
        declarations = getattr(self.voter.language.grammar, "declarations", {})
        return GenePhrases(self.voter.votes.heuristics, declarations)

    def pipe(self, documents: Sequence[Document], detail: Detail = Detail.NAMING) -> list[Resolution]:
        """Resolve a batch. The documents given are left as they are."""
        return self.decode(self.vote(documents), detail)

    def vote(self, documents: Sequence[Document]) -> VotedBatch:
        """Parse copies of some documents, and cast the votes. This is the slow step."""
        documents = [without_labels(document) for document in documents]
        if self.parser:
            documents = [replace(d, sentences=list(map(_copy_sentence, d.sentences))) for d in documents]
            already_parsed = [d for d in documents if d.sentences and all(s.parsed for s in d.sentences)]
            self.parser.parse(documents, self.reparse)
            if self.voter.votes.semantic and not self.reparse:
                self.parser.add_entities(already_parsed)
        if self.graphs:
            self.graphs.attach(documents, self.model.lang)
        graph = self.voter.graph(documents)
        return VotedBatch(graph, self.voter.ballots(graph) if graph.profiles else None)

    def decode(self, voted: VotedBatch, detail: Detail = Detail.NAMING) -> list[Resolution]:
        """Apply this model's weights to votes. Models with the same voter can share one `VotedBatch`."""
        if voted.ballots is None:
            return [Resolution(document) for document in voted.graph.documents]
        decoder, results = Decoder(voted.graph, voted.ballots, self.model.weights), []
        for number, document in enumerate(voted.graph.documents):
            direct_names = voted.graph.direct_names.get(number, {})
            naming = NamingData(
                decoder.features(number), decoder.likely_edges(number), direct_names, self.calibration
            )
            links, rewriter = decoder.links(number), self.voter.language.rewriter
            result = build_resolution(
                document, links, naming, {}, rewriter, self.min_confidence, self.rewrite
            )
            if detail < Detail.NAMING:
                result.naming = None
            if detail == Detail.VOTES:
                result.decisions = decisions = decoder.decisions(number)
                result.phrases = {gene: self.in_words(gene) for gene, _ in decisions.votes}
                if networks := self.voter.votes.network:
                    result.neural_votes = networks.vote_names
            results.append(result)
        return results


def without_labels(document: Document) -> Document:
    """Return a copy with no gold chains, and without the empty nodes that would give them away."""
    sentences = [
        replace(sentence, empties=[]) if sentence.empties and not _has_ellipsis(sentence) else sentence
        for sentence in document.sentences
    ]
    return replace(
        document, sentences=sentences, chains=[], marks=[], partial=False, antecedents_only=frozenset()
    )


def _has_ellipsis(sentence: Sentence) -> bool:
    """Whether a word depends on an empty node."""
    return any("." in arc.partition(":")[0] for word in sentence.words for arc in word.deps.split("|"))


def _copy_sentence(sentence: Sentence) -> Sentence:
    return replace(sentence, words=list(map(copy, sentence.words)))
