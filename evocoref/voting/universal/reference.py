"""Heuristics on whether a pronoun refers to anything, and on which phrases pronouns refer to."""

from evocoref.voting import Candidates, Family, Mentions, by, heuristic
from evocoref.voting.universal.pairs import nouns, pronominal


@heuristic(hand={"idiom": 0.8, "situations": 0.3})
def not_referring(anaphor: Mentions) -> dict[str, Family]:
    """A pronoun in an idiom, or the subject of "is sad" or "is true", has no noun phrase as antecedent."""
    return {
        "idiom": by(anaphor.type, when=anaphor.in_idiom),
        "expected": by(
            anaphor.type,
            anaphor.expected,
            anaphor.function == "subject",
            anaphor.setting == "text",
            when=(anaphor.broad == "pronoun") & anaphor.expected.known,
        ),
    }


@heuristic
def new_by_predicate(anaphor: Mentions) -> dict[str, Family]:
    """The predicate of a pronoun or a dropped subject shows whether it refers to anything."""
    pronoun = anaphor.broad == "pronoun"
    subject, conversation = pronoun & (anaphor.function == "subject"), anaphor.setting != "text"
    return {
        "word": by(subject, anaphor.predicate, when=pronoun & anaphor.predicate.known),
        "form": by(anaphor.verb_form, when=subject & anaphor.verb_form.known),
        "tense": by(anaphor.type, anaphor.number, anaphor.tense, conversation, when=subject),
        "shape": by(anaphor.type, anaphor.predicate_shape, conversation, when=subject),
        "clause": by(anaphor.type, anaphor.predicate_shape, anaphor.clause_after, when=subject),
        "opener": by(anaphor.type, anaphor.clause_opener, when=subject & anaphor.clause_opener.known),
        "conjunction": by(anaphor.type, anaphor.conjunction, when=pronoun & anaphor.conjunction.known),
    }


@heuristic
def new_by_context(anaphor: Mentions) -> dict[str, Family]:
    """The words around a pronoun or a subjectless verb reveal fillers and parsing errors."""
    pronoun, zero = anaphor.broad == "pronoun", anaphor.type == "zero"
    return {
        "before": by(anaphor.type, anaphor.word_before, when=pronoun),
        "after": by(anaphor.type, anaphor.word_after, when=pronoun),
        "verb": by(anaphor.verb_form, anaphor.word_after, when=zero),
        "subject": by(anaphor.tense, anaphor.last_subject, when=zero),
        "clitics": by(anaphor.clitics, anaphor.number, when=zero),
        "stray": by(anaphor.stray_subject, anaphor.predicate_shape, anaphor.setting == "text", when=zero),
    }


@heuristic
def worth_a_pronoun(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Some phrases are seldom a pronoun's antecedent: "this time", or a word mistaken for a name."""
    phrase = pronominal(anaphor, candidate) & nouns(candidate)
    return {
        "word": by(candidate.lemma, when=phrase & (candidate.type != "name")),
        "preposition": by(
            candidate.preposition, candidate.determiner.known, when=phrase & candidate.preposition.known
        ),
        "verb": by(candidate.function == "subject", candidate.verb, when=phrase & candidate.verb.known),
        "capitals": by(candidate.broad, candidate.capitals, candidate.entity_type, when=phrase),
        "clause": by(candidate.clause_relation, candidate.function == "subject", when=phrase),
        "relation": by(anaphor.kind, candidate.relation, when=phrase),
    }


@heuristic(hand=-0.6)
def interjection(anaphor: Mentions, candidate: Candidates) -> Family:
    """Nothing refers to "lol" or "haha", even if it was tagged as a noun."""
    return by(anaphor.broad, when=candidate.interjection)
