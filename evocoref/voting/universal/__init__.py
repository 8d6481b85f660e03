"""Votes that need only Universal Dependencies: the base of every language's `full` set."""

from evocoref.voting.heuristics import heuristics_in
from evocoref.voting.universal import agreement, novelty, repetition, salience, speakers, structure

__all__ = ["UNIVERSAL"]

UNIVERSAL = heuristics_in(novelty, salience, repetition, agreement, structure, speakers)
