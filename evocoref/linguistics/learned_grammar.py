"""Mention rules for a language without a plugin: Universal Dependencies, and what its corpus showed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from evocoref.document import Document, Word
from evocoref.linguistics.grammar import Grammar
from evocoref.linguistics.lexicon import Pronoun
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree

JOINER = "+"  # some treebanks join the morphemes of a lemma with it, and their tags too


def pronoun_key(word: Word) -> str:
    return f"{word.form.lower()} {word.upos}"


def stem_tag(word: Word) -> str:
    """The treebank's own tag for the first morpheme of a word that has several, with the word's tag."""
    return f"{word.xpos.partition(JOINER)[0]} {word.upos}" if JOINER in word.xpos else ""


def bare(word: Word, learned: Mapping[str, Any]) -> Word:
    """A noun or pronoun without the endings that its lemma lists, which may also have changed its tag."""
    upos = learned.get("stems", {}).get(stem_tag(word), word.upos)
    if upos not in ("NOUN", "PROPN", "PRON", "NUM") or not stem_tag(word):
        return word
    parts, endings = word.lemma.split(JOINER), learned.get("endings", ())
    while len(parts) > 1 and parts[-1] in endings:
        parts.pop()
    stem = "".join(parts) or word.form
    return replace(word, form=stem, lemma=stem, upos=upos)


class LearnedGrammar(Grammar):
    """`learned` is what `learn_grammar` gave, and a model stores."""

    def __init__(self, learned: Mapping[str, Any]) -> None:
        super().__init__()
        self.learned = learned
        self.drops_subjects = bool(learned.get("drops_subjects"))
        self._pronouns = {
            key: Pronoun(*(value.strip("-") for value in own.split()))
            for key, own in learned.get("pronouns", {}).items()
        }

    def profiles(
        self,
        document: Document,
        vectors: Callable[[Sequence[str]], NDArray] | None = None,
        events: bool = False,
        wide: bool = False,
    ) -> list[TextProfile]:
        sentences = [replace(own, words=list(map(self._read, own.words))) for own in document.sentences]
        return super().profiles(replace(document, sentences=sentences), vectors, events, wide)

    def _read(self, word: Word) -> Word:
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
