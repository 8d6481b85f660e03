"""Spanish heuristics. To add one, write a function like these: docs/attributes.md lists what it can read.

`anaphor` and `candidate` hold all the pairs at once, so combine conditions with `&`, `|` and `~`.
`by(labels..., when=condition)` votes where the condition holds, with a weight for each combination of labels.
"""

from evocoref.voting import Candidates, Family, Mentions, agreement, band, by, heuristic
from evocoref.voting.universal.pairs import bond


@heuristic
def dropped_subject(anaphor: Mentions, candidate: Candidates) -> Family:
    """A dropped subject refers to the last subject that agrees with its verb."""
    subject = (anaphor.type == "zero") & (candidate.function == "subject")
    subject &= anaphor.number == candidate.number
    return by(anaphor.pattern, band(candidate.nearer(subject), 0, 1, 2), when=subject)


@heuristic
def new_dropped_subject(anaphor: Mentions) -> Family:
    """Whether a verb without a subject refers to anything depends on its clause and construction."""
    return by(anaphor.clause_relation, anaphor.pattern, anaphor.number, when=anaphor.type == "zero")


@heuristic
def clitic_case(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """ "Le" is usually a person, and "lo" or "la" the last object of its gender."""
    clitic = anaphor.type == "clitic"
    dative = anaphor.word.isin("le", "les", "se")
    return {
        "animacy": by(anaphor.word, candidate.animacy, when=clitic),
        "function": by(dative, candidate.function, agreement(anaphor.gender, candidate.gender), when=clitic),
    }


@heuristic
def su_owner(anaphor: Mentions, candidate: Candidates) -> Family:
    """ "Su" agrees with the thing owned, so its owner is found by position and category alone."""
    same_clause = anaphor.clause == candidate.clause
    return by(candidate.function, candidate.animacy, same_clause, when=anaphor.type == "possessive")


@heuristic
def bond_in_context(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A syntactic relation counts for more after a comma, at close range, or in an opening sentence."""
    relation = bond(anaphor, candidate)
    distance = band(anaphor.position - candidate.position, 0, 2, 3, 5, 9)
    return {
        "before": by(anaphor.broad, relation, anaphor.before, when=relation.known),
        "function": by(anaphor.broad, relation, anaphor.function, when=relation.known),
        "words": by(anaphor.broad, relation, distance, when=relation.known),
        "opening": by(anaphor.broad, relation, candidate.opens_post),
    }


@heuristic
def function_in_context(anaphor: Mentions, candidate: Candidates) -> Family:
    """The word before a candidate corrects its function: a "subject" after "de" is a parser's error."""
    return by(anaphor.broad, candidate.function, candidate.before)
