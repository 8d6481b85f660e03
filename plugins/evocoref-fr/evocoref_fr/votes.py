"""French heuristics. To add one, write a function like these: docs/attributes.md lists what it can read.

`anaphor` and `candidate` hold all the pairs at once, so combine conditions with `&`, `|` and `~`.
`by(labels..., when=condition)` votes where the condition holds, with a weight for each combination of labels.
"""

from evocoref.voting import Candidates, Family, Mentions, by, heuristic


@heuristic
def adverbial_clitic(anaphor: Mentions, candidate: Candidates) -> Family:
    """The clitics "y" and "en" stand for places and things, seldom for people."""
    return by(anaphor.word, candidate.animacy, when=anaphor.word.isin("y", "en"))


@heuristic
def on_again(anaphor: Mentions, candidate: Candidates) -> Family:
    """Two uses of "on" corefer mostly within one sentence."""
    return by(candidate.sentences_back == 0, when=(anaphor.word == "on") & (candidate.word == "on"))
