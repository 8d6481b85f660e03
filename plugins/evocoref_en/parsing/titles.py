"""Finds titles that start with a verb, such as "Meet the Press", which a parser would read as a clause."""

from collections.abc import Iterator, Sequence

from evocoref.frontends import Vocabulary
from evocoref_en.grammar import GRAMMAR

_ARTICLES = frozenset("a an the my our your".split())
_SMALL_WORDS = _ARTICLES | {"of"}
_SINGULAR_VERBS = frozenset("is was has does isn't wasn't".split())
_LONGEST = 6


def find_titles(words: Sequence[str], vocabulary: Vocabulary) -> Iterator[range]:
    """Find a capitalised verb, an article and more capitalised words, outside a headline."""
    for first in range(len(words) - 2):
        if words[first + 1].lower() in _ARTICLES and _is_capitalised(words[first]):
            stop = _end(words, first + 2)
            if stop > first + 2 and _acts_as_name(words, first, stop) and _is_verb(words[first], vocabulary):
                yield range(first, stop)


def _is_capitalised(word: str) -> bool:
    return word.isalpha() and word.istitle() and word.lower() not in _SMALL_WORDS and word != "I"


def _end(words: Sequence[str], start: int) -> int:
    """The index after the last capitalised word of the run that begins at `start`."""
    stop = start
    for index in range(start, min(start + _LONGEST, len(words))):
        if _is_capitalised(words[index]):
            stop = index + 1
        elif index == start or words[index].lower() not in _SMALL_WORDS:
            break
    return stop


def _acts_as_name(words: Sequence[str], first: int, stop: int) -> bool:
    """Whether the words follow one in lower case, or are the next one's subject. A command does neither."""
    before = [word for word in words[max(first - 2, 0) : first] if word not in ',"“']
    inside_sentence = bool(before) and before[-1].isalpha() and before[-1].islower()
    in_headline = inside_sentence and len(before) > 1 and len(before[-1]) < 4 and before[0].istitle()
    is_subject = stop < len(words) and words[stop] in _SINGULAR_VERBS
    return is_subject or (inside_sentence and not in_headline)


def _is_verb(word: str, vocabulary: Vocabulary) -> bool:
    """Whether a word can be a verb and is not a first name, as in "Frank the Baker"."""
    word = word.lower()
    return word in vocabulary.table("lemma_index")["verb"] and word not in GRAMMAR.lexicon.first_names
