"""Names that open with a verb, such as "Meet the Press". A parser would read them as a clause."""

from collections.abc import Iterator, Sequence

from evocoref.frontends import Vocabulary
from evocoref_en.grammar import GRAMMAR

_ARTICLES = frozenset("a an the my our your".split())
_SMALL_WORDS = _ARTICLES | {"of"}
_SINGULAR_VERBS = frozenset("is was has does isn't wasn't".split())
_LONGEST = 6


def find_titles(words: Sequence[str], vocabulary: Vocabulary) -> Iterator[range]:
    """A verb with a capital, an article, and more capitals, where no sentence or headline explains them."""
    for first in range(len(words) - 2):
        if words[first + 1].lower() in _ARTICLES and _is_capitalised(words[first]):
            stop = _end(words, first + 2)
            if stop > first + 2 and _stands_out(words, first, stop) and _is_verb(words[first], vocabulary):
                yield range(first, stop)


def _is_capitalised(word: str) -> bool:
    return word.isalpha() and word.istitle() and word.lower() not in _SMALL_WORDS and word != "I"


def _end(words: Sequence[str], start: int) -> int:
    """Just after the last capitalised word of the run from `start`."""
    stop = start
    for index in range(start, min(start + _LONGEST, len(words))):
        if _is_capitalised(words[index]):
            stop = index + 1
        elif index == start or words[index].lower() not in _SMALL_WORDS:
            break
    return stop


def _stands_out(words: Sequence[str], first: int, stop: int) -> bool:
    """Whether it follows a word in lower case, or is the subject of the next: "Call the Mayor" is neither."""
    before = [word for word in words[max(first - 2, 0) : first] if word not in ',"“']
    inside_sentence = bool(before) and before[-1].isalpha() and before[-1].islower()
    in_headline = inside_sentence and len(before) > 1 and len(before[-1]) < 4 and before[0].istitle()
    is_subject = stop < len(words) and words[stop] in _SINGULAR_VERBS
    return is_subject or (inside_sentence and not in_headline)


def _is_verb(word: str, vocabulary: Vocabulary) -> bool:
    """Not "Frank the Baker", although one can frank a letter."""
    word = word.lower()
    return word in vocabulary.table("lemma_index")["verb"] and word not in GRAMMAR.lexicon.first_names
