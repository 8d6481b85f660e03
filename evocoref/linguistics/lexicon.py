"""A language's word lists, read from one TOML file, and what word vectors add to them."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import InputError
from evocoref.linguistics.text_profile import TYPES, TextProfile
from evocoref.linguistics.tree import fold
from evocoref.voting.attributes import declared_on
from evocoref.voting.slips import choices, warn_once

_TABLES = ("pronouns", "nouns", "sexes", "first_names", "short_names", "subjects", "objects", "words")
# The lists that the core asks every language for. A language may leave any of them out.
_CORE_LISTS = """clitics company_suffixes contrasting either_sex epithets idioms impersonal_verbs insults
interjections object_markers place_prepositions role_prepositions saying_verbs titles""".split()


class Pronoun(NamedTuple):
    type: str  # see TextProfile.type
    person: str = "3"
    number: str = ""
    gender: str = ""


class Lexicon:
    """Word lists, in lower case and split on spaces. Every table of the file is optional.

    `[pronouns]` maps "type person number gender" to forms, with "-" for unknown. `[nouns]` maps a category to
    lemmas, `[sexes]` and `[first_names]` map Masc and Fem to words, `[subjects]` and `[objects]` map people,
    things and situations to the predicates that take them, `[short_names]` maps a short first name to those
    that it stands for, and `[words]` holds any other lists.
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
            self._check_pronoun(key)
        gender = declared_on(TextProfile)["gender"]
        for table in ("sexes", "first_names"):
            for sex in tables.get(table, {}):
                if not gender.accepts(sex):
                    self._warn(f"sex in [{table}]", sex, ("Masc", "Fem"))
        expected = declared_on(TextProfile)["expected"]
        for table in ("subjects", "objects"):
            for sort in tables.get(table, {}):
                if not expected.accepts(sort):
                    self._warn(f"sort in [{table}]", sort, expected.values)
        return tables

    def _check_pronoun(self, key: str) -> None:
        for name, written in zip(Pronoun._fields, key.split(), strict=False):
            declared, value = declared_on(TextProfile)[name], written.strip("-")
            if name == "type":
                if value not in (*TYPES, "none"):
                    self._warn("type in [pronouns]", written, (*TYPES, "none"))
            elif not declared.accepts(value):
                self._warn(f"{name} in [pronouns]", written, declared.values)

    def _warn(self, what: str, given: str, valid: Iterable[str]) -> None:
        warn_once(
            f"{self.path or 'the empty lexicon'}: {given!r} is not a known {what}. {choices(given, valid)}"
        )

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

    @cached_property
    def _missing(self) -> set[str]:
        return set()

    def words(self, name: str) -> frozenset[str]:
        """A list of the table `[words]`. An unknown one is empty, with a warning."""
        if name in self._lists:
            return self._lists[name]
        if name not in self._missing:
            self._missing.add(name)
            self._warn("list in [words]", name, sorted(self._lists))
        return frozenset()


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
            self._listed_vectors = vectors([spell(word) for word in listed]).T
            self._has_label = np.array([[own == label for label in self._labels] for own in listed.values()])

    def learn(self, words: Iterable[str]) -> None:
        """Label many words with one matrix product, so that they can be looked up."""
        if len(self._guessed) > self.MEMORY:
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
