"""Heuristics on the roles that mentions have in neighbouring clauses."""

from numpy.typing import NDArray

from evocoref.voting import Candidates, Family, Mentions, agreement, band, by, cases, heuristic
from evocoref.voting.universal.pairs import agrees, is_subject_of_verb, nouns, pronominal


def _subject_pronoun(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pronominal(anaphor, candidate) & (anaphor.function == "subject")


@heuristic(hand={"object": -0.8})
def own_subject(anaphor: Mentions, candidate: Candidates) -> Family:
    """A non-reflexive pronoun does not refer to the subject of its verb, even an understood subject."""
    subject = is_subject_of_verb(anaphor, candidate)
    return by(anaphor.function, when=subject & pronominal(anaphor, candidate) & ~anaphor.reflexive)


@heuristic(hand={"owner": -0.6, "owned": 0.3})
def owned_thing(anaphor: Mentions, candidate: Candidates) -> Family:
    """In "chefs sharpen their knives before using them", "them" is what is owned, and not the owners."""
    near = pronominal(anaphor, candidate) & (anaphor.function == "object") & ~anaphor.reflexive
    near &= (candidate.sentences_back == 0) & agrees(anaphor, candidate)
    owned = near & (candidate.type == "possessed") & (candidate.subject_at == anaphor.subject_at)
    owner = near & (candidate.kind == "possessive") & candidate.anywhere(owned)
    return by(cases("owner", owned=owned), when=(owned | owner) & (anaphor.subject_at >= 0))


@heuristic(hand={"new": 0.3, "older": -0.4})
def new_subject(anaphor: Mentions, candidate: Candidates) -> Family:
    """A subject pronoun prefers the previous sentence's subject, unless that sentence had the pronoun too."""
    fits = _subject_pronoun(anaphor, candidate) & agrees(anaphor, candidate)
    recent = candidate.sentences_back < 2
    new = fits & (candidate.sentences_back == 1) & (candidate.function == "subject") & nouns(candidate)
    new &= (candidate.clause_relation == "root") & (candidate.sort == "person")
    new &= ~candidate.anywhere(fits & recent & (candidate.broad == "pronoun"))
    older = fits & ~recent & candidate.anywhere(new)
    return by(anaphor.type, cases("older", new=new), when=new | older)


@heuristic(hand=-0.6)
def reported_on(anaphor: Mentions, candidate: Candidates) -> Family:
    """In "a study shows that it works", "it" is not the study."""
    inside = _subject_pronoun(anaphor, candidate) & (anaphor.clause_relation == "ccomp")
    source = inside & (candidate.function == "subject") & (anaphor.outer_clause == candidate.clause)
    return by(anaphor.type, when=source & candidate.category.isin("work", "event", "abstract", "quantity"))


@heuristic(hand=-0.8)
def named_beside(anaphor: Mentions, candidate: Candidates) -> Family:
    """In "she left, and she never called Robin", neither "she" is Robin."""
    return by(anaphor.type, when=anaphor.apart_from.overlaps(candidate.names))


@heuristic
def continuity(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A subject pronoun continues an earlier subject if the tense is the same and no other intervenes."""
    subjects = _subject_pronoun(anaphor, candidate) & (candidate.function == "subject")
    newer = band(candidate.nearer(candidate.function == "subject"), 0, 1, 2, 3)
    near = subjects & (candidate.sentences_back < 3)
    return {
        "tense": by(anaphor.type, agreement(anaphor.tense, candidate.tense), candidate.broad, when=near),
        "shape": by(anaphor.predicate_shape, candidate.predicate_shape, when=near),
        "newer": by(anaphor.type, newer, anaphor.clause_relation, when=near),
        "conjunction": by(
            anaphor.conjunction,
            candidate.function == "subject",
            when=pronominal(anaphor, candidate) & (anaphor.outer_clause == candidate.clause),
        ),
    }


@heuristic
def words_between(anaphor: Mentions, candidate: Candidates) -> Family:
    """A phrase just before a pronoun may be its topic or its subject, even if the parse says otherwise."""
    gap = anaphor.start - candidate.end
    close = pronominal(anaphor, candidate) & (candidate.sentences_back == 0) & (gap > 0) & (gap < 7)
    return by(anaphor.type, band(gap, 1, 2, 3, 5), candidate.prepositional, nouns(candidate), when=close)
