"""A document's mentions and candidate pairs, and what the networks on text read of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.linguistics import TextProfile
from evocoref.linguistics.anaphors import is_nominal, needs_name, wording_key
from evocoref.voting import Candidates, Mentions
from evocoref.voting.graph import MentionGraph
from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.encoder.requests import EncoderRequest
from evocoref_neural.folds import digest_of
from evocoref_neural.link_context import MentionSummary
from evocoref_neural.pairs import Pairs, split_by_document
from evocoref_neural.text import features

LIST_WORDS = 7  # how many words of a coordination receive attention for it


@dataclass(frozen=True)
class DocumentMentions:
    """One document's share of a mention graph. Each array has a row for each mention."""

    document: Document
    profiles: Sequence[TextProfile]
    pairs: Pairs

    @cached_property
    def needs_name(self) -> NDArray:
        return np.array([needs_name(self.document, profile.mention) for profile in self.profiles])

    @cached_property
    def nominal(self) -> NDArray:
        return np.array([is_nominal(self.document, profile.mention) for profile in self.profiles])

    def wordings(self) -> list[int]:
        """A key for each mention, which those that are worded alike share."""
        return [wording_key(self.document, profile.mention) for profile in self.profiles]

    def view_words(self) -> NDArray:
        """(mentions, 4), as `features.view_words` gives them."""
        return np.array(list(map(features.view_words, self.profiles)))

    def summaries(self) -> list[MentionSummary]:
        written = {p.position: number for number, p in enumerate(self.profiles) if p.spelling}
        return [
            MentionSummary(p.lemma, bool(p.names), p.names, p.mention.sentence, written.get(p.governor, -1))
            for p in self.profiles
        ]

    def request_for(self, encoder: Encoder) -> EncoderRequest:
        """Ask for the attention from each mention's head, or a dropped subject's verb, to whole names."""
        proper = [word.upos == "PROPN" for sentence in self.document.sentences for word in sentence.words]
        sources = [p.start if p.kind == "zero" else p.position for p in self.profiles]
        targets = []
        for profile, source in zip(self.profiles, sources, strict=True):
            first = last = source
            if profile.type == "list":
                last = min(profile.end, source + LIST_WORDS - 1)
            elif profile.kind == "name":
                while first > profile.start and proper[first - 1]:
                    first -= 1
                while last < profile.end and proper[last + 1]:
                    last += 1
            targets.append((first, last + 1))
        tokens, pairs = encoder.tokenize(self.document), self.pairs
        return EncoderRequest(tokens, np.array(sources), np.array(targets), pairs.anaphors, pairs.antecedents)


def documents_in(graph: MentionGraph) -> list[DocumentMentions]:
    """Split a mention graph into the documents that have a mention."""
    labels = features.pair_features(Mentions(graph, graph.anaphors), Candidates(graph))
    return [
        DocumentMentions(document, cast(Sequence[TextProfile], profiles), pairs)
        for document, profiles, pairs in split_by_document(graph, labels)
    ]


def fingerprint(document: Document) -> str:
    """A digest of a document's words, which two parses of one text share."""
    return digest_of([word.form for sentence in document.sentences for word in sentence.words], 12)
