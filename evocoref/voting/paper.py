"""The eleven votes of Atkinson and Escudero (2021), in their order and with their hand weights."""

import sys

import numpy as np
from numpy.typing import NDArray

from evocoref.voting import Candidates, Mentions, Sign, VoteSet, differ, heuristic, heuristics_in, same
from evocoref.voting.universal.pairs import is_given, nested, nouns, tied

__all__ = ["PAPER"]


@heuristic(sign=Sign.HEURISTIC, hand=0.2)
def definite_precedence(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The candidate has a definite or demonstrative determiner."""
    return candidate.type.isin("definite", "demonstrative")


@heuristic(sign=Sign.HEURISTIC, hand=0.1)
def not_prepositional(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The candidate is outside any prepositional phrase."""
    return ~candidate.prepositional


@heuristic(sign=Sign.HEURISTIC, hand=0.1)
def pleonasm(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """They repeat each other: the same head or speaker, an apposition, a relative or a doubled clitic."""
    same_head = same(anaphor.lemma, candidate.lemma) & ~differ(anaphor.number, candidate.number)
    adds_nothing = ~anaphor.modifiers.known | anaphor.modifiers.within(candidate.modifiers)
    same_name = same(anaphor.core, candidate.core) & (anaphor.type == "name")
    repeated = (same_head & adds_nothing & is_given(anaphor)) | same_name
    same_pronoun = (anaphor.type == candidate.type) & anaphor.type.isin("he", "they", "we")
    equated = tied(anaphor, candidate) & anaphor.tie.isin("apposition", "relative", "doubling")
    same_participant = same(anaphor.referent, candidate.referent)
    return (repeated & ~nested(anaphor, candidate)) | same_pronoun | equated | same_participant


@heuristic(sign=Sign.HEURISTIC, hand=0.2)
def syntactic_parallelism(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The mentions have the same dependency relation."""
    return same(anaphor.relation, candidate.relation)


@heuristic(sign=Sign.HEURISTIC, hand=0.1)
def semantic_parallelism(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The mentions have the same role (agent, patient or recipient) once the passive is undone."""
    return same(anaphor.role, candidate.role)


@heuristic(sign=Sign.HEURISTIC, hand=0.2)
def recency(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The nearer the candidate is along the thread, the stronger the vote."""
    return np.round(1 / (1 + candidate.sentences_back / 4 + candidate.mentions_back / 40), 1)


@heuristic(sign=Sign.CONSTRAINT, hand=-0.2)
def gender_agreement(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """Both genders are known and differ."""
    return differ(anaphor.gender, candidate.gender)


@heuristic(sign=Sign.CONSTRAINT, hand=-0.2)
def number_agreement(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """Both numbers are known and differ."""
    return differ(anaphor.number, candidate.number)


@heuristic(sign=Sign.CONSTRAINT, hand=-0.1)
def person_agreement(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The persons differ, after allowing for who wrote each post."""
    known = anaphor.referent.known & candidate.referent.known
    return np.where(known, anaphor.referent != candidate.referent, anaphor.person != candidate.person)


@heuristic(sign=Sign.CONSTRAINT, hand=-0.1)
def reflexive(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """Binding is violated: a reflexive's candidate is not a co-argument, or a plain pronoun's is."""
    co_argument = (anaphor.governor == candidate.governor) & candidate.function.isin("subject", "object")
    plain = (anaphor.broad == "pronoun") & (anaphor.function != "possessor") & ~tied(anaphor, candidate)
    return np.where(anaphor.reflexive, ~co_argument, plain & (co_argument | nested(anaphor, candidate)))


@heuristic(sign=Sign.CONSTRAINT, hand=-0.1)
def semantic_agreement(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """Animacy clashes, or a full noun is unrelated to its candidate."""
    clash = differ(anaphor.animacy, candidate.animacy)
    full = nouns(anaphor) | anaphor.type.isin("this", "there", "relative")
    return clash | full & ~pleonasm.function(anaphor, candidate)


PAPER = VoteSet(
    "The eleven votes of Atkinson and Escudero (2021).",
    heuristics_in(sys.modules[__name__]),
    threshold=0.5,
    semantic=False,
    guarded=False,
    start="random",
)
