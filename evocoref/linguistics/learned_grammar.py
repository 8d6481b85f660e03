"""A grammar for a language without a plugin: Universal Dependencies, and facts learned from a corpus."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evocoref.document import Document, Word
from evocoref.linguistics.grammar import Grammar
from evocoref.linguistics.lexicon import Pronoun
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree
from evocoref.voting.graph import Vectors

JOINER = "+"  # some treebanks join the morphemes of a lemma with it, and their tags too


def pronoun_key(word: Word) -> str:
    return f"{word.form.lower()} {word.upos}"


def stem_tag(word: Word) -> str:
    """For a word of several morphemes, the treebank's tag of the first and the word's UPOS. Otherwise ""."""
    return f"{word.xpos.partition(JOINER)[0]} {word.upos}" if JOINER in word.xpos else ""


def bare(word: Word, learned: Mapping[str, Any]) -> Word:
    """Strip learned endings, such as case particles, from a noun or pronoun, and give it its stem's tag."""
    upos = learned.get("stems", {}).get(stem_tag(word), word.upos)
    if upos not in ("NOUN", "PROPN", "PRON", "NUM") or not stem_tag(word):
        return word
    parts, endings = word.lemma.split(JOINER), learned.get("endings", ())
    while len(parts) > 1 and parts[-1] in endings:
        parts.pop()
    stem = "".join(parts) or word.form
    return replace(word, form=stem, lemma=stem, upos=upos)


class LearnedGrammar(Grammar):
    """A grammar made from the result of `learn_grammar`, which a model stores."""

    def __init__(self, learned: Mapping[str, Any]) -> None:
        super().__init__()
        self.learned = learned
        self.drops_subjects = bool(learned.get("drops_subjects"))
        self._pronouns = {key: Pronoun.parse(text) for key, text in learned.get("pronouns", {}).items()}

    def profiles(
        self,
        document: Document,
        vectors: Vectors | None = None,
        events: bool = False,
        for_naming: bool = False,
    ) -> list[TextProfile]:
        sentences = [replace(old, words=list(map(self._normalised, old.words))) for old in document.sentences]
        return super().profiles(replace(document, sentences=sentences), vectors, events, for_naming)

    def _normalised(self, word: Word) -> Word:
        """A word without its endings. A personal pronoun used as a determiner is marked possessive."""
        word = bare(word, self.learned)
        listed = self._pronouns.get(pronoun_key(word))
        if listed and word.deprel == "det" and listed.type not in ("none", "relative", "this"):
            return replace(word, feats=word.feats | {"Poss": "Yes"})
        return word

    def pronoun(self, tree: Tree, i: int) -> Pronoun | None:
        word = tree.words[i]
        if (listed := self._pronouns.get(pronoun_key(word))) is None:
            return super().pronoun(tree, i)
        if listed.type == "none" or (listed.type == "this" and word.deprel == "det"):
            return None
        return listed
