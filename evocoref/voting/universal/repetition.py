"""Shared wording and meaning: heads, modifiers, names, acronyms and word vectors."""

from numpy.typing import NDArray

from evocoref.voting import Candidates, Family, Mentions, agreement, band, by, cases, differ, heuristic, same
from evocoref.voting.universal.pairs import agrees, both_nouns, match, nearness, nouns, same_head, similarity


@heuristic(hand={"whole": 0.8, "core": 0.6, "head": 0.4, "lemma": 0.2, "part": 0.3})
def repeated_words(anaphor: Mentions, candidate: Candidates) -> Family:
    """The phrases share all their words, their core, their head or part of a name."""
    how = match(anaphor, candidate)
    return by(how, anaphor.type, candidate.type, when=how.known)


@heuristic
def repetition_distance(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A repeated noun means the latest thing so called; a repeated name reaches further."""
    how = match(anaphor, candidate)
    return {
        "sentences": by(anaphor.type, band(candidate.sentences_back, 0, 1, 2, 4, 8, 16), when=how.known),
        "rank": by(how, anaphor.broad, band(candidate.nearer(how.known), 0, 1, 2), when=how.known),
    }


@heuristic
def repetition_of_what(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Repeating "the mayor" is better evidence than repeating "the way"."""
    how, head = match(anaphor, candidate), same_head(anaphor, candidate)
    whole = how == "whole"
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
    found = {}
    for name in ("modifiers", "adjectives"):
        ours, theirs = anaphor.each(name), candidate.each(name)
        change = cases(
            "clash",
            none=~ours.known & ~theirs.known,
            dropped=~ours.known,
            added=~theirs.known,
            kept=ours.within(theirs),
            extended=theirs.within(ours),
            overlap=ours.overlaps(theirs),
        )
        found[name] = by(anaphor.type, change, when=head)
    return found


@heuristic(hand={"differ": -0.4})
def distinguishing_details(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """With the same head, other numbers, names, owners or complements mean another thing."""
    head = same_head(anaphor, candidate)
    found = {
        name: by(agreement(anaphor.each(name), candidate.each(name)), when=head & anaphor.each(name).known)
        for name in ("owner", "complement", "determiner", "preposition")
    }
    for name in ("numbers", "inner_names"):
        ours, theirs = anaphor.each(name), candidate.each(name)
        found[name] = by(
            cases("differ", unknown=~theirs.known, same=ours.overlaps(theirs)), when=head & ours.known
        )
    return found


@heuristic(hand={"shortened": 0.3, "other_first": -0.5})
def alias(anaphor: Mentions, candidate: Candidates) -> Family:
    """One name is a short form of the other, as "Vidal" is of "Rosa Vidal"."""
    ours, theirs = anaphor.names, candidate.names
    shorter, longer = ours.within(theirs), theirs.within(ours)
    how = cases(
        "overlap",
        equal=shorter & longer,
        shortened=shorter,
        lengthened=longer,
        other_first=anaphor.surname == candidate.surname,
        other_last=anaphor.first_name == candidate.first_name,
    )
    person = (anaphor.group_category == "person") | (candidate.group_category == "person")
    return by(how, person, anaphor.surname == candidate.surname, when=ours.overlaps(theirs))


@heuristic(hand=0.8)
def acronym(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """One name is the initials of the other."""
    short = (anaphor.initials == anaphor.surname) | (candidate.initials == candidate.surname)
    return same(anaphor.initials, candidate.initials) & short & (anaphor.word != candidate.word)


@heuristic
def shared_words(anaphor: Mentions, candidate: Candidates) -> Family:
    """The heads differ, but one phrase holds words of the other."""
    unmatched = both_nouns(anaphor, candidate) & ~match(anaphor, candidate).known
    how = cases(
        "",
        known_as=anaphor.own_words.overlaps(candidate.group_words),
        head_in_theirs=anaphor.own_words.overlaps(candidate.modifiers),
        head_in_ours=candidate.own_words.overlaps(anaphor.modifiers),
        modifiers=anaphor.modifiers.overlaps(candidate.modifiers),
    )
    return by(how, anaphor.broad, candidate.broad, when=unmatched & how.known)


@heuristic
def similar_meaning(anaphor: Mentions, candidate: Candidates) -> Family:
    """The heads differ, but their word vectors are close, as with "the plan" and "the proposal"."""
    cosine = similarity(anaphor, candidate)
    return by(anaphor.type, candidate.broad, band(cosine, 20, 35, 50, 65, 80), when=cosine >= 20)


@heuristic
def description(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A description and a name of the same category, as with "the city" and "Lima"."""
    unmatched = both_nouns(anaphor, candidate) & ~match(anaphor, candidate).known
    alike = (
        unmatched
        & same(anaphor.category, candidate.group_category)
        & ~differ(anaphor.number, candidate.number)
    )
    given = alike & anaphor.type.isin("name", "definite", "demonstrative")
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
    """Exact names, appositions and speakers already put the two in one group."""
    return by(anaphor.broad, candidate.broad, when=anaphor.group == candidate.group)


@heuristic(hand=0.1)
def same_pronoun(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A pronoun carries on from the same pronoun."""
    both = ~nouns(anaphor) & (anaphor.type == candidate.type) & agrees(anaphor, candidate)
    return {
        "distance": by(anaphor.type, band(candidate.sentences_back, 0, 1, 2, 4, 8), when=both),
        "form": by(anaphor.type, anaphor.word == candidate.word, when=both),
    }


@heuristic(hand=-0.7)
def another_one(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """A singular indefinite with other adjectives brings in a second thing: "a red car... a blue car"."""
    ours, theirs = anaphor.adjectives, candidate.adjectives
    introduces = (anaphor.type == "indefinite") & (anaphor.number == "Sing") & ~anaphor.tie.known
    return same_head(anaphor, candidate) & introduces & ours.known & theirs.known & ~ours.overlaps(theirs)


@heuristic(hand={"0": 0.3})
def paraphrase(anaphor: Mentions, candidate: Candidates) -> Family:
    """A plain "the document", never named so before, means the nearest thing like it."""
    plain = (
        anaphor.type.isin("definite", "demonstrative") & ~anaphor.modifiers.known & (anaphor.lemma_seen == 0)
    )
    like = same(anaphor.category, candidate.group_category) & (anaphor.number == candidate.number)
    like &= plain & (similarity(anaphor, candidate) >= 45) & (candidate.sentences_back < 4)
    return by(anaphor.category, band(candidate.nearer(like), 0, 1), when=like)
