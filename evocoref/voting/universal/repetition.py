"""Heuristics on shared wording and meaning: heads, modifiers, names, acronyms and word vectors."""

from numpy.typing import NDArray

from evocoref.voting import Candidates, Family, Mentions, agreement, band, by, cases, differ, heuristic, same
from evocoref.voting.universal.pairs import (
    agrees,
    both_nouns,
    disjoint,
    match,
    nearness,
    nouns,
    same_head,
    similarity,
)


@heuristic(hand={"whole": 0.8, "core": 0.6, "head": 0.4, "lemma": 0.2, "part": 0.3})
def repeated_words(anaphor: Mentions, candidate: Candidates) -> Family:
    """The phrases share all their words, their core, their head or part of a name."""
    overlap = match(anaphor, candidate)
    return by(overlap, anaphor.type, candidate.type, when=overlap.known)


@heuristic
def repetition_distance(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A repeated noun refers to its latest occurrence; a repeated name can reach further back."""
    shared = match(anaphor, candidate)
    return {
        "sentences": by(anaphor.type, band(candidate.sentences_back, 0, 1, 2, 4, 8, 16), when=shared.known),
        "rank": by(shared, anaphor.broad, band(candidate.nearer(shared.known), 0, 1, 2), when=shared.known),
    }


@heuristic
def repetition_of_what(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Repeating "the mayor" is better evidence than repeating "the way"."""
    whole, head = match(anaphor, candidate) == "whole", same_head(anaphor, candidate)
    return {
        "category": by(whole, anaphor.broad, anaphor.category, when=head),
        "length": by(anaphor.type, band(anaphor.length, 1, 2, 3, 4, 6), when=whole),
        "frequency": by(whole, anaphor.broad, band(anaphor.lemma_count, 2, 3, 5, 9, 17), when=head),
        "number": by(anaphor.broad, anaphor.number, candidate.number, when=head),
        "extension": by(anaphor.broad, anaphor.extension, candidate.extension, when=head),
    }


@heuristic(hand={"clash": -0.5, "added": -0.2})
def modifiers(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """With the same head, a second mention drops modifiers and does not add or change them."""
    head = same_head(anaphor, candidate)
    votes = {}
    for name in ("modifiers", "adjectives"):
        anaphor_words, candidate_words = anaphor.each(name), candidate.each(name)
        change = cases(
            "clash",
            none=~anaphor_words.known & ~candidate_words.known,
            dropped=~anaphor_words.known,
            added=~candidate_words.known,
            kept=anaphor_words.within(candidate_words),
            extended=candidate_words.within(anaphor_words),
            overlap=anaphor_words.overlaps(candidate_words),
        )
        votes[name] = by(anaphor.type, change, when=head)
    return votes


@heuristic(hand={"differ": -0.4})
def distinguishing_details(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Phrases with one head but different numerals, names, owners or complements are different things."""
    head = same_head(anaphor, candidate)
    votes = {
        name: by(agreement(anaphor.each(name), candidate.each(name)), when=head & anaphor.each(name).known)
        for name in ("owner", "complement", "determiner", "preposition")
    }
    for name in ("numbers", "inner_names"):
        later, earlier = anaphor.each(name), candidate.each(name)
        overlap = cases("differ", unknown=~earlier.known, same=later.overlaps(earlier))
        votes[name] = by(overlap, when=head & later.known)
    return votes


@heuristic(hand={"shortened": 0.3, "other_first": -0.5})
def alias(anaphor: Mentions, candidate: Candidates) -> Family:
    """One name is a short form of the other, as "Vidal" is of "Rosa Vidal"."""
    shorter, longer = anaphor.names.within(candidate.names), candidate.names.within(anaphor.names)
    relation = cases(
        "overlap",
        equal=shorter & longer,
        shortened=shorter,
        lengthened=longer,
        other_first=anaphor.surname == candidate.surname,
        other_last=anaphor.first_name == candidate.first_name,
    )
    person = (anaphor.group_category == "person") | (candidate.group_category == "person")
    same_surname = anaphor.surname == candidate.surname
    return by(relation, person, same_surname, when=anaphor.names.overlaps(candidate.names))


@heuristic(hand=0.8)
def acronym(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """One name is the initials of the other."""
    short = (anaphor.initials == anaphor.surname) | (candidate.initials == candidate.surname)
    return same(anaphor.initials, candidate.initials) & short & (anaphor.word != candidate.word)


@heuristic
def shared_words(anaphor: Mentions, candidate: Candidates) -> Family:
    """The heads differ, but one phrase contains words of the other."""
    unmatched = both_nouns(anaphor, candidate) & ~match(anaphor, candidate).known
    overlap = cases(
        "",
        known_as=anaphor.own_words.overlaps(candidate.group_words),
        head_in_theirs=anaphor.own_words.overlaps(candidate.modifiers),
        head_in_ours=candidate.own_words.overlaps(anaphor.modifiers),
        modifiers=anaphor.modifiers.overlaps(candidate.modifiers),
    )
    return by(overlap, anaphor.broad, candidate.broad, when=unmatched & overlap.known)


@heuristic
def similar_meaning(anaphor: Mentions, candidate: Candidates) -> Family:
    """The heads differ, but their word vectors are close, as with "the plan" and "the proposal"."""
    cosine = similarity(anaphor, candidate)
    return by(anaphor.type, candidate.broad, band(cosine, 20, 35, 50, 65, 80), when=cosine >= 20)


@heuristic
def description(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A description refers to a name of the same category, as with "the city" and "Lima"."""
    unmatched = both_nouns(anaphor, candidate) & ~match(anaphor, candidate).known
    alike = same(anaphor.category, candidate.group_category) & ~differ(anaphor.number, candidate.number)
    given = unmatched & alike & anaphor.type.isin("name", "definite", "demonstrative")
    described = unmatched & anaphor.type.isin("definite", "demonstrative") & ~anaphor.extension.known
    name = given & (candidate.type == "name")
    return {
        "category": by(anaphor.type, candidate.broad, anaphor.category, when=given),
        "nearest": by(
            anaphor.type, band(candidate.nearer(name), 0, 1, 2), anaphor.extension.known, when=name
        ),
        "word": by(anaphor.lemma, when=name & (anaphor.type != "name")),
        "named": by(anaphor.category, candidate.group_category, when=described & (candidate.type == "name")),
        "place": by(anaphor.type, nearness(anaphor, candidate), candidate.function, when=given),
        "agreeing": by(anaphor.type, candidate.broad, when=unmatched & agrees(anaphor, candidate)),
    }


@heuristic(hand=0.3)
def same_group(anaphor: Mentions, candidate: Candidates) -> Family:
    """An exact name, an apposition or a shared speaker already groups the two mentions."""
    return by(anaphor.broad, candidate.broad, when=anaphor.group == candidate.group)


@heuristic(hand=0.1)
def same_pronoun(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A pronoun corefers with an earlier pronoun of the same type."""
    both = ~nouns(anaphor) & (anaphor.type == candidate.type) & agrees(anaphor, candidate)
    return {
        "distance": by(anaphor.type, band(candidate.sentences_back, 0, 1, 2, 4, 8), when=both),
        "form": by(anaphor.type, anaphor.word == candidate.word, when=both),
    }


@heuristic(hand=-0.7)
def another_one(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """A singular indefinite with different adjectives introduces a new thing: "a red car... a blue car"."""
    introduces = (anaphor.type == "indefinite") & (anaphor.number == "Sing") & ~anaphor.tie.known
    return same_head(anaphor, candidate) & introduces & disjoint(anaphor.adjectives, candidate.adjectives)


@heuristic(hand={"0": 0.3})
def paraphrase(anaphor: Mentions, candidate: Candidates) -> Family:
    """The first "the document" of a text refers to the nearest phrase of similar meaning: "the report"."""
    plain = anaphor.type.isin("definite", "demonstrative") & ~anaphor.modifiers.known
    like = same(anaphor.category, candidate.group_category) & (anaphor.number == candidate.number)
    like &= plain & (anaphor.lemma_seen == 0)
    like &= (similarity(anaphor, candidate) >= 45) & (candidate.sentences_back < 4)
    return by(anaphor.category, band(candidate.nearer(like), 0, 1), when=like)
