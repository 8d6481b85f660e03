"""Votes that need only Universal Dependencies: the base of every language's `full` set."""

from evocoref.voting.heuristics import heuristics_in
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

UNIVERSAL = heuristics_in(novelty, salience, repetition, agreement, structure, speakers)
CONVERSATION = heuristics_in(conversation, reference, meaning, clauses)
CHAINS = heuristics_in(chains)  # the second pass
