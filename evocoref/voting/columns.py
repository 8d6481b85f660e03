"""Mention attributes as arrays, and the few words that heuristics need to combine them."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


class Labels:
    """A string for each row, stored as numbers. It compares like an array; the empty string means unknown."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, codes: NDArray, names: Sequence[str]) -> None:
        self.codes, self.names = codes, names

    @classmethod
    def of(cls, values: Sequence[str]) -> "Labels":
        numbers = {name: code for code, name in enumerate(dict.fromkeys(values))}
        codes = np.fromiter(map(numbers.__getitem__, values), np.min_scalar_type(len(numbers)), len(values))
        return cls(codes, list(numbers))

    def take(self, rows: NDArray) -> "Labels":
        return Labels(self.codes.take(rows), self.names)

    def isin(self, *names: str) -> NDArray:
        wanted = set(names)
        return np.array([name in wanted for name in self.names], bool).take(self.codes)

    @property
    def known(self) -> NDArray:
        return self != ""

    def __eq__(self, other: object) -> NDArray:  # type: ignore[override]
        if not isinstance(other, Labels):
            return self.codes == (self.names.index(other) if other in self.names else -1)
        if other.names is self.names:
            return self.codes == other.codes
        numbers = {name: code for code, name in enumerate(self.names)}
        return self.codes == np.array([numbers.get(name, -1) for name in other.names], np.int32)[other.codes]

    def __ne__(self, other: object) -> NDArray:  # type: ignore[override]
        return ~(self == other)


class WordSets:
    """A set of words for each row."""

    def __init__(self, sets: Sequence[frozenset[str]], bits: NDArray, rows: NDArray) -> None:
        # A bit for each word rules out most pairs at once; only the rest are compared as sets.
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


@dataclass
class Family:
    """Votes for a family of genes, one gene for each combination of labels."""

    labels: Collection[Labels]
    strength: NDArray | None


def by(*labels: Labels | NDArray, when: NDArray | None = None) -> Family:
    """Split a vote into one gene for each combination of `labels`. A boolean array reads as "no" or "yes".

    `when` says on which rows the vote is cast or, if it holds numbers, how strongly.
    """
    named = [
        x if isinstance(x, Labels) else Labels(x.astype(bool).view(np.uint8), ("no", "yes")) for x in labels
    ]
    return Family(named, when)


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
        codes -= condition.astype(bool, copy=False) * (codes - np.uint8(code))  # faster than a masked write
    return Labels(codes, [*conditions, otherwise])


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
    return Labels(codes, names)
