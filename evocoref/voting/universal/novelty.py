"""Heuristics that vote for "no antecedent": the mention introduces something new, or refers to nothing."""

from evocoref.voting import Family, Mentions, band, by, heuristic
from evocoref.voting.universal.pairs import nouns

_NEW = dict.fromkeys(("indefinite", "bare", "modifier", "number", "other", "list"), 0.8)


@heuristic(
    hand=_NEW | dict.fromkeys(("name", "definite", "demonstrative", "possessed", "this", "there"), 0.5)
)
def new_by_type(anaphor: Mentions) -> Family:
    """Indefinites tend to be new, and pronouns given."""
    return by(anaphor.type)


@heuristic
def new_by_syntax(anaphor: Mentions) -> dict[str, Family]:
    """Subjects tend to be given; objects and modifiers are more often new."""
    return {
        "function": by(anaphor.type, anaphor.function),
        "relation": by(anaphor.broad, anaphor.relation),
        "preposition": by(anaphor.preposition, when=anaphor.preposition.known),
    }


@heuristic
def new_by_shape(anaphor: Mentions) -> dict[str, Family]:
    """A long phrase that describes its referent is likely to introduce it."""
    return {
        "extension": by(anaphor.type, anaphor.extension, anaphor.adjectives.known, when=nouns(anaphor)),
        "length": by(anaphor.broad, band(anaphor.length, 1, 2, 3, 4, 6, 9, 14), when=nouns(anaphor)),
        "contrasting": by(anaphor.type, when=anaphor.contrasting),
        "tie": by(anaphor.tie, anaphor.broad, when=anaphor.tie.known),
        "determiner": by(anaphor.determiner, when=anaphor.determiner.known),
    }


@heuristic
def new_by_meaning(anaphor: Mentions) -> dict[str, Family]:
    """People and places are mentioned again; amounts and abstractions seldom are."""
    return {
        "category": by(anaphor.type, anaphor.category, when=nouns(anaphor)),
        "number": by(anaphor.type, anaphor.number),
    }


@heuristic
def new_by_word(anaphor: Mentions) -> Family:
    """Some nouns and pronouns seldom refer back, as in "for example" or "one"."""
    return by(anaphor.lemma, when=anaphor.lemma.known & (anaphor.type != "name"))


@heuristic
def new_by_neighbours(anaphor: Mentions) -> dict[str, Family]:
    """The words just before and after a mention reveal idioms and fillers."""
    return {"before": by(anaphor.broad, anaphor.before), "after": by(anaphor.broad, anaphor.after)}


@heuristic
def new_by_verb(anaphor: Mentions) -> Family:
    """With some verbs a pronoun or a dropped subject stands for nothing in the text."""
    return by(
        anaphor.type, anaphor.verb, when=anaphor.broad.isin("pronoun", "participant") & anaphor.verb.known
    )


@heuristic(hand=dict.fromkeys(("expletive", "filler"), 1.0))
def empty_construction(anaphor: Mentions) -> Family:
    """The mention is in a construction where it refers to nothing, as in "it seems that" or "se vende"."""
    return by(anaphor.type, anaphor.pattern, when=anaphor.pattern.known)


@heuristic
def head_seen(anaphor: Mentions) -> dict[str, Family]:
    """How often the mention's head occurs before it, and in the whole document."""
    return {
        "before": by(anaphor.type, band(anaphor.lemma_seen, 0, 1, 2, 4, 8), when=nouns(anaphor)),
        "in_all": by(anaphor.broad, band(anaphor.lemma_count, 1, 2, 3, 5, 9, 17), when=nouns(anaphor)),
    }


@heuristic
def new_at_the_start(anaphor: Mentions) -> Family:
    """Early in a document little has been mentioned yet."""
    return by(anaphor.broad, band(anaphor.position, 0, 15, 40, 100, 250))
