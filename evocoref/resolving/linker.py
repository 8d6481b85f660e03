"""Resolving documents of one language with one model."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Protocol

from evocoref.document import Document, Mention, Sentence
from evocoref.frontends import Parser
from evocoref.model import Model
from evocoref.resolution import Decision, Resolution
from evocoref.resolving.calibration import MIN_CONFIDENCE, PLAIN, WITH_NETWORK, Calibration
from evocoref.resolving.decoder import Decoder
from evocoref.resolving.namer import Namer
from evocoref.resolving.own_graphs import OwnGraphs
from evocoref.resolving.voter import Voter
from evocoref.rules.gene_phrases import GenePhrases


class Linker(Protocol):
    """What the entry-point group `evocoref.resolvers` gives for a model of a plugin's own kind."""

    def pipe(self, documents: Sequence[Document]) -> Sequence[Resolution]: ...


@dataclass(frozen=True)
class VoteLinker:
    model: Model
    voter: Voter
    parser: Parser | None = None
    reparse: bool = False
    graphs: OwnGraphs | None = None
    min_confidence: float = MIN_CONFIDENCE

    @property
    def calibration(self) -> Calibration:
        return self.model.calibration or (WITH_NETWORK if self.voter.network else PLAIN)

    @cached_property
    def in_words(self) -> GenePhrases:
        return GenePhrases(
            self.voter.votes.heuristics, getattr(self.voter.language.grammar, "declarations", {})
        )

    def pipe(self, documents: Sequence[Document]) -> list[Resolution]:
        """Resolve a batch. The documents given are left as they are."""
        documents = [without_labels(document) for document in documents]
        if self.parser:
            documents = [replace(d, sentences=list(map(_copied, d.sentences))) for d in documents]
            already_parsed = [d for d in documents if d.sentences and all(s.parsed for s in d.sentences)]
            self.parser.parse(documents, self.reparse)
            if self.voter.votes.semantic and not self.reparse:
                self.parser.add_entities(already_parsed)
        if self.graphs:
            self.graphs.attach(documents)
        batch = _Batch(self, documents)
        resolutions = [Resolution(document) for document in documents]
        if decoder := batch.decoder:
            for number, resolution in enumerate(resolutions):
                document = resolution.document
                resolution.mentions, resolution.links = decoder.mentions(number), decoder.links(number)
                document.chains = decoder.chains(number)
                for chain in document.chains:
                    batch.namer(number).name(chain, self.voter.language.rewriter, self.min_confidence)
        return self._with_callbacks(resolutions, batch)

    def confidence_terms(self, resolutions: list[Resolution]) -> Iterator[dict[Mention, Mapping[str, float]]]:
        """For each resolution of a batch, what its confidences rest on. Calibration fits to these."""
        batch = _Batch(self, [resolution.document for resolution in resolutions])
        for number, resolution in enumerate(resolutions):
            yield {
                m: own for chain in resolution.chains for m, own in batch.namer(number).terms(chain).items()
            }

    def adopt(self, resolutions: list[Resolution]) -> list[Resolution]:
        """Take over a batch that another process resolved. Its votes are cast again on request."""
        return self._with_callbacks(
            resolutions, _Batch(self, [resolution.document for resolution in resolutions])
        )

    def _with_callbacks(self, resolutions: list[Resolution], batch: "_Batch") -> list[Resolution]:
        for number, resolution in enumerate(resolutions):
            resolution.decide = partial(batch.decide, number)
            resolution.probabilities = partial(batch.probabilities, number)
            resolution.in_words = self.in_words
            resolution.referring_to = partial(batch.referring_to, number)
            resolution.rewrite = self.voter.language.rewriter.rewrite
        return resolutions


class _Batch:
    def __init__(self, linker: VoteLinker, documents: list[Document]) -> None:
        self._linker, self._documents = linker, documents
        self._namers: dict[int, Namer] = {}

    @cached_property
    def decoder(self) -> Decoder | None:
        voter = self._linker.voter
        graph = voter.graph(self._documents)
        return Decoder(graph, voter.ballots(graph), self._linker.model.weights) if graph.profiles else None

    def decide(self, document: int, mention: Mention) -> Decision:
        assert self.decoder
        return self.decoder.decide(document, mention)

    def probabilities(self, document: int, mention: Mention) -> dict[Mention | None, float]:
        assert self.decoder
        return self.decoder.probabilities(document, mention)

    def namer(self, document: int) -> Namer:
        assert self.decoder
        if document not in self._namers:
            parts = self.decoder.profiles(document), self.decoder.likely_edges(document)
            self._namers[document] = Namer(self._documents[document], *parts, self._linker.calibration)
        return self._namers[document]

    def referring_to(self, document: int, sources: Collection[Mention]) -> dict[Mention, float]:
        return self.namer(document).referring_to(sources)


def without_labels(document: Document) -> Document:
    """A copy with no gold chains, and without the empty nodes that would give them away."""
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


def _copied(sentence: Sentence) -> Sentence:
    return replace(sentence, words=list(map(copy, sentence.words)))
