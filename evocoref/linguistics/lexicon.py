"""Reads a language's word lists from a TOML file, and extends them with word vectors."""

import tomllib
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evocoref.errors import InputError
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import fold
from evocoref.voting.attributes import declared_on
from evocoref.voting.graph import Vectors
from evocoref.voting.mistakes import choices, warn_once

_TABLES = ("pronouns", "nouns", "sexes", "first_names", "short_names", "subjects", "objects", "words")
# The attribute whose values are the keys of a table.
_KEYED_BY = {"sexes": "gender", "first_names": "gender", "subjects": "expected", "objects": "expected"}
# The lists that the core asks every language for. A language may leave any of them out.
_CORE_LISTS = """clitics company_suffixes contrasting either_sex epithets idioms impersonal_verbs insults
interjections object_markers place_prepositions role_prepositions saying_verbs
swear_words titles vague_nouns""".split()


class Pronoun(NamedTuple):
    type: str  # see TextProfile.type
    person: str = "3"
    number: str = ""
    gender: str = ""

    @classmethod
    def parse(cls, text: str) -> "Pronoun":
        """Read "type person number gender", with "-" for unknown: "they 3 Plur -"."""
        return cls(*(value.strip("-") for value in text.split()))


class Lexicon:
    """A language's word lists. Words are in lower case and separated by spaces. Every table is optional.

    [pronouns]                "type person number gender" = forms, with "-" for unknown
    [nouns]                   category = lemmas
    [sexes], [first_names]    Masc or Fem = words
    [subjects], [objects]     people, things or situations = the predicates that take them
    [short_names]             short first name = the names that it stands for
    [words]                   any other lists, by name
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path = path

    @cached_property
    def _tables(self) -> dict[str, Any]:
        if not self.path:
            return {}
        try:
            tables = tomllib.loads(self.path.read_text("utf-8"))
        except tomllib.TOMLDecodeError as error:
            raise InputError(self.path, None, str(error)) from error
        for table in tables:
            if table not in _TABLES:
                self._warn("table", table, _TABLES)
        for key in tables.get("pronouns", {}):
            for attribute, value in zip(Pronoun._fields, key.split(), strict=False):
                self._check_value("pronouns", attribute, value.strip("-"))
        for table, attribute in _KEYED_BY.items():
            for key in tables.get(table, {}):
                self._check_value(table, attribute, key)
        return tables

    def _check_value(self, table: str, attribute: str, value: str) -> None:
        declared = declared_on(TextProfile)[attribute]
        if attribute == "type":
            declared = declared.extended({"none": "{} is not a mention"})
        if not declared.accepts(value):
            self._warn(f"value of `{attribute}` in [{table}]", value, declared.values)

    def _warn(self, what: str, given: str, valid: Iterable[str]) -> None:
        warn_once(
            f"{self.path or 'the empty lexicon'}: {given!r} is not a known {what}. {choices(given, valid)}"
        )

    def _inverted(self, table: str) -> dict[str, str]:
        return {word: key for key, words in self._tables.get(table, {}).items() for word in words.split()}

    @cached_property
    def pronouns(self) -> dict[str, Pronoun]:
        return {form: Pronoun.parse(key) for form, key in self._inverted("pronouns").items()}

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
    def short_names(self) -> dict[str, str]:
        return {fold(short): fold(full) for short, full in self._tables.get("short_names", {}).items()}

    @cached_property
    def subjects(self) -> dict[str, str]:
        return {fold(predicate): sort for predicate, sort in self._inverted("subjects").items()}

    @cached_property
    def objects(self) -> dict[str, str]:
        return {fold(predicate): sort for predicate, sort in self._inverted("objects").items()}

    @cached_property
    def _lists(self) -> dict[str, frozenset[str]]:
        listed = {name: frozenset(words.split()) for name, words in self._tables.get("words", {}).items()}
        return dict.fromkeys(_CORE_LISTS, frozenset[str]()) | listed

    def words(self, name: str) -> frozenset[str]:
        """A list of the table `[words]`. An unknown one is empty, with a warning."""
        if name not in self._lists:
            self._warn("list in [words]", name, sorted({*_CORE_LISTS, *self._tables.get("words", {})}))
            self._lists[name] = frozenset()
        return self._lists[name]


class WordClassifier:
    """Labels words from a word list. An unlisted word gets the label of its nearest listed neighbours."""

    NEIGHBOURS = 5
    CACHE_SIZE = 200_000

    def __init__(
        self,
        listed: dict[str, str],
        vectors: Vectors | None,
        least_similarity: float,
        spell: Callable[[str], str] = str,
    ) -> None:
        self._listed, self._vectors, self._least, self._spell = listed, vectors, least_similarity, spell
        self._guessed: dict[str, str] = {}
        self._labels = sorted(set(listed.values()))
        if vectors and listed:
            self._listed_vectors = vectors([spell(word) for word in listed]).T
            self._has_label = np.array(list(listed.values()))[:, None] == np.array(self._labels)

    def classify(self, words: Iterable[str]) -> None:
        """Guess the labels of many words with one matrix product. Call this before looking them up."""
        if len(self._guessed) > self.CACHE_SIZE:
            self._guessed.clear()
        new = [word for word in set(words) if word not in self._guessed and word not in self._listed]
        if not (new and self._vectors and len(self._listed) > self.NEIGHBOURS):
            return
        # Rounded, so that a word's label does not depend on the batch that it came in.
        similarity = (self._vectors([self._spell(word) for word in new]) @ self._listed_vectors).round(3)
        nearest = np.argpartition(-similarity, self.NEIGHBOURS, axis=1)[:, : self.NEIGHBOURS]
        closeness = np.take_along_axis(similarity, nearest, axis=1)
        best = (self._has_label[nearest] * closeness[..., None] ** 3).sum(axis=1).argmax(axis=1)
        for word, label, close in zip(new, best.tolist(), closeness.max(axis=1).tolist(), strict=True):
            self._guessed[word] = self._labels[label] if close >= self._least else ""

    def __getitem__(self, word: str) -> str:
        return self._listed.get(word) or self._guessed.get(word, "")
