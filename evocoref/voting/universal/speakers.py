"""Heuristics on speakers, addressees and quotations."""

from evocoref.voting import Candidates, Family, Mentions, agreement, band, by, heuristic
from evocoref.voting.universal.pairs import names_participant, nearness, nouns


@heuristic(hand={"same": 1.0, "differ": -1.0})
def participant(anaphor: Mentions, candidate: Candidates) -> Family:
    """ "I", "you" and handles stand for the same participant, or for different ones."""
    both = anaphor.referent.known & candidate.referent.known
    referents = agreement(anaphor.referent, candidate.referent)
    return by(anaphor.type, candidate.type, referents, anaphor.quoted | candidate.quoted, when=both)


@heuristic(hand=0.8)
def participant_name(anaphor: Mentions, candidate: Candidates) -> Family:
    """One mention is the name of the author that the other, an "I", "you" or handle, stands for."""
    return by(anaphor.type, candidate.type, when=names_participant(anaphor, candidate))


@heuristic
def same_speaker(anaphor: Mentions, candidate: Candidates) -> Family:
    """The two mentions have different speakers."""
    other = anaphor.speaker != candidate.speaker
    return by(anaphor.type, anaphor.type == candidate.type, anaphor.quoted | candidate.quoted, when=other)


@heuristic(hand={"first": 0.8})
def quoted_voice(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Inside a quotation, "I" is whoever is quoted and "he" is someone else."""
    reporter = anaphor.quoted & ~candidate.quoted & candidate.reports & (anaphor.broad == "participant")
    return {
        "after": by(anaphor.type, when=anaphor.voice == candidate.position),
        "before": by(candidate.type, when=candidate.voice == anaphor.position),
        "nearby": by(anaphor.type, band(candidate.sentences_back, 0, 1, 2), when=reporter),
    }


@heuristic
def reporter(anaphor: Mentions, candidate: Candidates) -> Family:
    """Subjects of verbs of saying tend to corefer: "Vidal said... she added"."""
    both = anaphor.reports & candidate.reports
    return by(anaphor.type, nouns(candidate), band(candidate.nearer(both), 0, 1), when=both)


@heuristic
def new_participant(anaphor: Mentions) -> Family:
    """In a dialogue "you" is a particular person; elsewhere it is often generic."""
    return by(anaphor.type, anaphor.dialogue, anaphor.quoted, when=~nouns(anaphor))


@heuristic
def vocative(anaphor: Mentions, candidate: Candidates) -> Family:
    """A vocative corefers with "you"."""
    called = (anaphor.function == "vocative") & (candidate.type == "second")
    called |= (anaphor.type == "second") & (candidate.function == "vocative")
    return by(anaphor.type == "second", nearness(anaphor, candidate), when=called)
