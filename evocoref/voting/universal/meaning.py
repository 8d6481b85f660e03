"""Heuristics on meaning: what sort of thing a pronoun or a description can refer to."""

from numpy.typing import NDArray

from evocoref.voting import (
    Candidates,
    Family,
    Labels,
    Mentions,
    agreement,
    band,
    by,
    cases,
    differ,
    heuristic,
    same,
    shared,
)
from evocoref.voting.universal.pairs import (
    both_nouns,
    cosine_with_head,
    disjoint,
    nouns,
    pronominal,
    same_head,
)


def fit_of_sort(anaphor: Mentions, phrase: Mentions) -> Labels:
    """Whether a phrase is the sort of thing that the anaphor, or its predicate, requires.

    "no_person", "no_people" and "no_thing" name a failed requirement; "people" and "things", one that is met.
    """
    people, things = phrase.sort.isin("person", "people"), phrase.sort.isin("thing", "abstraction")
    he, wants_people = anaphor.type == "he", anaphor.expected == "people"
    return cases(
        "",
        no_person=he & (things | (phrase.sort == "people")),
        no_people=wants_people & things & (phrase.category != "place"),
        no_thing=anaphor.expected.isin("things", "situations") & (phrase.sort == "person"),
        people=(he | wants_people) & people,
        things=anaphor.expected.known & things,
    )


@heuristic(hand={"no_person": -0.6, "no_people": -0.6, "no_thing": -0.3})
def sort_of_thing(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """The candidate is the sort of thing required: "he" needs a person, and so does "is jealous"."""
    phrase, fit = pronominal(anaphor, candidate) & nouns(candidate), fit_of_sort(anaphor, candidate)
    unfit = fit.isin("no_person", "no_people")
    predicate_noun = agreement(anaphor.said_to_be, candidate.category)
    return {
        "fit": by(anaphor.type, fit, candidate.listed, when=phrase & fit.known),
        "expected": by(anaphor.expected, candidate.category, when=phrase & anaphor.expected.known & ~unfit),
        "said": by(predicate_noun, candidate.broad, when=phrase & anaphor.said_to_be.known),
        "kept": by(
            anaphor.expected, candidate.expected, when=anaphor.expected.known & candidate.expected.known
        ),
    }


@heuristic(hand=-1.0)
def nobody_named(anaphor: Mentions, candidate: Candidates) -> Family:
    """If no candidate could be a person, "he" or "they" is someone unnamed, and not the nearest thing."""
    unfit = nouns(candidate) & fit_of_sort(anaphor, candidate).isin("no_person", "no_people")
    somebody = ~unfit & ~candidate.called & ~differ(anaphor.number, candidate.number)
    somebody &= ~candidate.type.isin("first", "second", "we", "it", "this", "there", "modifier", "event")
    return by(anaphor.type, when=pronominal(anaphor, candidate) & unfit & ~candidate.anywhere(somebody))


@heuristic
def person_or_thing(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """ "He" prefers a candidate that is surely a person, and "it" one that is not."""
    pronoun = pronominal(anaphor, candidate) & nouns(candidate)
    zero = pronoun & (anaphor.type == "zero")
    return {
        "sign": by(anaphor.type, candidate.personhood, candidate.broad, when=pronoun),
        "sort": by(anaphor.type, candidate.sort, candidate.listed, candidate.broad, when=pronoun),
        "shape": by(anaphor.predicate_shape, candidate.sort, when=zero),
        "tense": by(anaphor.tense, candidate.animacy, when=zero),
    }


@heuristic(hand=-0.6)
def one_for_many(anaphor: Mentions, candidate: Candidates) -> Family:
    """A plural pronoun does not refer to one named person."""
    one = (candidate.type == "name") & (candidate.number == "Sing") & ~candidate.determiner.known
    one &= (candidate.category == "person") | (candidate.function == "subject") & ~candidate.listed
    plural = pronominal(anaphor, candidate) & (anaphor.number == "Plur")
    return by(candidate.personhood, candidate.sort, when=plural & one)


@heuristic(hand={"unsure": -0.5})
def surer_sex(anaphor: Mentions, candidate: Candidates) -> Family:
    """ "She" prefers a woman's name to one that could be anyone's."""
    person = (anaphor.type == "he") & nouns(candidate) & (candidate.sentences_back < 2)
    sure = same(anaphor.gender, candidate.gender) & candidate.listed
    rival = candidate.anywhere(person & sure & (candidate.type == "name"))
    unsure = (candidate.type == "name") & ~(candidate.gender.known & candidate.listed)
    return by(cases("other", sure=sure, unsure=unsure), when=person & rival)


@heuristic(hand={"0": 0.9})
def epithet(anaphor: Mentions, candidate: Candidates) -> Family:
    """ "The idiot" or "this guy" refers to the person who was mentioned last."""
    given = (anaphor.personhood == "epithet") & anaphor.type.isin("definite", "demonstrative")
    person = (candidate.category == "person") & (candidate.person == "3") & ~candidate.called
    person &= ~differ(anaphor.number, candidate.number) & ~differ(anaphor.gender, candidate.group_gender)
    person &= given & (anaphor.function != "predicate") & (anaphor.governor != candidate.governor)
    person &= candidate.function != "possessor"
    return by(band(candidate.nearer(person), 0, 1), when=person & (candidate.sentences_back < 3))


@heuristic(hand={"0": 0.8})
def the_company(anaphor: Mentions, candidate: Candidates) -> Family:
    """The first "the company" of a text refers to the organisation that was named last."""
    plain = (anaphor.type == "definite") & ~anaphor.modifiers.known & (anaphor.number == "Sing")
    plain &= (anaphor.sort == "people") & (anaphor.lemma_seen == 0) & (anaphor.governor != candidate.governor)
    named = plain & (candidate.type == "name") & (candidate.category == "organization")
    named &= (candidate.sentences_back < 3) & (candidate.relation != "compound")
    return by(anaphor.category, candidate.listed, band(candidate.nearer(named), 0, 1), when=named)


@heuristic(hand={"yes": -1.0, "no": -0.4})
def other_name_inside(anaphor: Mentions, candidate: Candidates) -> Family:
    """The same noun with another name inside is another thing: "the Lima office", "the Quito office"."""
    anaphor_names, candidate_names = anaphor.inner_names, candidate.inner_names
    other = same_head(anaphor, candidate) & disjoint(anaphor_names, candidate_names)
    before_head = anaphor_names.within(anaphor.adjectives) & candidate_names.within(candidate.adjectives)
    return by(anaphor.broad, before_head, when=other)


@heuristic(hand=0.4)
def short_name(anaphor: Mentions, candidate: Candidates) -> Family:
    """A first name or a surname alone refers back to the person's full name."""
    alone = both_nouns(anaphor, candidate) & (anaphor.first_name == anaphor.surname) & anaphor.names.known
    full = (candidate.first_name != candidate.surname) & (candidate.group_category == "person")
    part = cases("", first=anaphor.surname == candidate.first_name, last=anaphor.surname == candidate.surname)
    return by(part, when=alone & full & part.known & (anaphor.start > candidate.end))


@shared
def fit_with_predicate(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The cosine of the vectors of a pronoun's predicate and of a phrase's head, in hundredths."""
    compared = pronominal(anaphor, candidate) & nouns(candidate) & (candidate.sentences_back < 6)
    return cosine_with_head(anaphor.predicate, candidate, when=compared)


@heuristic
def suits_predicate(anaphor: Mentions, candidate: Candidates) -> Family:
    """A pronoun's predicate is close in meaning to its antecedent: "the soup... it boiled"."""
    cosine = fit_with_predicate(anaphor, candidate)
    apart = (cosine != 0) & (anaphor.governor != candidate.position)
    return by(anaphor.kind, candidate.broad, band(cosine, 0, 10, 20, 30, 40, 55, 95), when=apart)


@heuristic
def same_topic(anaphor: Mentions, candidate: Candidates) -> Family:
    """A pronoun prefers an antecedent whose sentence shares words with the pronoun's sentence."""
    apart = pronominal(anaphor, candidate) & (candidate.sentences_back > 0)
    shares = anaphor.sentence_words.overlaps(candidate.sentence_words)
    itself = candidate.own_words.overlaps(anaphor.sentence_words)
    return by(
        anaphor.kind, nouns(candidate), itself, band(candidate.sentences_back, 1, 2, 4), when=apart & shares
    )
