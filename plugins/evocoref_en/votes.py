"""English heuristics. To add one, write a function like these: docs/attributes.md lists what it can read.

`anaphor` and `candidate` hold all the pairs at once, so combine conditions with `&`, `|` and `~`.
`by(labels..., when=condition)` votes where the condition holds, with a weight for each combination of labels.
"""

from evocoref.voting import Candidates, Family, Mentions, by, heuristic


@heuristic
def pronoun_pair(anaphor: Mentions, candidate: Candidates) -> Family:
    """Which pronoun follows which: "its" after "it", "it" after "that"."""
    neuter = anaphor.type.isin("it", "this", "there") & candidate.type.isin("it", "this", "there")
    return by(anaphor.word, candidate.word, when=neuter)


@heuristic
def singular_they(anaphor: Mentions, candidate: Candidates) -> Family:
    """ "They" may be one person of unknown sex, or an organisation."""
    singular = (anaphor.type == "they") & (candidate.number != "Plur")
    return by(candidate.type, candidate.category == "person", when=singular)
