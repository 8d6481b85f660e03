"""Heuristics on syntactic structure: apposition, predication, nesting and binding."""

from evocoref.voting import Candidates, Family, Mentions, band, by, cases, heuristic
from evocoref.voting.universal.pairs import agrees, match, nested, nouns, tied


@heuristic(hand={"apposition": 1.0, "parenthesis": 0.8, "relative": 1.0, "predicate": 0.8, "doubling": 0.6})
def equated(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """An apposition, a copula, a relative clause or a doubled clitic equates the two."""
    back, forward = anaphor.tied_to == candidate.position, candidate.tied_to == anaphor.position
    return {
        "anaphor": by(anaphor.tie, anaphor.type, when=back),
        "candidate": by(candidate.type, anaphor.tie, when=back),
        "agreeing": by(anaphor.tie, agrees(anaphor, candidate), candidate.broad, when=back),
        "forward": by(candidate.tie, anaphor.broad, candidate.broad, when=forward),
    }


@heuristic(hand=-0.8)
def nesting(anaphor: Mentions, candidate: Candidates) -> Family:
    """A phrase seldom corefers with a phrase inside it."""
    inside = nested(anaphor, candidate) & ~tied(anaphor, candidate)
    return by(anaphor.type, candidate.type == "list", match(anaphor, candidate).known, when=inside)


@heuristic(hand={"fellow": -0.5, "reflexive": 1.0})
def binding(anaphor: Mentions, candidate: Candidates) -> Family:
    """A reflexive refers to its clause's subject. A plain pronoun seldom does, and a possessive often."""
    subject = candidate.function == "subject"
    relation = cases(
        "",
        governor=anaphor.governor == candidate.position,
        fellow=anaphor.governor == candidate.governor,  # co-arguments; models store this label
        own_subject=subject & (anaphor.clause == candidate.clause),
        outer_subject=subject & (anaphor.outer_clause == candidate.clause),
        own_clause=anaphor.clause == candidate.clause,
        outer_clause=anaphor.outer_clause == candidate.clause,
        inner_subject=subject & (anaphor.clause == candidate.outer_clause),
        sister_subject=subject & (anaphor.outer_clause == candidate.outer_clause),
    )
    anaphor_class = cases(
        "plain",
        reflexive=anaphor.reflexive,
        possessive=anaphor.kind == "possessive",
        phrase=nouns(anaphor),
        participant=anaphor.broad == "participant",
        relative=anaphor.type == "relative",
        zero=anaphor.kind == "zero",
    )
    local = relation.known & (candidate.sentences_back == 0) & ~tied(anaphor, candidate)
    return by(anaphor_class, relation, when=local)


@heuristic
def clause_subject(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """The subject of a dependent or conjoined clause tends to be that of the main clause."""
    subjects = (anaphor.function == "subject") & (candidate.function == "subject") & ~nouns(anaphor)
    outer = subjects & (anaphor.outer_clause == candidate.clause)
    previous = subjects & (candidate.sentences_back == 1)
    return {
        "outer": by(anaphor.type, anaphor.clause_relation, candidate.reports, when=outer),
        "previous": by(anaphor.clause_relation == "root", candidate.clause_relation, when=previous),
    }


@heuristic
def cataphora(anaphor: Mentions, candidate: Candidates) -> Family:
    """A pronoun may come before the subject that it stands for: "In her view, the mayor..."."""
    cataphoric = (anaphor.function == "subject") & nouns(anaphor) & (candidate.broad == "pronoun")
    cataphoric &= (candidate.clause == anaphor.clause) | (candidate.outer_clause == anaphor.clause)
    return by(candidate.kind, candidate.clause == anaphor.clause, agrees(anaphor, candidate), when=cataphoric)


@heuristic
def relative_attachment(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A relative pronoun prefers a near noun that agrees, since parsers often misattach its clause."""
    relative = (anaphor.type == "relative") & nouns(candidate) & (candidate.sentences_back == 0)
    fits = relative & agrees(anaphor, candidate)
    words = band(anaphor.position - candidate.position, 1, 2, 3, 4, 6, 9, 14)
    return {
        "words": by(words, anaphor.before == ",", when=relative),
        "rank": by(band(candidate.nearer(fits), 0, 1, 2, 3), nested(anaphor, candidate), when=fits),
    }


@heuristic(hand={"subject": -0.3})
def taken_by_subject(anaphor: Mentions, candidate: Candidates) -> Family:
    """In "they kept them", "they" refers to the last subject, so "them" must refer to something else."""
    second_pronoun = anaphor.pronoun_subject & (anaphor.function == "object") & (anaphor.broad == "pronoun")
    elsewhere = agrees(anaphor, candidate) & (anaphor.governor != candidate.governor) & ~anaphor.reflexive
    return by(candidate.function, when=second_pronoun & elsewhere)
