"""Votes from the words and punctuation around two mentions, which help even where the parse is wrong."""

from evocoref.voting import Candidates, Family, Mentions, band, by, heuristic
from evocoref.voting.universal.pairs import bond


@heuristic
def bond_in_context(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A syntactic relation counts for more after a comma, at close range, or in an opening sentence."""
    how = bond(anaphor, candidate)
    words = band(anaphor.position - candidate.position, 0, 2, 3, 5, 9)
    return {
        "before": by(anaphor.broad, how, anaphor.before, when=how.known),
        "function": by(anaphor.broad, how, anaphor.function, when=how.known),
        "words": by(anaphor.broad, how, words, when=how.known),
        "opening": by(anaphor.broad, how, candidate.opens_post),
    }


@heuristic
def function_in_context(anaphor: Mentions, candidate: Candidates) -> Family:
    """The word before a candidate corrects its function: a "subject" after "de" is a parser's error."""
    return by(anaphor.broad, candidate.function, candidate.before)
