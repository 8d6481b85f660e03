"""Resolving documents of one language with one model."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Protocol

from evocoref.document import Document, Mention, Sentence
from evocoref.frontends import Parser
from evocoref.model import Model
from evocoref.resolution import Decision, Option, Resolution
from evocoref.resolving.calibration import MIN_CONFIDENCE, PLAIN, WITH_NETWORK, Calibration
from evocoref.resolving.corrections import Corrected, Corrections, correct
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
    corrections: Corrections = field(default_factory=dict)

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
                if corrected := batch.corrected(number):
                    profiles, document.chains = corrected.profiles, corrected.chains()
                    resolution.links, resolution.answers = corrected.links, corrected.answers
                else:
                    profiles, document.chains = decoder.profiles(number), decoder.chains(number)
                    resolution.links = decoder.links(number)
                confirmed = {*resolution.answers, *(m for chain in document.chains for m in chain.mentions)}
                resolution.mentions = [
                    p.mention for p in profiles if not p.tentative or p.mention in confirmed
                ]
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
        self._referents = [linker.corrections.get(document.id) for document in documents]
        self._corrected: dict[int, Corrected] = {}

    @cached_property
    def decoder(self) -> Decoder | None:
        voter = self._linker.voter
        graph = voter.graph(self._documents)
        return Decoder(graph, voter.ballots(graph), self._linker.model.weights) if graph.profiles else None

    def corrected(self, document: int) -> Corrected | None:
        if (referents := self._referents[document]) and document not in self._corrected:
            decoder = self.decoder
            assert decoder
            found = Corrected(
                decoder.profiles(document), decoder.links(document), decoder.likely_edges(document)
            )
            self._corrected[document] = correct(self._documents[document], found, referents)
        return self._corrected.get(document)

    def decide(self, document: int, mention: Mention) -> Decision:
        assert self.decoder
        own = self.decoder.decide(document, mention) if self.decoder.knows(document, mention) else None
        corrected = self.corrected(document)
        link = corrected.links.get(mention) if corrected else None
        antecedent = link.antecedent if link else None
        if own and (
            not corrected or (own.chosen.antecedent == antecedent and mention not in corrected.answers)
        ):
            return own
        options = [own.chosen, *own.runners_up] if own else []
        chosen = next(
            (option for option in options if option.antecedent == antecedent), Option(antecedent, 0.0, [])
        )
        return Decision(
            mention, chosen, [option for option in options if option is not chosen], "your labels decide this"
        )

    def probabilities(self, document: int, mention: Mention) -> dict[Mention | None, float]:
        assert self.decoder
        known = self.decoder.knows(document, mention)
        found: dict[Mention | None, float] = (
            self.decoder.probabilities(document, mention) if known else {None: 1.0}
        )
        link = corrected.links.get(mention) if (corrected := self.corrected(document)) else None
        return ({link.antecedent: 0.0} | found) if link else found  # an answer need not be a candidate

    def namer(self, document: int) -> Namer:
        assert self.decoder
        if document not in self._namers:
            own = self.corrected(document)
            profiles = own.profiles if own else self.decoder.profiles(document)
            edges, answers = (own.edges, own.answers) if own else (self.decoder.likely_edges(document), {})
            weights, direct = self._linker.calibration, self.decoder.direct_names(document)
            self._namers[document] = Namer(
                self._documents[document], profiles, edges, weights, answers, direct
            )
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
