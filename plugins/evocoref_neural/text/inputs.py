"""What the networks read of a document: the encoder's reading, its mentions and their pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.linguistics import TextProfile
from evocoref.voting import Candidates, Mentions
from evocoref.voting.graph import MentionGraph
from evocoref_neural.encoder.jobs import Request
from evocoref_neural.encoder.reader import Encoder, Reading, shared
from evocoref_neural.folds import digest_of
from evocoref_neural.pairs import Pairs, split_by_document
from evocoref_neural.text import features
from evocoref_neural.text.design import TextDesign
from evocoref_neural.text.scoring import PAIRS_AT_ONCE, ScorerInputs

LIST_WORDS = 7  # of a coordination, so many are attended to as the whole


@dataclass
class Example:
    """One document."""

    document: Document
    profiles: Sequence[TextProfile]
    pairs: Pairs
    reading: Reading


class Standard(NamedTuple):
    """The mean and the standard deviation of each dimension of the encoder's states."""

    centre: NDArray
    spread: NDArray

    def __call__(self, states: NDArray) -> NDArray:
        values = states.astype(np.float32)
        return (values - self.centre) / self.spread * values.any(1, keepdims=True)  # unread words stay 0


def encoder_of(design: TextDesign) -> Encoder:
    return shared(Encoder(design.encoder, design.revision, design.layers, design.window, design.layers))


def fingerprint(document: Document) -> str:
    """Two parses of one text share it."""
    return digest_of([word.form for sentence in document.sentences for word in sentence.words], 12)


def examples_in(graph: MentionGraph, design: TextDesign, cache: bool) -> list[Example]:
    """An example for each document that has mentions."""
    labels = features.pair_features(Mentions(graph, graph.anaphors), Candidates(graph))
    parts = cast(list[tuple[Document, Sequence[TextProfile], Pairs]], list(split_by_document(graph, labels)))
    encoder = encoder_of(design)
    readings = encoder.read([request_for(encoder, *part) for part in parts], cache)
    return [Example(*own, reading) for own, reading in zip(parts, readings, strict=True)]


def request_for(
    encoder: Encoder, document: Document, profiles: Sequence[TextProfile], pairs: Pairs
) -> Request:
    """A mention attends from its head, or from its verb if dropped. Each word of a name stands for it."""
    proper = [word.upos == "PROPN" for sentence in document.sentences for word in sentence.words]
    sources = [profile.start if profile.kind == "zero" else profile.position for profile in profiles]
    targets = []
    for profile, source in zip(profiles, sources, strict=True):
        first = last = source
        if profile.type == "list":
            last = min(profile.end, source + LIST_WORDS - 1)
        elif profile.kind == "name":
            while first > profile.start and proper[first - 1]:
                first -= 1
            while last < profile.end and proper[last + 1]:
                last += 1
        targets.append((first, last + 1))
    layout = encoder.layout_of(document)
    return Request(layout, np.array(sources), np.array(targets), pairs.anaphors, pairs.antecedents)


def scorer_inputs(example: Example, states: NDArray, latents: NDArray, scheme: str = "") -> ScorerInputs:
    """`states` are standardised. `scheme` marks a corpus whose labels follow other guidelines."""
    head, governor, start, end = np.array(list(map(features.word_places, example.profiles))).T
    sums = np.concatenate([np.zeros_like(states[:1]), states.cumsum(0)])
    heads, phrases = states[head], (sums[end] - sums[start]) / (end - start)[:, None].astype(np.float32)
    pairs, mark = example.pairs, features.bucket(scheme)
    return ScorerInputs(
        np.concatenate([heads, states[governor], phrases, states[start], latents], 1),
        np.array([[*features.traits(profile), mark] for profile in example.profiles]),
        pairs.anaphors,
        pairs.antecedents,
        pairs.features,
        example.reading.attention,
        np.stack([_cosines(vectors, pairs) for vectors in (heads, phrases)], 1),
    )


def _cosines(vectors: NDArray, pairs: Pairs) -> NDArray:
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    cuts = range(PAIRS_AT_ONCE // 16, len(pairs.anaphors), PAIRS_AT_ONCE // 16)
    pieces = zip(np.split(pairs.anaphors, cuts), np.split(pairs.antecedents, cuts), strict=True)
    return np.concatenate([np.vecdot(units[later], units[earlier]) for later, earlier in pieces])


class _Summary(NamedTuple):
    """A mention of text as a `link_context.MentionSummary`."""

    lemma: str
    name: bool
    words: frozenset[str]
    sentence: int
    parent: int  # the mention that it modifies or owns, or -1


def summaries(profiles: Sequence[TextProfile]) -> list[_Summary]:
    phrases = {profile.position: number for number, profile in enumerate(profiles) if profile.spelling}
    return [
        _Summary(p.lemma, bool(p.names), p.names, p.mention.sentence, phrases.get(p.governor, -1))
        for p in profiles
    ]
