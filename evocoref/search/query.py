"""Find a query's words in a post: whole words, whatever their case and accents, and inside hashtags."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from evocoref.document import Document, Post, Word
from evocoref.errors import EvocorefError

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese: each character is a word
_WORD = rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+(?:\+\+|#(?!\w))?"
_PIECE = re.compile(rf"(?P<url>https?://\S+)|(?P<tag>(?<![\w#@])[#@][\w\u0300-\u036f]+)|{_WORD}")
ARTICLES = frozenset("the a an el la los las un una le les l".split())  # which hashtags leave out
_SHORTEST_IN_TAG = 3  # letters; a shorter word is inside too many tags by chance


class Term(NamedTuple):
    """A word in lower case and without accents, with its offsets. A hashtag's words share those."""

    text: str
    start: int
    end: int
    sign: str = ""  # "#" or "@"


class Query:
    """A thing's name, with any others that it goes by."""

    def __init__(self, text: str, aliases: Iterable[str] = ()) -> None:
        self.text, self.aliases = text, [aliases] if isinstance(aliases, str) else list(aliases)
        self._names = [_QueryName(name) for name in (text, *self.aliases)]

    def find(self, terms: list[Term]) -> Iterator[Term]:
        """Yield each run of terms that spells one of the names. One that lies inside another is left out."""
        reach = -1
        runs = (run for name in self._names for run in name.find(terms))
        for run in sorted(runs, key=lambda run: (run.start, -run.end)):
            if run.end > reach:
                reach = run.end
                yield run

    def names_in(self, text: str, whole: bool = True) -> list[int]:
        """Return the numbers of the names that a text spells or, unless `whole`, that it holds."""
        terms = text_terms(text)
        letters = "".join(term.text for term in terms)
        return [
            number
            for number, name in enumerate(self._names)
            if (letters in name.spellings if whole else any(name.find(terms)))
        ]

    def may_match(self, document: Document) -> bool:
        """Test a document quickly, before parsing. If this is false, resolving it would find nothing."""
        if any(sentence.graph for sentence in document.sentences):
            return True
        return any(
            name.longest in letters for letters in map(_letters, document.posts) for name in self._names
        )


class _QueryName:
    def __init__(self, text: str) -> None:
        terms = text_terms(text)
        if not terms:
            raise EvocorefError(f"the query {text!r} holds no word. Give the name of the thing to look for")
        self._words = [term.text for term in terms]
        self._is_tag = any(term.sign for term in terms)
        self._joined = "".join(self._words)
        self._bare = (
            "".join(self._words[1:]) if len(terms) > 1 and self._words[0] in ARTICLES else self._joined
        )
        self.spellings = self._joined, self._bare
        self.longest = max(self._words[1:] if self._bare != self._joined else self._words, key=len)

    def find(self, terms: list[Term]) -> Iterator[Term]:
        """Yield each run of terms that spells the name. In a hashtag or handle, word breaks may differ."""
        for first, term in enumerate(terms):
            for spelling in self.spellings if term.sign else (self._joined,):
                last, length = first, 0
                while (
                    length < len(spelling)
                    and last < len(terms)
                    and spelling.startswith(terms[last].text, length)
                ):
                    length += len(terms[last].text)
                    last += 1
                run = terms[first:last]
                in_tag = bool(term.sign) and all(other.start == term.start for other in run)
                if length == len(spelling) and (
                    self._is_tag or in_tag or [t.text for t in run] == self._words
                ):
                    yield Term(spelling, term.start, run[-1].end, term.sign if in_tag else "")
                    break


def holds_any_word(words: Collection[str]) -> Callable[[Document], bool]:
    """Return a quick test of whether a document holds one of some words, its plural, or a tag with it."""
    choice = "|".join(map(re.escape, words))
    in_tags = "|".join(re.escape(word) for word in words if len(word) >= _SHORTEST_IN_TAG) or choice
    pattern = re.compile(rf"\b(?:{choice})(?:e?s)?\b|[#@]\w*(?:{in_tags})")
    return lambda document: any(
        pattern.search(fold(f"{post.text} {post.author_name or ''}").replace("_", ""))
        for post in document.posts
    )


def fold(text: str) -> str:
    """Return a text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def text_terms(text: str) -> list[Term]:
    """Split raw text of any language into terms. URLs are left out."""
    terms = []
    for piece in _PIECE.finditer(text):
        if piece["tag"]:
            terms += _terms(_split_at_capitals(piece[0]), piece.start(), piece.end(), piece[0][0])
        elif not piece["url"] and (folded := fold(piece[0])):
            terms.append(Term(folded, piece.start(), piece.end()))
    return terms


def word_terms(words: Iterable[Word]) -> list[Term]:
    """Return the terms of parsed words, which have contractions split and hashtags segmented."""
    terms = []
    for word in words:
        if word.form.startswith("#") and word.norm:
            terms += _terms(word.norm, word.start, word.end, "#")
        else:
            terms += [Term(term.text, word.start, word.end, term.sign) for term in _form_terms(word.form)]
    return terms


@lru_cache(20_000)
def _form_terms(form: str) -> tuple[Term, ...]:
    return tuple(text_terms(form))


def _terms(text: str, start: int, end: int, sign: str) -> list[Term]:
    return [Term(word, start, end, sign) for word in re.findall(_WORD, fold(text))]


def _split_at_capitals(tag: str) -> str:
    pairs = pairwise(tag)
    return "".join(
        f" {b}" if (a.islower() and b.isupper()) or a.isdigit() != b.isdigit() else b for a, b in pairs
    )


def _letters(post: Post) -> str:
    return re.sub(
        r"[^\w+#]|_",
        "",
        fold(f"{post.text} {post.author or ''} {post.author_name or ''} {post.addressee or ''}"),
    )
