"""The linguistic features that the scorers on text read. Stored networks fix their order."""

import zlib

import numpy as np
from numpy.typing import NDArray

from evocoref.linguistics import TextProfile
from evocoref.linguistics.text_profile import TYPES
from evocoref.voting import Candidates, Labels, Mentions, agreement, band, cases
from evocoref.voting.ballots import offsets_of
from evocoref.voting.universal.pairs import bond, match, names_participant, same_head

TRAIT_BUCKETS = 2048  # a mention's attributes are hashed into this many embeddings
PAIR_LABELS = 160  # room for the labels of all of `pair_features`


def view_words(profile: TextProfile) -> tuple[int, int, int, int]:
    """The indices of a mention's head and of the word that governs it, and the range of its phrase."""
    head = profile.position
    governor = head if profile.governor < 0 else profile.governor
    if profile.kind == "zero":  # its finite verb stands for it
        return profile.start, head, profile.start, profile.start + 1
    return head, governor, profile.start, min(profile.end, head + 6) + 1


def bucket(trait: object) -> int:
    """Hash a value to the index of its embedding."""
    return zlib.crc32(ascii(trait).encode()) % TRAIT_BUCKETS


def traits(p: TextProfile) -> list[int]:
    """The embedding indices of a mention's categorical attributes."""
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
        (p.broad, p.setting),
        (p.type, p.setting),
        (p.tag, p.called, p.interjection),
        (p.setting, p.in_first_post, p.on_topic),
        (p.setting, min(p.posts_naming, 8).bit_length()),
        (p.setting, min(p.place_in_post, 8).bit_length()),
        (p.personhood, p.capitals),
        p.entity_type,
        p.relation,
        (p.expected, p.said_to_be),
        (p.in_idiom, p.clause_after),
        (p.stray_subject, p.doubled_by >= 0),
        p.word if p.broad in ("pronoun", "participant") and p.kind != "zero" else "",
    )
    return list(map(bucket, enumerate(attributes)))


def pair_features(a: Mentions, c: Candidates) -> NDArray:
    """uint8 (pairs, features): each feature's label. Labels are numbered across all the features."""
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
            author=names_participant(a, c),
            known_as=a.own_words.overlaps(c.group_words),
            in_theirs=a.own_words.overlaps(c.modifiers),
            in_ours=c.own_words.overlaps(a.modifiers),
            shared=a.modifiers.overlaps(c.modifiers),
        ),
        cases(same_word=a.word == c.word),
        cases(**{name: a.type == name for name in TYPES}),
        band(c.posts_back, 0, 1, 2, 3),
        cases(
            doubles=c.doubled_by == a.position,
            subject=(a.subject_at == c.position) & (a.position != c.position),
            governs=a.governor == c.position,
            governed=c.governor == a.position,
            same_clause=a.clause == c.clause,
            outer_clause=a.outer_clause == c.clause,
            inner_clause=c.outer_clause == a.clause,
        ),
        cases(holds=(c.start <= a.start) & (a.end <= c.end)),
        agreement(a.function, c.function),
        agreement(a.owner, c.owner),
        agreement(a.complement, c.complement),
        agreement(a.entity_type, c.entity_type),
        agreement(a.surname, c.surname),
        cases(none=~a.numbers.known | ~c.numbers.known, same=a.numbers.overlaps(c.numbers)),
        cases(none=~a.inner_names.known | ~c.inner_names.known, same=a.inner_names.overlaps(c.inner_names)),
        cases(same_text=a.text == c.text, same_core=a.core == c.core),
        cases(apart=a.apart_from.overlaps(c.names) | c.apart_from.overlaps(a.names)),
        cases(shared=a.sentence_words.overlaps(c.sentence_words)),
    ]
    offsets = offsets_of([len(feature.names) for feature in features])
    assert offsets[-1] < PAIR_LABELS
    return np.stack(
        [feature.codes + np.uint8(offset) for feature, offset in zip(features, offsets, strict=False)], 1
    )
