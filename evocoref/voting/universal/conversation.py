"""Heuristics for conversation, where the topic is often unnamed, or named only in the first post."""

from numpy.typing import NDArray

from evocoref.voting import Candidates, Family, Mentions, agreement, band, by, cases, heuristic, shared
from evocoref.voting.universal.pairs import agrees, nouns, pronominal, same_verb


@shared
def _pronoun_in_conversation(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pronominal(anaphor, candidate) & (anaphor.setting != "text")


@heuristic
def new_in_conversation(anaphor: Mentions) -> dict[str, Family]:
    """In conversation a pronoun often means the situation, or someone whom nobody has named."""
    conversation = anaphor.setting != "text"
    pronoun = conversation & (anaphor.broad == "pronoun")
    return {
        "type": by(anaphor.setting, anaphor.type, anaphor.number, when=pronoun),
        "word": by(anaphor.word, anaphor.function, when=pronoun),
        "pattern": by(anaphor.type, anaphor.pattern, anaphor.number, when=pronoun),
        "place": by(
            anaphor.type, band(anaphor.place_in_post, 0, 1, 2, 4), anaphor.in_first_post, when=pronoun
        ),
        "clause": by(anaphor.type, anaphor.clause_relation, when=pronoun),
        "question": by(anaphor.type, when=pronoun & anaphor.in_question),
        "tie": by(anaphor.setting, anaphor.tie, anaphor.broad, when=conversation & anaphor.tie.known),
    }


@heuristic
def thread_distance(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """In conversation, distance is counted in posts, and in nearer phrases that agree with the pronoun."""
    pronoun = _pronoun_in_conversation(anaphor, candidate)
    posts = band(candidate.posts_back, 0, 1, 2, 3, 5)
    phrase = agrees(anaphor, candidate) & nouns(candidate) & ~candidate.called
    return {
        "posts": by(anaphor.setting, anaphor.type, posts, nouns(candidate), when=pronoun),
        "author": by(posts, anaphor.speaker == candidate.speaker, nouns(candidate), when=pronoun),
        "rank": by(anaphor.type, band(candidate.nearer(phrase), 0, 1, 2, 3, 5), when=pronoun & phrase),
        "edge": by(posts, candidate.opens_post, candidate.closes_post, anaphor.opens_post, when=pronoun),
        "question": by(posts, candidate.function, when=pronoun & candidate.in_question),
        "place": by(posts, band(candidate.place_in_post, 0, 1, 2, 4), nouns(candidate), when=pronoun),
    }


@heuristic
def thread_candidate(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Pronouns refer to different kinds of phrase in conversation than in edited prose."""
    pronoun = _pronoun_in_conversation(anaphor, candidate)
    phrase = pronoun & nouns(candidate)
    return {
        "type": by(anaphor.type, candidate.type, when=pronoun),
        "function": by(anaphor.type, candidate.function, candidate.route == "post", when=phrase),
        "category": by(anaphor.type, candidate.category, when=phrase),
        "number": by(anaphor.number, candidate.number, candidate.group_category, when=phrase),
        "gender": by(
            anaphor.type, agreement(anaphor.gender, candidate.group_gender), candidate.broad, when=pronoun
        ),
        "tie": by(candidate.tie, when=phrase & candidate.tie.known),
    }


@heuristic
def thread_topic(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A topic of the first post, or one that many posts name, stays salient throughout the thread."""
    phrase = _pronoun_in_conversation(anaphor, candidate) & nouns(candidate) & ~candidate.called
    opening = phrase & candidate.in_first_post & ~anaphor.in_first_post
    return {
        "first_post": by(anaphor.type, candidate.function, when=opening),
        "depth": by(band(candidate.posts_back, 1, 2, 3, 5), candidate.broad, when=opening),
        "repeated": by(
            anaphor.type, candidate.broad, when=phrase & candidate.on_topic & ~candidate.in_first_post
        ),
        "posts": by(anaphor.type, candidate.broad, band(candidate.posts_naming, 1, 2, 3, 5, 9), when=phrase),
    }


@heuristic(hand={"called": -0.4, "you": 0.5})
def addressee(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A vocative, or a handle that opens a reply, corefers with "you" and seldom with "he"."""
    pronoun = pronominal(anaphor, candidate)
    you = (anaphor.called & (candidate.type == "second")) | ((anaphor.type == "second") & candidate.called)
    named = ~anaphor.tag.known & ~candidate.tag.known
    return {
        "called": by(anaphor.type, candidate.tag, when=pronoun & candidate.called),
        "tag": by(anaphor.type, candidate.tag, candidate.function, when=pronoun & candidate.tag.known),
        "you": by(anaphor.called, when=you & named & (candidate.sentences_back == 0)),
    }


@heuristic
def taken_up(anaphor: Mentions, candidate: Candidates) -> Family:
    """A reply that repeats a verb tends to be about the same thing."""
    repeats_verb = _pronoun_in_conversation(anaphor, candidate) & same_verb(anaphor, candidate)
    function = cases(subject=anaphor.function == "subject", object=anaphor.function == "object")
    return by(function, anaphor.function == candidate.function, when=repeats_verb)
