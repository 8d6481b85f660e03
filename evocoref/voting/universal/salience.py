"""Heuristics on how near and how prominent the candidate is."""

from evocoref.voting import Candidates, Family, Mentions, band, by, heuristic
from evocoref.voting.universal.pairs import agrees, match, nearness, nouns, pronominal, same_verb


@heuristic
def type_pair(anaphor: Mentions, candidate: Candidates) -> Family:
    """Which type of mention refers back to which."""
    return by(anaphor.type, candidate.type)


@heuristic(hand={"0": 0.2, "1": 0.15, "2": 0.1, "3+": 0.05})
def sentence_distance(anaphor: Mentions, candidate: Candidates) -> Family:
    """How many sentences back the candidate is, along the thread."""
    return by(anaphor.type, band(candidate.sentences_back, 0, 1, 2, 3, 5, 9, 20))


@heuristic
def mention_distance(anaphor: Mentions, candidate: Candidates) -> Family:
    """How many mentions back the candidate is."""
    return by(anaphor.type, band(candidate.mentions_back, 1, 2, 3, 4, 6, 9, 14, 22, 40))


@heuristic(hand={"0": 0.1})
def nearest_agreeing(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A pronoun prefers the nearest candidate that agrees with it, especially the nearest such subject."""
    fits = agrees(anaphor, candidate) & (pronominal(anaphor, candidate) | (anaphor.type == "relative"))
    subject = fits & (candidate.function == "subject")
    pronoun = fits & (candidate.broad == "pronoun")
    return {
        "any": by(anaphor.type, band(candidate.nearer(fits), 0, 1, 2, 3, 5, 8), when=fits),
        "subject": by(anaphor.type, band(candidate.nearer(subject), 0, 1, 2, 3), when=subject),
        "pronoun": by(anaphor.type, band(candidate.nearer(pronoun), 0, 1, 2), when=pronoun),
    }


@heuristic(hand={"subject": 0.15, "object": 0.05})
def prominence(anaphor: Mentions, candidate: Candidates) -> Family:
    """A pronoun prefers a subject to an object, and both to a modifier."""
    return by(anaphor.type, candidate.function, nearness(anaphor, candidate), when=~nouns(anaphor))


@heuristic
def parallelism(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """The two have the same grammatical function, or depend on the same verb."""
    return {
        "function": by(anaphor.broad, anaphor.function, candidate.function),
        "verb": by(anaphor.type, anaphor.function == candidate.function, when=same_verb(anaphor, candidate)),
    }


@heuristic
def embedding(anaphor: Mentions, candidate: Candidates) -> Family:
    """A candidate that is deeply embedded in its sentence is less salient."""
    return by(anaphor.broad, band(candidate.depth, 0, 1, 2, 3, 5), nearness(anaphor, candidate))


@heuristic
def topic(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Something that has been mentioned often is likely to be mentioned again."""
    unmatched = nouns(candidate) & ~match(anaphor, candidate).known
    return {
        "so_far": by(anaphor.type, band(candidate.group_seen, 1, 2, 3, 6), when=unmatched),
        "in_all": by(
            anaphor.type, candidate.broad, band(candidate.group_size, 1, 2, 3, 5, 9), when=unmatched
        ),
    }


@heuristic
def candidate_shape(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A phrase's length, determiner and construction show how likely it is to be referred to again."""
    phrase = nouns(candidate)
    return {
        "length": by(anaphor.broad, band(candidate.length, 1, 2, 3, 5, 9), candidate.extension, when=phrase),
        "determiner": by(candidate.determiner, when=candidate.determiner.known),
        "conjunct": by(anaphor.broad, candidate.conjunct, when=candidate.conjunct.known),
        "pattern": by(candidate.type, candidate.pattern, when=candidate.pattern.known),
    }


@heuristic
def candidate_neighbours(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """The words just before and after the candidate show whether it refers to anything."""
    phrase = nouns(anaphor)
    return {"before": by(phrase, candidate.before), "after": by(phrase, candidate.after)}


@heuristic
def thread_position(anaphor: Mentions, candidate: Candidates) -> Family:
    """The candidate is in the post replied to, further up, in a quoted post or on another branch."""
    place = candidate.route, band(candidate.posts_back, 1, 2, 3)
    return by(anaphor.broad, *place, candidate.opens_post, when=candidate.route != "post")
