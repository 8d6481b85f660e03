"""Features of an anaphor and a candidate together."""

from dataclasses import replace

from numpy.typing import NDArray

from evocoref.rules.feature import Feature, amount, choice, fact, features_in
from evocoref.voting import Candidates, Labels, Mentions, agreement, cases, differ, same
from evocoref.voting.universal import meaning, pairs, repetition
from evocoref.voting.universal.pairs import nouns

# The attributes that the two may share, each with its name in a sentence.
_AGREEING = {"number": "number", "group_gender": "gender", "person": "person", "animacy": "animacy"}
_COMPARED = {
    "group_category": "semantic class",
    "entity_type": "entity tag",
    "type": "type",
    "function": "grammatical function",
    "word": "head word",
    "lemma": "head lemma",
    "surname": "last name",
    "first_name": "first name",
    "verb": "governing word",
    "tense": "tense",
    "determiner": "determiner",
    "owner": "possessor",
    "complement": "prepositional complement",
    "speaker": "speaker",
}
_WORD_SETS = {
    "modifiers": "modifiers",
    "adjectives": "adjectives",
    "names": "name parts",
    "numbers": "numerals",
    "inner_names": "modifying names",
}
_CLOSE_IN_MEANING = 50  # a cosine of word vectors, in hundredths


def _comparison(attribute: str, noun: str, same: tuple[str, str], differ: tuple[str, str]) -> Feature:
    unknown = f"one has no known {noun}", f"both have a known {noun}"
    feature = choice(f"the agreement in {noun}", same=same, differ=differ, unknown=unknown)(
        lambda anaphor, other: agreement(getattr(anaphor, attribute), getattr(other, attribute))
    )
    return replace(feature, name=f"pair.{attribute.removeprefix('group_')}")


def _agreeing(attribute: str, noun: str) -> Feature:
    same = f"they clearly agree in {noun}", f"they do not clearly agree in {noun}"
    return _comparison(attribute, noun, same, (f"they clash in {noun}", f"they do not clash in {noun}"))


def _compared(attribute: str, noun: str) -> Feature:
    nouns = noun + ("es" if noun.endswith("s") else "s")
    same = f"they have the same {noun}", f"they do not have the same {noun}"
    differ = f"their {nouns} differ", f"their {nouns} do not differ"
    return _comparison(attribute, noun, same, differ)


_REFERENT = _comparison(
    "referent",
    "speaker or addressee",
    ("they denote the same speaker or addressee", "they do not denote the same speaker or addressee"),
    ("they denote different speakers or addressees", "they do not denote different speakers or addressees"),
)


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
        dropped=f"the candidate's {words} are all dropped",
        added=(f"only the anaphor has {words}", f"the anaphor is not alone in having {words}"),
        equal=f"the candidate's {words} are exactly repeated",
        shortened=f"the candidate's {words} are shortened",
        extended=f"the candidate's {words} are extended",
        overlap=f"the candidate's {words} are partly kept",
        clash=f"the candidate's {words} are all replaced",
    )
    return replace(declare(read), name=f"pair.{attribute}")


@choice(
    "the wording that they share",
    none=("they share no head noun or name", "they share a head noun or name"),
    whole=("they are the same noun phrase, determiners aside", "they are not the same noun phrase"),
    core="their match is only of head and adjectives",
    head="their match is only of the head word",
    lemma="their match is only of the head lemma",
    part=("they share a name part but not their head", "they share their head or no name part"),
)
def match(anaphor: Mentions, candidate: Candidates) -> Labels:
    return pairs.match(anaphor, candidate)


@choice(
    "the syntax between them",
    none=("they are in unconnected clauses", "they are in the same or connected clauses"),
    tied="the candidate is syntactically equated with the anaphor",
    governs="the candidate is the anaphor's governing word",
    nested="the candidate is a phrase around the anaphor",
    fellow="the candidate is a co-argument",
    clause="the candidate is another phrase of the same clause",
    outer="the candidate is a phrase one clause up",
    inner="the candidate is a phrase one clause down",
)
def bond(anaphor: Mentions, candidate: Candidates) -> Labels:
    return pairs.bond(anaphor, candidate)


@fact("they have no agreement clash", "they have an agreement clash")
def agree(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.agrees(anaphor, candidate)


@fact(
    "a name, an apposition or a speaker shows them to be one",
    "no name, apposition or speaker shows them to be one",
)
def grouped(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.group == candidate.group


@fact("the candidate contains the anaphor", "the candidate does not contain the anaphor")
def nested(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.nested(anaphor, candidate)


@fact("the candidate is the subject of the anaphor's verb")
def own_subject(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.is_subject_of_verb(anaphor, candidate)


@fact("the candidate is a clitic that doubles the anaphor")
def spelled_out(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return candidate.doubled_by == anaphor.position


@fact("the anaphor is a clitic that doubles a later phrase")
def awaits_double(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.doubled_by >= 0


@fact("one is the initials of the other", "neither is the initials of the other")
def acronym(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return repetition.acronym.function(anaphor, candidate)


@fact("the candidate is known by the anaphor's head or name")
def known_as(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.own_words.overlaps(candidate.group_words)


@fact("one's head word modifies the other", "neither's head word modifies the other")
def head_modifies(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.own_words.overlaps(candidate.modifiers) | candidate.own_words.overlaps(anaphor.modifiers)


@fact("one is quoted as saying the other", "neither is quoted as saying the other")
def voice(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return (anaphor.voice == candidate.position) | (candidate.voice == anaphor.position)


@fact(
    "one names the speaker or addressee that the other denotes",
    "neither names the speaker or addressee that the other denotes",
)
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
    no_person='the candidate is a non-person for "he" or "she"',
    no_people="the candidate is a thing where the verb needs a person",
    no_thing="the candidate is a person where the verb needs a thing",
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


@fact("the anaphor repeats an earlier noun or name", "the anaphor repeats no earlier noun or name")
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


@fact("the anaphor is a pronoun")
def from_pronoun(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.broad.isin("pronoun", "participant")


@fact("the candidate is a noun or name", "the candidate is neither noun nor name")
def to_noun(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return nouns(candidate)


@fact("the anaphor is a definite noun or name")
def definite(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.is_given(anaphor)


@fact("they have the same head noun and adjectives", "they do not have the same head noun and adjectives")
def same_core(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.match(anaphor, candidate).isin("whole", "core")


@fact("the anaphor adds a modifier that the candidate lacks", "the anaphor has no new modifier")
def new_modifier(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.modifiers.known & ~anaphor.modifiers.within(candidate.modifiers)


@fact("the anaphor is a definite near-synonym of the candidate")
def synonym(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pairs.similarity(anaphor, candidate) >= _CLOSE_IN_MEANING


@fact("they are in the same clause")
def same_clause(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return anaphor.clause == candidate.clause


PAIR_FEATURES = (
    *(_agreeing(attribute, noun) for attribute, noun in _AGREEING.items()),
    *(_compared(attribute, noun) for attribute, noun in _COMPARED.items()),
    *(_word_sets(attribute, words) for attribute, words in _WORD_SETS.items()),
    *features_in(globals()),
)
