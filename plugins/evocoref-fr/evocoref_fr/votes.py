"""Votes particular to French."""

from evocoref.voting import Candidates, Family, Mentions, by, heuristic


@heuristic
def adverbial_clitic(anaphor: Mentions, candidate: Candidates) -> Family:
    """The clitics "y" and "en" stand for places and things, seldom for people."""
    return by(anaphor.word, candidate.animacy, when=anaphor.word.isin("y", "en"))


@heuristic
def on_again(anaphor: Mentions, candidate: Candidates) -> Family:
    """One "on" carries on another only within a sentence or so."""
    return by(candidate.sentences_back == 0, when=(anaphor.word == "on") & (candidate.word == "on"))
