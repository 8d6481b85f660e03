"""Heuristics on agreement in number, gender, person, animacy and semantic category."""

from evocoref.voting import Candidates, Family, Mentions, agreement, by, heuristic
from evocoref.voting.universal.pairs import both_nouns, match, nouns


@heuristic(hand={"differ": -0.5})
def number(anaphor: Mentions, candidate: Candidates) -> Family:
    """The numbers agree, differ or are unknown."""
    return by(anaphor.type, candidate.broad, agreement(anaphor.number, candidate.number))


@heuristic(hand={"differ": -0.5})
def gender(anaphor: Mentions, candidate: Candidates) -> Family:
    """The genders agree or differ. A surname has the gender of its full name or title."""
    genders = agreement(anaphor.group_gender, candidate.group_gender)
    return by(anaphor.type, candidate.broad, genders, when=anaphor.group_gender.known)


@heuristic(hand={"differ": -0.5})
def person(anaphor: Mentions, candidate: Candidates) -> Family:
    """The persons differ, as when a third-person pronoun would refer to "I" or "you"."""
    persons = agreement(anaphor.person, candidate.person)
    return by(
        anaphor.broad,
        persons,
        anaphor.quoted | candidate.quoted,
        when=(persons == "differ") & ~(anaphor.referent.known & candidate.referent.known),
    )


@heuristic
def pronoun_category(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Which pronouns stand for people, organisations, places or things."""
    pronoun = ~nouns(anaphor) & nouns(candidate)
    may_be_animate = pronoun & anaphor.type.isin("zero", "they", "possessive") & candidate.animacy.known
    return {
        "category": by(anaphor.type, candidate.group_category, candidate.broad, when=pronoun),
        "plural": by(
            candidate.group_category, when=pronoun & (anaphor.number == "Plur") & (candidate.number == "Sing")
        ),
        "verb": by(anaphor.verb, candidate.animacy, when=may_be_animate),
        "reporting": by(
            anaphor.reports, candidate.group_category, when=pronoun & (anaphor.function == "subject")
        ),
    }


@heuristic(hand={"differ": -0.2})
def category(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Two phrases name the same kind of thing."""
    both, matched = both_nouns(anaphor, candidate), match(anaphor, candidate).known
    categories = agreement(anaphor.group_category, candidate.group_category)
    names = anaphor.entity_type.known & candidate.entity_type.known
    return {
        "meaning": by(anaphor.broad, candidate.broad, matched, categories, when=both),
        "entity": by(matched, agreement(anaphor.entity_type, candidate.entity_type), when=both & names),
    }
