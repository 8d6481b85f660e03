"""Heuristics on clitic doubling, where a clitic and a full phrase are the same object: "le pasó a Rosa"."""

from evocoref.voting import Candidates, Family, Mentions, agreement, by, heuristic


@heuristic(hand={"same": 0.3})
def spelled_out(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A phrase with "a" after a clitic's verb corefers with the clitic: "le pasó a Rosa"."""
    double = candidate.doubled_by == anaphor.position
    dative, edited_prose = candidate.lemma.isin("le", "les"), anaphor.setting == "text"
    return {
        "number": by(dative, agreement(anaphor.number, candidate.number), edited_prose, when=double),
        "sort": by(dative, anaphor.sort, when=double),
        "type": by(anaphor.type, when=double),
    }


@heuristic
def awaits_double(anaphor: Mentions) -> Family:
    """A clitic that doubles a later phrase needs no antecedent."""
    return by(anaphor.word, anaphor.setting == "text", when=anaphor.doubled_by >= 0)


@heuristic
def fronted_object(anaphor: Mentions, candidate: Candidates) -> Family:
    """A clitic refers to the phrase with "a" that opens its clause: "a Rosa no le gusta"."""
    near = (anaphor.type == "clitic") & (anaphor.start - candidate.end < 5) & (anaphor.start > candidate.end)
    fronted = near & (candidate.sentences_back == 0) & candidate.before.isin("a", "al")
    return by(anaphor.lemma.isin("le", "les"), agreement(anaphor.number, candidate.number), when=fronted)
