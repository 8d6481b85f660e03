"""Finds mentions and sets their attributes, from Universal Dependencies and a language's word lists."""

from evocoref.linguistics.grammar import Grammar
from evocoref.linguistics.lexicon import Lexicon, Pronoun
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree

__all__ = ["Grammar", "Lexicon", "Pronoun", "TextProfile", "Tree"]
