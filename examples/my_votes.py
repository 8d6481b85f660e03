from numpy.typing import NDArray

from evocoref.linguistics import TextProfile
from evocoref.voting import Candidates, Family, Mentions, by, heuristic, same


@heuristic(sign="heuristic", hand=0.1)
def same_verb(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The two mentions go with the same verb."""
    return same(anaphor.verb, candidate.verb)


@heuristic
def thread_opener(anaphor: Mentions, candidate: Candidates) -> Family:
    """A pronoun in a reply means the subject that opens an earlier post."""
    opener = candidate.opens_post & (candidate.function == "subject") & (candidate.route == "ancestor")
    return by(anaphor.type, when=opener & (anaphor.broad == "pronoun"))


@heuristic(pairwise=True)
def rhyme(anaphor: TextProfile, candidate: TextProfile) -> bool:
    """The heads end alike. Plain Python, called on one pair at a time."""
    return len(anaphor.word) > 3 and anaphor.word[-3:] == candidate.word[-3:]
