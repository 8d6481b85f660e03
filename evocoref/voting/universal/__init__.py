"""Votes that need only Universal Dependencies: the base of every language's `full` set."""

from pathlib import Path

from evocoref.voting.heuristics import heuristics_in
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

__all__ = ["CHAINS", "CONVERSATION", "UNIVERSAL"]

_PHRASES = Path(__file__).with_name("phrases.toml")

UNIVERSAL = with_phrases(
    heuristics_in(novelty, salience, repetition, agreement, structure, speakers), _PHRASES
)
CONVERSATION = with_phrases(heuristics_in(conversation, reference, meaning, clauses), _PHRASES)
CHAINS = with_phrases(heuristics_in(chains), _PHRASES)  # the second pass
