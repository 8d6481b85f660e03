"""Mention attributes as arrays, and the few words that heuristics need to combine them."""

import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.attributes import Attribute
from evocoref.voting.slips import check_label, check_number, note_occurring, warn_of_impossible, warn_of_slip


class Labels:
    """A string for each row, stored as numbers. It compares like an array; the empty string means unknown."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, codes: NDArray, names: Sequence[str]) -> None:
        self.codes, self.names = codes, names
        # Called with a value that is compared but not among `names`, to warn if it never could be.
        self._check: Callable[[object], None] = _check_any_label

    @classmethod
    def of(cls, values: Sequence[str]) -> "Labels":
        numbers = {name: code for code, name in enumerate(dict.fromkeys(values))}
        codes = np.fromiter(map(numbers.__getitem__, values), np.min_scalar_type(len(numbers)), len(values))
        return cls(codes, list(numbers))

    def take(self, rows: NDArray) -> "Labels":
        taken = Labels(self.codes.take(rows), self.names)
        taken._check = self._check
        return taken

    def isin(self, *names: str) -> NDArray:
        wanted = set(names)
        for absent in wanted.difference(self.names):
            self._check(absent)
        return np.array([name in wanted for name in self.names], bool).take(self.codes)

    @property
    def known(self) -> NDArray:
        return self != ""

    def __eq__(self, other: object) -> NDArray:  # type: ignore[override]
        if not isinstance(other, Labels):
            if other in self.names:
                return self.codes == self.names.index(other)
            self._check(other)
            return np.zeros(self.codes.shape, bool)
        if other.names is self.names:
            return self.codes == other.codes
        numbers = {name: code for code, name in enumerate(self.names)}
        return self.codes == np.array([numbers.get(name, -1) for name in other.names], np.int32)[other.codes]

    def __ne__(self, other: object) -> NDArray:  # type: ignore[override]
        return ~(self == other)


_check_any_label = partial(check_label, "a label", None)


def _fixed_labels(codes: NDArray, names: Sequence[str]) -> Labels:
    """Labels whose names are all that they could ever be."""
    labels = Labels(codes, names)
    labels._check = partial(_check_fixed_label, names)
    return labels


def _check_fixed_label(names: Sequence[str], value: object) -> None:
    if value != "":
        warn_of_impossible("a label", value, names)


class Numbers(np.ndarray):
    """A boolean or numeric attribute. NumPy would compare it with a string and say nothing."""

    name = "an attribute"

    def __eq__(self, other: object) -> Any:
        check_number(self.name, self.dtype == bool, other)
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        check_number(self.name, self.dtype == bool, other)
        return np.asarray(self) != other

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from an attribute is a plain array."""
        return array[()] if return_scalar else array


class WordSets:
    """A set of words for each row."""

    __hash__ = object.__hash__

    def __init__(self, sets: Sequence[frozenset[str]], bits: NDArray, rows: NDArray) -> None:
        # Each word is hashed to one of 64 bits. Sets with no bit in common have no word in common, which
        # settles most pairs in one array operation. Only the rest are compared as sets.
        self._sets, self._bits, self._rows = sets, bits, rows

    @classmethod
    def of(cls, sets: Sequence[frozenset[str]]) -> "WordSets":
        bit = {word: 1 << zlib.crc32(word.encode(errors="replace")) % 64 for word in frozenset().union(*sets)}
        bits = np.array([sum(set(map(bit.__getitem__, words))) if words else 0 for words in sets], np.uint64)
        return cls(sets, bits, np.arange(len(sets)))

    def take(self, rows: NDArray) -> "WordSets":
        return WordSets(self._sets, self._bits.take(rows), self._rows.take(rows))

    @property
    def known(self) -> NDArray:
        """The set is not empty."""
        return self._bits != 0

    def __eq__(self, other: object) -> bool:
        warn_of_slip(
            "compares sets of words with == or !=, which does not look at the words. Use overlaps or within."
        )
        return self is other

    def overlaps(self, other: "WordSets") -> NDArray:
        found = (self._bits & other._bits) != 0
        found[found] = [not ours.isdisjoint(theirs) for ours, theirs in self._pairs(other, found)]
        return found

    def within(self, other: "WordSets") -> NDArray:
        """The set is not empty, and all its words are in the other."""
        found = self.known & ((self._bits & ~other._bits) == 0)
        found[found] = [ours <= theirs for ours, theirs in self._pairs(other, found)]
        return found

    def _pairs(self, other: "WordSets", rows: NDArray) -> "zip[tuple[frozenset[str], frozenset[str]]]":
        ours = map(self._sets.__getitem__, self._rows[rows].tolist())
        return zip(ours, map(other._sets.__getitem__, other._rows[rows].tolist()), strict=True)


def column_of(values: Sequence) -> NDArray | Labels | WordSets:
    """The array that suits some values: strings, sets of words, or numbers."""
    if isinstance(values[0], str):
        return Labels.of(values)
    if isinstance(values[0], frozenset):
        return WordSets.of(values)
    numbers = np.array(values)
    return numbers.astype(np.int32) if numbers.dtype == np.int64 else numbers


def watched(column: Any, name: str, declared: Attribute | None) -> Any:
    """An attribute's column, made to warn when it is compared with a value that it cannot have."""
    if isinstance(column, Labels):
        column._check = partial(check_label, name, declared)
        if declared:
            note_occurring(name, declared, column.names)
    elif isinstance(column, np.ndarray) and column.dtype.kind in "biuf":
        column = column.view(Numbers)
        column.name = name
    return column


@dataclass
class Family:
    """Votes for a family of genes, one gene for each combination of labels."""

    labels: Collection[Labels]
    strength: NDArray | None


def by(*labels: Labels | NDArray, when: NDArray | None = None) -> Family:
    """Split a vote into one gene for each combination of `labels`. A boolean array reads as "no" or "yes".

    `when` says on which rows the vote is cast or, if it holds numbers, how strongly.
    """
    return Family([own if isinstance(own, Labels) else _no_or_yes(own) for own in labels], when)


def _no_or_yes(condition: NDArray) -> Labels:
    if isinstance(condition, WordSets):
        raise TypeError("by() cannot split on sets of words. Give it .known, .overlaps(...) or .within(...)")
    given = np.asarray(condition)
    truth = given.astype(bool)
    if given.dtype != bool and (given != truth).any():
        warn_of_slip(
            'gives by() values that are neither labels nor booleans, so they all become "no" or "yes". '
            "Group numbers with band(numbers, 0, 1, 2, 5), and wrap strings in Labels.of(strings)."
        )
    return Labels(truth.view(np.uint8), ("no", "yes"))


def same(first: Labels, second: Labels) -> NDArray:
    """Both are known, and they are equal."""
    return (first == second) & first.known


def differ(first: Labels, second: Labels) -> NDArray:
    """Both are known, and they differ."""
    return (first != second) & first.known & second.known


def cases(otherwise: str = "other", **conditions: NDArray) -> Labels:
    """The name of the first condition that holds on each row."""
    codes = np.full(len(next(iter(conditions.values()))), len(conditions), np.uint8)
    for code, condition in reversed(list(enumerate(conditions.values()))):
        # The same as `codes[condition] = code`, but faster. The first condition is written last, and wins.
        codes -= condition.astype(bool, copy=False) * (codes - np.uint8(code))
    return _fixed_labels(codes, [*conditions, otherwise])


def agreement(first: Labels, second: Labels) -> Labels:
    """ "same", "differ" or "unknown"."""
    return cases("differ", unknown=~(first.known & second.known), same=first == second)


def band(numbers: NDArray, *starts: float) -> Labels:
    """Numbers grouped in bands, each named for where it starts. The first band takes lower numbers too."""
    codes = np.zeros(len(numbers), np.uint8)
    for start in starts[1:]:
        codes += numbers >= start
    ends = [*starts[1:], None]
    names = [f"{start}" if end == start + 1 else f"{start}+" for start, end in zip(starts, ends, strict=True)]
    return _fixed_labels(codes, names)
