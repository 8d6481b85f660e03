"""A language's word lists, read from one TOML file, and what word vectors add to them."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.linguistics.tree import fold


class Pronoun(NamedTuple):
    type: str  # see TextProfile.type
    person: str = "3"
    number: str = ""
    gender: str = ""


class Lexicon:
    """Word lists, in lower case and split on spaces. Every table of the file is optional.

    `[pronouns]` maps "type person number gender" to forms, with "-" for unknown. `[nouns]` maps a category to
    lemmas, `[sexes]` and `[first_names]` map Masc and Fem to words, and `[words]` holds any other lists.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path

    @cached_property
    def _tables(self) -> dict[str, Any]:
        return tomllib.loads(self.path.read_text("utf-8")) if self.path else {}

    def _inverted(self, table: str) -> dict[str, str]:
        return {word: key for key, words in self._tables.get(table, {}).items() for word in words.split()}

    @cached_property
    def pronouns(self) -> dict[str, Pronoun]:
        return {
            form: Pronoun(*(value.strip("-") for value in key.split()))
            for form, key in self._inverted("pronouns").items()
        }

    @cached_property
    def categories(self) -> dict[str, str]:
        return dict.fromkeys(self.sexes, "person") | self._inverted("nouns")

    @cached_property
    def sexes(self) -> dict[str, str]:
        return self._inverted("sexes")

    @cached_property
    def first_names(self) -> dict[str, str]:
        return {fold(name): sex for name, sex in self._inverted("first_names").items()}

    @cached_property
    def _lists(self) -> dict[str, frozenset[str]]:
        return {name: frozenset(words.split()) for name, words in self._tables.get("words", {}).items()}

    def words(self, name: str) -> frozenset[str]:
        return self._lists.get(name, frozenset())


class Analogy:
    """Extends a word list to unlisted words: each takes the label of the listed words nearest to it."""

    NEIGHBOURS = 5
    MEMORY = 200_000

    def __init__(
        self,
        listed: dict[str, str],
        vectors: Callable[[Sequence[str]], NDArray] | None,
        least_similarity: float,
        spell: Callable[[str], str] = str,
    ) -> None:
        self._listed, self._vectors, self._least, self._spell = listed, vectors, least_similarity, spell
        self._guessed: dict[str, str] = {}
        self._labels = sorted(set(listed.values()))
        if vectors and listed:
            self._anchors = vectors([spell(word) for word in listed]).T
            self._votes = np.array([[own == label for label in self._labels] for own in listed.values()])

    def learn(self, words: Iterable[str]) -> None:
        """Label many words in one product, ready to be looked up."""
        if len(self._guessed) > self.MEMORY:
            self._guessed.clear()
        new = [word for word in set(words) if word not in self._guessed and word not in self._listed]
        if not (new and self._vectors and len(self._listed) > self.NEIGHBOURS):
            return
        # Rounded, so that a word's label does not depend on the batch that it came in.
        similarity = (self._vectors([self._spell(word) for word in new]) @ self._anchors).round(3)
        nearest = np.argpartition(-similarity, self.NEIGHBOURS, axis=1)[:, : self.NEIGHBOURS]
        closeness = np.take_along_axis(similarity, nearest, axis=1)
        best = (self._votes[nearest] * closeness[..., None] ** 3).sum(axis=1).argmax(axis=1)
        for word, label, close in zip(new, best.tolist(), closeness.max(axis=1).tolist(), strict=True):
            self._guessed[word] = self._labels[label] if close >= self._least else ""

    def __getitem__(self, word: str) -> str:
        return self._listed.get(word) or self._guessed.get(word, "")
