"""What the networks read of a document: word states, a semantic graph, its mentions and their pairs."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from evocoref.linguistics import TextProfile
from evocoref.linguistics.text_profile import TYPES
from evocoref.voting import Candidates, Labels, Mentions, agreement, band, cases
from evocoref.voting.ballots import offsets_of
from evocoref.voting.graph import MentionGraph
from evocoref.voting.universal.pairs import bond, match, same_head
from evocoref_neural.devices import choose_device
from evocoref_neural.folds import digest_of
from evocoref_neural.frozen_encoder import FrozenEncoder
from evocoref_neural.pairs import Pairs, split_by_document
from evocoref_neural.text.design import TextDesign
from evocoref_neural.text.graph_encoder import DocumentGraph, GraphEncoder

TRAIT_BUCKETS = 2048  # a mention's attributes are hashed into this many embeddings
PAIR_LABELS = 128  # room for the labels of all of `_pair_features`


@dataclass
class Example:
    """One document."""

    fingerprint: str  # of its words
    profiles: Sequence[TextProfile]
    states: NDArray  # float16, a row for each word
    graph: DocumentGraph
    words: NDArray  # (mentions, 4): its head, the word that governs it, and the range of its phrase
    traits: NDArray  # (mentions, attributes), hashed
    pairs: Pairs


def frozen_encoder(design: TextDesign) -> FrozenEncoder:
    return FrozenEncoder(design.encoder, design.layers, device=str(choose_device()))


def examples_in(
    graph: MentionGraph, design: TextDesign, graph_encoder: type[GraphEncoder]
) -> Iterator[Example]:
    """An example for each document that has mentions."""
    encoder = frozen_encoder(design)
    features = _pair_features(Mentions(graph, graph.anaphors), Candidates(graph))
    for document, mentions, pairs in split_by_document(graph, features):
        profiles = cast(Sequence[TextProfile], mentions)
        forms = [word.form for sentence in document.sentences for word in sentence.words]
        yield Example(
            digest_of(forms, 12),
            profiles,
            encoder(forms),
            graph_encoder.graph_of(document, profiles),
            np.array([_words(profile) for profile in profiles]),
            np.array([_traits(profile) for profile in profiles]),
            pairs,
        )


def _words(profile: TextProfile) -> tuple[int, int, int, int]:
    head = profile.position
    governor = head if profile.governor < 0 else profile.governor
    if profile.kind == "zero":  # its finite verb stands for it
        return profile.start, head, profile.start, profile.start + 1
    return head, governor, profile.start, min(profile.end, head + 6) + 1


def _traits(profile: TextProfile) -> list[int]:
    p = profile
    attributes = (
        p.type,
        (p.broad, p.function),
        (p.group_category, p.broad),
        (p.number, p.group_gender),
        (p.type, p.pattern),
        (p.extension, p.contrasting),
        (p.broad, p.tie),
        (p.broad, p.quoted, p.dialogue),
        (p.broad, p.lemma_seen.bit_length()),
        (p.broad, p.lemma_count.bit_length()),
        (p.broad, p.group_size.bit_length()),
        (p.length.bit_length(), p.conjunct),
        (p.clause_relation, p.reports),
    )
    return [zlib.crc32(ascii(pair).encode()) % TRAIT_BUCKETS for pair in enumerate(attributes)]


def _pair_features(a: Mentions, c: Candidates) -> NDArray:
    """Each feature has a fixed list of labels, and the lists are numbered one after another."""
    how, head = match(a, c), same_head(a, c)
    subject = c.function == "subject"
    alike = how.known | (a.type == c.type) & a.broad.isin("pronoun", "participant")
    features: list[Labels] = [
        how,
        band(c.sentences_back, 0, 1, 2, 3, 5, 9, 20),
        band(c.mentions_back, 1, 2, 3, 4, 6, 9, 14, 22, 40),
        band(a.position - c.position, 0, 2, 3, 5, 9),
        band(np.where(alike, c.nearer(alike), -1), -1, 0, 1, 2),
        band(np.where(subject, c.nearer(subject), -1), -1, 0, 1, 2),
        c.route,
        agreement(a.number, c.number),
        agreement(a.group_gender, c.group_gender),
        agreement(a.group_category, c.group_category),
        agreement(a.referent, c.referent),
        agreement(a.verb, c.verb),
        cases(speaker=a.speaker == c.speaker),
        cases(voice=(a.voice == c.position) | (c.voice == a.position)),
        bond(a, c),
        cases(
            unrelated=~head,
            none=~a.modifiers.known & ~c.modifiers.known,
            dropped=~a.modifiers.known,
            added=~c.modifiers.known,
            kept=a.modifiers.within(c.modifiers),
            overlap=a.modifiers.overlaps(c.modifiers),
        ),
        cases(
            group=a.group == c.group,
            alias=a.names.within(c.names) | c.names.within(a.names),
            initials=a.initials.known & (a.initials == c.initials),
            author=a.referent_names.overlaps(c.names) | c.referent_names.overlaps(a.names),
            known_as=a.own_words.overlaps(c.group_words),
            in_theirs=a.own_words.overlaps(c.modifiers),
            in_ours=c.own_words.overlaps(a.modifiers),
            shared=a.modifiers.overlaps(c.modifiers),
        ),
        cases(same_word=a.word == c.word),
        cases(**{name: a.type == name for name in TYPES}),
    ]
    offsets = offsets_of([len(feature.names) for feature in features])
    assert offsets[-1] <= PAIR_LABELS
    return np.stack(
        [feature.codes + np.uint8(offset) for feature, offset in zip(features, offsets, strict=False)], 1
    )
