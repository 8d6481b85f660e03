"""Votes for conversation, where what is talked about is often unnamed, or named only in the first post."""

from numpy.typing import NDArray

from evocoref.voting import Candidates, Family, Mentions, agreement, band, by, cases, heuristic, same, shared
from evocoref.voting.universal.pairs import agrees, nouns, pronominal


@shared
def _in_conversation(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return pronominal(anaphor, candidate) & (anaphor.setting != "text")


@heuristic
def new_in_conversation(anaphor: Mentions) -> dict[str, Family]:
    """In conversation a pronoun often means the situation, or someone whom nobody has named."""
    talk = anaphor.setting != "text"
    pronoun = talk & (anaphor.broad == "pronoun")
    return {
        "type": by(anaphor.setting, anaphor.type, anaphor.number, when=pronoun),
        "word": by(anaphor.word, anaphor.function, when=pronoun),
        "pattern": by(anaphor.type, anaphor.pattern, anaphor.number, when=pronoun),
        "place": by(
            anaphor.type, band(anaphor.place_in_post, 0, 1, 2, 4), anaphor.in_first_post, when=pronoun
        ),
        "clause": by(anaphor.type, anaphor.clause_relation, when=pronoun),
        "question": by(anaphor.type, when=pronoun & anaphor.in_question),
        "tie": by(anaphor.setting, anaphor.tie, anaphor.broad, when=talk & anaphor.tie.known),
    }


@heuristic
def thread_distance(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """In conversation, distance is counted in posts and in the phrases that could be meant."""
    talk = _in_conversation(anaphor, candidate)
    posts = band(candidate.posts_back, 0, 1, 2, 3, 5)
    phrase = agrees(anaphor, candidate) & nouns(candidate) & ~candidate.called
    return {
        "posts": by(anaphor.setting, anaphor.type, posts, nouns(candidate), when=talk),
        "author": by(posts, anaphor.speaker == candidate.speaker, nouns(candidate), when=talk),
        "rank": by(anaphor.type, band(candidate.nearer(phrase), 0, 1, 2, 3, 5), when=talk & phrase),
        "edge": by(posts, candidate.opens_post, candidate.closes_post, anaphor.opens_post, when=talk),
        "question": by(posts, candidate.function, when=talk & candidate.in_question),
        "place": by(posts, band(candidate.place_in_post, 0, 1, 2, 4), nouns(candidate), when=talk),
    }


@heuristic
def thread_candidate(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """People take up other kinds of phrase in conversation than in edited prose."""
    talk = _in_conversation(anaphor, candidate)
    phrase = talk & nouns(candidate)
    return {
        "type": by(anaphor.type, candidate.type, when=talk),
        "function": by(anaphor.type, candidate.function, candidate.route == "post", when=phrase),
        "category": by(anaphor.type, candidate.category, when=phrase),
        "number": by(anaphor.number, candidate.number, candidate.group_category, when=phrase),
        "gender": by(
            anaphor.type, agreement(anaphor.gender, candidate.group_gender), candidate.broad, when=talk
        ),
        "tie": by(candidate.tie, when=phrase & candidate.tie.known),
    }


@heuristic
def thread_topic(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """What the first post is about, and what many posts name, stays salient down every branch."""
    phrase = _in_conversation(anaphor, candidate) & nouns(candidate) & ~candidate.called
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
    """A name that is called out, or a handle that opens a reply, is "you" and seldom "he"."""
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
    """A reply that repeats a predicate speaks of the same thing."""
    echo = same(anaphor.verb, candidate.verb) & (anaphor.governor != candidate.governor)
    talk = _in_conversation(anaphor, candidate)
    function = cases(subject=anaphor.function == "subject", object=anaphor.function == "object")
    return by(function, anaphor.function == candidate.function, when=talk & echo)
