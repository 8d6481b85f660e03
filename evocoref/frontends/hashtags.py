"""Splitting a hashtag into words."""

import math
import unicodedata
from functools import lru_cache

import regex

from evocoref.frontends.vocabulary import UNKNOWN_RANK, Vocabulary

_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+|[\p{L}\p{M}]+")
_LONGEST_WORD = 24
_LONGEST_TAG = 140
_COMMON_RANK = 60_000  # a tag that is this common as a word is not split
_WORD_COST = 2.0


@lru_cache(maxsize=10_000)
def hashtag_words(tag: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Split at capitals, digits and underscores or, where there is no change of case, into likely words."""
    parts = _PART.findall(unicodedata.normalize("NFC", tag)) or [tag]
    if tag.islower() or tag.isupper():
        return tuple(word for part in parts for word in _segment(part.lower(), vocabulary))
    return tuple(part.lower() for part in parts)


def _segment(letters: str, vocabulary: Vocabulary) -> list[str]:
    """Split letters into the likeliest known words, by Zipf's law. If there are none, keep them whole."""
    if (
        not 5 < len(letters) <= _LONGEST_TAG
        or not letters.isalpha()
        or _rank(letters, vocabulary) < _COMMON_RANK
    ):
        return [letters]
    best: list[tuple[float, list[str]]] = [(0.0, [])]
    for end in range(1, len(letters) + 1):
        starts = range(max(0, end - _LONGEST_WORD), end)
        cost, start = min((best[at][0] + _cost(letters[at:end], vocabulary), at) for at in starts)
        best.append((cost, [*best[start][1], letters[start:end]]))
    cost, words = best[-1]
    return words if cost < math.inf else [letters]


def _rank(word: str, vocabulary: Vocabulary) -> int:
    return min(vocabulary.rank(word), vocabulary.rank(word.title()))


def _cost(word: str, vocabulary: Vocabulary) -> float:
    # Nearly every short string is in the vocabulary, so a short word must be a common one.
    rank = vocabulary.rank(word) if len(word) < 4 else _rank(word, vocabulary)
    limit = {1: 40, 2: 600, 3: 12_000, 4: 40_000}.get(len(word), UNKNOWN_RANK)
    return math.log(rank + 10) + _WORD_COST if rank < limit else math.inf
