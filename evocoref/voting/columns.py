"""Mention attributes as arrays, and the functions with which heuristics compare and combine them."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.attributes import Attribute
from evocoref.voting.mistakes import check_label, check_number, note_occurring, report_mistake


class Labels:
    """An array of strings, stored as numeric codes. The empty string means unknown."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(
        self, codes: NDArray, names: Sequence[str], name: str = "a label", declared: Attribute | None = None
    ) -> None:
        """`name` and `declared` are for the warning when it is compared with a value that it cannot have."""
        self.codes, self.names, self._name, self._declared = codes, names, name, declared

    @classmethod
    def of(cls, values: Sequence[str]) -> "Labels":
        numbers = {name: code for code, name in enumerate(dict.fromkeys(values))}
        codes = np.fromiter(map(numbers.__getitem__, values), np.min_scalar_type(len(numbers)), len(values))
        return cls(codes, list(numbers))

    def take(self, rows: NDArray) -> "Labels":
        return Labels(self.codes.take(rows), self.names, self._name, self._declared)

    def isin(self, *names: str) -> NDArray:
        """Whether each row's label is one of the names."""
        wanted = set(names)
        for absent in wanted.difference(self.names):
            check_label(self._name, self._declared, absent)
        return np.array([name in wanted for name in self.names], bool).take(self.codes)

    @property
    def known(self) -> NDArray:
        return self != ""

    def __eq__(self, other: object) -> NDArray:  # type: ignore[override]
        if not isinstance(other, Labels):
            if other in self.names:
                return self.codes == self.names.index(other)
            check_label(self._name, self._declared, other)
            return np.zeros(self.codes.shape, bool)
        if other.names is self.names:
            return self.codes == other.codes
        numbers = {name: code for code, name in enumerate(self.names)}
        return self.codes == np.array([numbers.get(name, -1) for name in other.names], np.int32)[other.codes]

    def __ne__(self, other: object) -> NDArray:  # type: ignore[override]
        return ~(self == other)


def _fixed_labels(codes: NDArray, names: Sequence[str]) -> Labels:
    """Labels that can have no value but `names`, and warn if compared with another."""
    return Labels(codes, names, "a label", Attribute("", "", dict.fromkeys(names, "")))


class Numbers(np.ndarray):
    """A boolean or numeric attribute that warns when compared with a string, which NumPy allows silently."""

    name = "an attribute"

    def __eq__(self, other: object) -> Any:
        check_number(self.name, self.dtype == bool, other)
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        check_number(self.name, self.dtype == bool, other)
        return np.asarray(self) != other

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Make the results of arithmetic plain arrays."""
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
        """Whether each set has any word."""
        return self._bits != 0

    def __eq__(self, other: object) -> bool:
        report_mistake(
            "compares sets of words with == or !=, which does not look at the words. Use overlaps or within."
        )
        return self is other

    def overlaps(self, other: "WordSets") -> NDArray:
        """Whether each set shares a word with the other's."""
        found = (self._bits & other._bits) != 0
        found[found] = [not first.isdisjoint(second) for first, second in self._pairs(other, found)]
        return found

    def within(self, other: "WordSets") -> NDArray:
        """Whether each set is a non-empty subset of the other's."""
        found = self.known & ((self._bits & ~other._bits) == 0)
        found[found] = [first <= second for first, second in self._pairs(other, found)]
        return found

    def _pairs(self, other: "WordSets", rows: NDArray) -> "zip[tuple[frozenset[str], frozenset[str]]]":
        first = map(self._sets.__getitem__, self._rows[rows].tolist())
        return zip(first, map(other._sets.__getitem__, other._rows[rows].tolist()), strict=True)


def column_of(values: Sequence) -> NDArray | Labels | WordSets:
    """Store values in the right kind of array: `Labels` for strings, `WordSets` for sets, or NumPy's."""
    if isinstance(values[0], str):
        return Labels.of(values)
    if isinstance(values[0], frozenset):
        return WordSets.of(values)
    numbers = np.array(values)
    return numbers.astype(np.int32) if numbers.dtype == np.int64 else numbers


def with_checks(column: Any, name: str, declared: Attribute | None) -> Any:
    """Make an attribute's array warn when it is compared with a value that it cannot have."""
    if isinstance(column, Labels):
        column = Labels(column.codes, column.names, name, declared)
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
    return Family([label if isinstance(label, Labels) else _no_or_yes(label) for label in labels], when)


def _no_or_yes(condition: NDArray) -> Labels:
    if isinstance(condition, WordSets):
        raise TypeError("by() cannot split on sets of words. Give it .known, .overlaps(...) or .within(...)")
    given = np.asarray(condition)
    truth = given.astype(bool)
    if given.dtype != bool and (given != truth).any():
        report_mistake(
            'gives by() values that are neither labels nor booleans, so they all become "no" or "yes". '
            "Group numbers with band(numbers, 0, 1, 2, 5), and wrap strings in Labels.of(strings)."
        )
    return Labels(truth.view(np.uint8), ("no", "yes"))


def same(first: Labels, second: Labels) -> NDArray:
    """Whether both labels are known and equal."""
    return (first == second) & first.known


def differ(first: Labels, second: Labels) -> NDArray:
    """Whether both labels are known and different."""
    return (first != second) & first.known & second.known


def cases(otherwise: str = "other", **conditions: NDArray) -> Labels:
    """Label each row with the name of the first condition that holds, or with `otherwise`."""
    codes = np.full(len(next(iter(conditions.values()))), len(conditions), np.uint8)
    for code, condition in reversed(list(enumerate(conditions.values()))):
        # The same as `codes[condition] = code`, but faster. The first condition is written last, and wins.
        codes -= condition.astype(bool, copy=False) * (codes - np.uint8(code))
    return _fixed_labels(codes, [*conditions, otherwise])


def agreement(first: Labels, second: Labels) -> Labels:
    """Label each row "same", "differ" or, if either label is unknown, "unknown"."""
    return cases("differ", unknown=~(first.known & second.known), same=first == second)


def band(numbers: NDArray, *starts: float) -> Labels:
    """Label numbers by range: `band(n, 0, 1, 5)` gives "0", "1+" and "5+". Lower numbers get the first."""
    codes = np.zeros(len(numbers), np.uint8)
    for start in starts[1:]:
        codes += numbers >= start
    ends = [*starts[1:], None]
    names = [f"{start}" if end == start + 1 else f"{start}+" for start, end in zip(starts, ends, strict=True)]
    return _fixed_labels(codes, names)
