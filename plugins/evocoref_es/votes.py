"""Votes particular to Spanish: dropped subjects, clitics and "su"."""

from evocoref.voting import Candidates, Family, Mentions, agreement, band, by, heuristic


@heuristic
def dropped_subject(anaphor: Mentions, candidate: Candidates) -> Family:
    """A dropped subject carries on the last subject that agrees with its verb."""
    subject = (
        (anaphor.type == "zero") & (candidate.function == "subject") & (anaphor.number == candidate.number)
    )
    return by(anaphor.pattern, band(candidate.nearer(subject), 0, 1, 2), when=subject)


@heuristic
def new_dropped_subject(anaphor: Mentions) -> Family:
    """A verb without a subject may share one, or have none, depending on its clause."""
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
    return by(
        candidate.function,
        candidate.animacy,
        anaphor.clause == candidate.clause,
        when=anaphor.type == "possessive",
    )
