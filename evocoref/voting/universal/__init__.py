"""Heuristics that need only Universal Dependencies: the base of every language's `full` set."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from evocoref.voting.heuristics import Heuristic, VoteSet, heuristics_in
from evocoref.voting.phrases import with_phrases
from evocoref.voting.universal import (
    agreement,
    chains,
    clauses,
    conversation,
    meaning,
    novelty,
    reference,
    repetition,
    salience,
    speakers,
    structure,
)

_PHRASES = Path(__file__).with_name("phrases.toml")

UNIVERSAL = with_phrases(
    heuristics_in(novelty, salience, repetition, agreement, structure, speakers), _PHRASES
)
CONVERSATION = with_phrases(heuristics_in(conversation, reference, meaning, clauses), _PHRASES)
CHAINS = with_phrases(heuristics_in(chains), _PHRASES)  # the second pass


def full_set(
    language: str, since_1: Sequence[Heuristic], since_2: Sequence[Heuristic], gradient: Mapping[str, float]
) -> VoteSet:
    """The `full` set of English or Spanish, given the language's heuristics of versions 1 and 2.

    Version 1 had no conversation heuristics and no second pass. Models evolved with it still use it.
    """
    first = VoteSet(f"The universal votes and those for {language}.", heuristics_in(UNIVERSAL, since_1))
    return VoteSet(
        f"The universal votes, those for {language} and for conversation, and a second pass over chains.",
        heuristics_in(first.heuristics, CONVERSATION, since_2, CHAINS),
        gradient=gradient,
        version=2,
        earlier=(first,),
    )
