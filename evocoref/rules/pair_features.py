"""Features of an anaphor and a candidate together."""

from dataclasses import replace

from numpy.typing import NDArray

from evocoref.rules.feature import Feature, amount, choice, fact, features_in
from evocoref.voting import Candidates, Labels, Mentions, agreement, cases, differ, same
from evocoref.voting.universal import meaning, pairs, repetition
from evocoref.voting.universal.pairs import nouns

# An attribute that the two may share, its name in the singular, and in the plural.
_COMPARED = {
    "number": ("number", "numbers"),
    "group_gender": ("gender", "genders"),
    "person": ("person", "persons"),
    "animacy": ("animacy", "animacies"),
    "group_category": ("category", "categories"),
    "entity_type": ("entity tag", "entity tags"),
    "type": ("type", "types"),
    "function": ("function", "functions"),
    "word": ("head word", "head words"),
    "lemma": ("head lemma", "head lemmas"),
    "surname": ("last name", "last names"),
    "first_name": ("first name", "first names"),
    "verb": ("governing word", "governing words"),
    "tense": ("tense", "tenses"),
    "determiner": ("determiner", "determiners"),
    "owner": ("possessor", "possessors"),
    "complement": ("complement", "complements"),
    "speaker": ("speaker", "speakers"),
    "referent": ("participant", "participants"),
}
_WORD_SETS = {
    "modifiers": "modifiers",
    "adjectives": "adjectives",
    "names": "name parts",
    "numbers": "numerals",
    "inner_names": "inner names",
}


def _compared(attribute: str, singular: str, plural: str) -> Feature:
    declare = choice(
        f"the agreement in {singular}",
        same=(f"both have the same {singular}", f"they do not share one {singular}"),
        differ=(f"their {plural} clash", f"their {plural} do not clash"),
        unknown=(f"one has no known {singular}", f"both have a known {singular}"),
    )
    feature = declare(
        lambda anaphor, other: agreement(getattr(anaphor, attribute), getattr(other, attribute))
    )
    return replace(feature, name=f"pair.{attribute.removeprefix('group_')}")


def _word_sets(attribute: str, words: str) -> Feature:
    def read(anaphor: Mentions, candidate: Candidates) -> Labels:
        ours, theirs = anaphor.each(attribute), candidate.each(attribute)
        fewer, more = ours.within(theirs), theirs.within(ours)
        return cases(
            "clash",
            neither=~ours.known & ~theirs.known,
            dropped=~ours.known,
            added=~theirs.known,
            equal=fewer & more,
            shortened=fewer,
            extended=more,
            overlap=ours.overlaps(theirs),
        )

    declare = choice(
        f"the change in {words}",
        neither=(f"neither has {words}", f"one has {words}"),
        dropped=f"the candidate's {words} are dropped",
        added=(f"only the anaphor has {words}", f"the anaphor is not alone in having {words}"),
        equal=f"the candidate's {words} are repeated",
        shortened=f"the candidate's {words} are shortened",
        extended=f"the candidate's {words} are extended",
        overlap=f"the candidate's {words} are partly kept",
        clash=f"the candidate's {words} are replaced",
    )
    return replace(declare(read), name=f"pair.{attribute}")


@choice(
    "the wording that they share",
    none=("they share no head or name", "they share a head or part of a name"),
    whole="the match is of all their words",
    core="the match is of their cores",
    head="the match is of their head words",
    lemma="the match is of their lemmas",
    part="the match is of part of a name",
)
def match(anaphor: Mentions, candidate: Candidates) -> Labels:
    return pairs.match(anaphor, candidate)


@choice(
    "the syntax between them",
    none=("they are in unrelated clauses", "they are in one clause or in adjoining ones"),
    tied="the candidate is equated with the anaphor by a construction",
    governs="the candidate is the anaphor's governor",
    nested="the candidate is a phrase around the anaphor",
    fellow="the candidate is a co-argument",
    clause="the candidate is elsewhere in the anaphor's clause",
    outer="the candidate is one clause up",
    inner="the candidate is one clause down",
)
def bond(anaphor: Mentions, candidate: Candidates) -> Labels:
    return pairs.bond(anaphor, candidate)


@fact("they agree in person, number, gender and animacy", "they clash in person, number, gender or animacy")
def agree(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.agrees(anaphor, candidate)


@fact("they are grouped by an exact name, an apposition or a speaker")
def grouped(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.group == candidate.group


@fact("the anaphor is inside the candidate")
def nested(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.nested(anaphor, candidate)


@fact("the candidate is the subject of the anaphor's verb")
def own_subject(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.is_subject_of_verb(anaphor, candidate)


@fact("the candidate is a clitic that the anaphor spells out", "the anaphor does not spell out the candidate")
def spelled_out(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.doubled_by == anaphor.position


@fact("a later phrase spells out the anaphor", "no later phrase spells out the anaphor")
def awaits_double(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.doubled_by >= 0


@fact("one is the initials of the other", "neither is the initials of the other")
def acronym(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return repetition.acronym.function(anaphor, candidate)


@fact("the candidate is known by the anaphor's head or name")
def known_as(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.own_words.overlaps(candidate.group_words)


@fact("the head of one is among the modifiers of the other")
def head_modifies(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.own_words.overlaps(candidate.modifiers) | candidate.own_words.overlaps(anaphor.modifiers)


@fact("one is quoted as saying the other", "neither is quoted as saying the other")
def voice(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return (anaphor.voice == candidate.position) | (candidate.voice == anaphor.position)


@fact("one is the name of the participant that the other stands for", "neither names the other's participant")
def participant_name(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.names_participant(anaphor, candidate)


@fact("the candidate is named beside the anaphor, as someone else")
def named_beside(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.apart_from.overlaps(candidate.names)


@fact("their sentences share a noun or a verb", "their sentences share no noun or verb")
def topic(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.sentence_words.overlaps(candidate.sentence_words)


@choice(
    "the fit of the candidate's sort",
    none=("nothing shows whether the candidate's sort fits", "something shows whether its sort fits"),
    no_person='the candidate is a thing or a group where "he" or "she" needs a person',
    no_people="the candidate is a thing where people are expected",
    no_thing="the candidate is a person where a thing is expected",
    people="the candidate is human as expected",
    things="the candidate is a thing as expected",
)
def sort(anaphor: Mentions, candidate: Candidates) -> Labels:
    return meaning.fit_of_sort(anaphor, candidate)


@amount("the likeness in meaning of their different heads, in percent,")
def similarity(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.similarity(anaphor, candidate)


@amount("the likeness in meaning of the candidate to the pronoun's predicate, in percent,")
def suits_predicate(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return meaning.fit_with_predicate(anaphor, candidate)


@amount("the number of words between them")
def words_between(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.start - candidate.end - 1


@amount("the number of nearer candidates that agree")
def nearer_agreeing(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.nearer(pairs.agrees(anaphor, candidate))


@amount("the number of nearer subjects that agree")
def nearer_subjects(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.nearer(pairs.agrees(anaphor, candidate) & (candidate.function == "subject"))


@amount("the number of nearer pronouns that agree")
def nearer_pronouns(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.nearer(pairs.agrees(anaphor, candidate) & ~nouns(candidate))


@amount("the number of nearer phrases that share the anaphor's head or name")
def nearer_matches(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.nearer(pairs.match(anaphor, candidate).known)


@amount("the number of nearer names of the anaphor's category")
def nearer_names(anaphor: Mentions, candidate: Candidates) -> NDArray:
    alike = same(anaphor.category, candidate.group_category) & ~differ(anaphor.number, candidate.number)
    return candidate.nearer(alike & (candidate.type == "name"))


@fact("some candidate shares the anaphor's head or name", "no candidate shares the anaphor's head or name")
def any_match(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.anywhere(pairs.match(anaphor, candidate).known)


@fact("some candidate is in the anaphor's group", "no candidate is in the anaphor's group")
def any_grouped(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.anywhere(anaphor.group == candidate.group)


@fact(
    "some candidate in this sentence or the last agrees", "no candidate in this sentence or the last agrees"
)
def any_agreeing(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.anywhere(pairs.agrees(anaphor, candidate) & (candidate.sentences_back < 2))


PAIR_FEATURES = (
    *(_compared(attribute, *names) for attribute, names in _COMPARED.items()),
    *(_word_sets(*own) for own in _WORD_SETS.items()),
    *features_in(globals()),
)
