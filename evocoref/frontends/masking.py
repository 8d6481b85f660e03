"""Finding what to replace or remove before parsing a post: handles, hashtags, links, emoji and slang."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby

import regex

from evocoref.frontends.hashtags import hashtag_words
from evocoref.frontends.settings import Parsing
from evocoref.frontends.vocabulary import vocabulary_of

PASSAGE_LENGTH = 4000


class Kind(Enum):
    SPELLING = auto()  # other characters for the same text
    WORD = auto()  # slang, a word in capitals, or a word without its accent
    HANDLE = auto()
    HASHTAG = auto()
    TITLE = auto()  # a word of a name that reads as a clause
    SYMBOL = auto()  # a link, an e-mail address, an emoji or a long run of punctuation


@dataclass(slots=True)
class Edit:
    """The parser reads `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    kind: Kind
    text: str = ""  # empty for what is kept out of the parse
    norm: str = ""
    deprel: str = "dep"  # how it is attached if it is kept out


_PICTURE = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\uFE0E\uFE0F\U000E0020-\U000E007F]*"
_SOCIAL = regex.compile(
    rf"""(?P<link>(?<![A-Za-z0-9])(?:(?i:https?://|www\.)
            |(?<![.@-])(?:[a-z0-9-]{{1,63}}\.){{1,4}}[a-z]{{2,6}}/(?=\w))
            (?:[^\s<>"()\[\]\p{{Extended_Pictographic}}]|\([^\s()]{{0,200}}\))+(?<![.,;:!?'’”»])
        |(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+)
    |(?P<handle>(?<![\p{{L}}\p{{N}}_@])@(?:[\w.-]{{1,64}}@[\w-]+(?:\.[\w-]+)+|\w+(?:-\w+|\.[a-z0-9_]\w*)*)
        |(?<![\w/])/?u/[\w-]{{2,}})
    |(?P<hashtag>(?<![\p{{L}}\p{{N}}&])[#＃](?=[\d_]*\p{{L}})[\p{{L}}\p{{N}}\p{{M}}_]+)
    |(?P<emoji>\p{{Regional_Indicator}}{{1,2}}|[0-9#*]\uFE0F?\u20E3|{_PICTURE}(?:\u200D{_PICTURE})*
        |(?<!\S)(?:[:;]-?(?:\)+|\(+|[DPp/])|<3|[xX]D+)(?!\S))
    |[^\w\s]{{20,}}  # spaCy takes quadratic time to tokenize a long run of punctuation""",
    regex.VERBOSE,
)
# A quick filter: the slow pattern above can match only where one of these occurs between two spaces.
_SOCIAL_SIGN = re.compile(r"[@#/<©®\u203c-\U0010ffff]|[:;]\S|[wW]\.|[xX]D|[^\w\s]{20}")
_UP_TO_SPACE = re.compile(r"\S*")
_INVISIBLE = r"\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff\ud800-\udfff"
_ODD_SPELLING = re.compile(rf"[^\W\d_][\u0300-\u036f]+|[‘’ʼ´{_INVISIBLE}]")
_ODD_CHARACTER = re.compile(rf"[\u0300-\u036f‘’ʼ´{_INVISIBLE}]")  # far quicker to search for
_TOKEN = re.compile(r"[@#]?\w[\w\u0300-\u036f\xad]*(?:[-'’./&@][\w\u0300-\u036f]+)*|\S")
# A blank line, a bullet, or a capital after a line too short to have been wrapped.
_BREAK = re.compile(
    r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|\u2029|\n(?=[-*•] )|^[^\n]{0,47}[^\s,][^\S\n]*\n(?=[A-ZÀ-Ý¿¡])", re.M
)
_CUTS = re.compile(r"(?s).*\w{3}[.!?…][\"”»)]?\s"), re.compile(r"(?s).*\n"), re.compile(r"(?s).*\s")
_SHOUTING = re.compile(r"[A-ZÀ-Ý] [A-ZÀ-Ý]+ [A-ZÀ-Ý]{2}")
_QUOTE_MARKS = re.compile(r"^(>(?: ?>)*)(?= )", re.M)
_RETWEET = re.compile(r"\s*(RT) @")


def passages(text: str) -> Iterator[tuple[int, int]]:
    """Split a text into spans to parse separately: paragraphs, with long ones cut at a sentence's end."""
    start = 0
    for end in [*(match.end() for match in _BREAK.finditer(text)), len(text)]:
        while end - start > PASSAGE_LENGTH:
            limit = start + PASSAGE_LENGTH
            cuts = (pattern.match(text, start + PASSAGE_LENGTH // 4, limit) for pattern in _CUTS)
            cut = next((match.end() for match in cuts if match), limit)
            yield start, cut
            start = cut
        yield start, end
        start = end


class Masker:
    """Finds the edits that turn social text into text that a parser handles well."""

    def __init__(self, parsing: Parsing, slang: dict[str, str]) -> None:
        self.parsing, self.slang = parsing, slang
        self.vocabulary = vocabulary_of(parsing.spacy)

    def edits(self, text: str) -> list[Edit]:
        """Find a passage's edits, in order and without overlaps. Opening handles are removed."""
        social = list(self._social(text))
        self._exclude_from_parse(text, social)
        quotes = [Edit(*mark.span(1), Kind.SYMBOL, deprel="punct") for mark in _QUOTE_MARKS.finditer(text)]
        found = [*quotes, *social, *self._words(text, social), *_spellings(text)]
        edits: list[Edit] = []
        for edit in sorted(found, key=lambda edit: (edit.start, -edit.end)):
            if not edits or edit.start >= edits[-1].end:
                edits.append(edit)
        return edits

    def possible_subject(self, text: str, edits: list[Edit]) -> Edit | None:
        """Return the last opening handle, if what follows it could be its predicate."""
        handle = next((edit for edit in reversed(edits) if edit.deprel == "vocative"), None)
        following = handle and _TOKEN.search(text, handle.end)
        if following and following[0][0].islower():
            word = self.slang.get(following[0], following[0])
            return None if re.split("[ '’]", word.lower())[0] in self.parsing.opening_words else handle
        return None

    def _social(self, text: str) -> Iterator[Edit]:
        done = 0
        while sign := _SOCIAL_SIGN.search(text, done):
            start = max(done, text.rfind(" ", done, sign.start()))
            done = _UP_TO_SPACE.match(text, sign.end()).end()  # type: ignore[union-attr]
            for match in _SOCIAL.finditer(text, start, done):
                first, last = match.span()
                if match.lastgroup == "handle":
                    yield Edit(first, last, Kind.HANDLE, self.parsing.stand_in)
                elif match.lastgroup == "hashtag":
                    words = hashtag_words(match[0][1:], self.vocabulary)
                    plain = "".join(map(str.title, words)) if len(words) > 1 else match[0][1:]
                    yield Edit(
                        first, last, Kind.HASHTAG, unicodedata.normalize("NFC", plain), " ".join(words)
                    )
                else:
                    yield Edit(first, last, Kind.SYMBOL, deprel="discourse" if match["emoji"] else "dep")

    def _exclude_from_parse(self, text: str, social: list[Edit]) -> None:
        """Keep opening handles, closing hashtags and the rest of a row of handles out of the parse."""
        if not social:
            return
        position = 0
        if retweet := _RETWEET.match(text):
            social.insert(0, Edit(*retweet.span(1), Kind.SYMBOL))
        opening = True
        for before, edit in zip([None, *social], social, strict=False):
            adjacent = not text[position : edit.start].strip()
            opening = opening and adjacent and edit.kind is not Kind.HASHTAG
            if edit.kind is Kind.HANDLE and opening and not text.startswith(("'", "’"), edit.end):
                edit.text, edit.deprel = "", "dep" if retweet else "vocative"
                if text.startswith((",", ":"), edit.end):
                    opening = False
            elif (
                edit.kind is Kind.HANDLE
                and adjacent
                and before
                and before.kind is Kind.HANDLE
                and before.deprel != "vocative"
            ):
                edit.text, edit.deprel = "", "conj"
            position = edit.end
        position, closing = len(text), []
        for edit in reversed(social):
            if text[edit.end : position].strip() or (edit.kind is Kind.HANDLE and edit.text):
                break
            position = edit.start
            if edit.kind is Kind.HASHTAG:
                closing.append(edit)
        last_words = text[:position].lower().rsplit(None, 1)
        if (
            closing
            and last_words
            and self.slang.get(last_words[-1], last_words[-1]) in self.parsing.linking_words
        ):
            closing.pop()
        for edit in closing:
            edit.text = ""

    def _words(self, text: str, social: list[Edit]) -> Iterator[Edit]:
        if social:
            characters = list(text)
            for edit in social:
                blank = "@" if edit.text else ""
                characters[edit.start : edit.end] = blank.ljust(edit.end - edit.start)
            text = "".join(characters)
        written = _TOKEN.findall(text)
        words = (
            written
            if unicodedata.is_normalized("NFC", text)
            else [unicodedata.normalize("NFC", w) for w in written]
        )
        recased = self._recase_shouting(words) if _SHOUTING.search(text) else {}
        if recased:
            words = [recased.get(i, word) for i, word in enumerate(words)]
        changes = recased | {
            i: new
            for i, word in enumerate(words)
            if word.lower() in self.slang and (new := self._standard(words, i))
        }
        if self.parsing.respell:
            standard = [changes.get(i, word) for i, word in enumerate(words)] if changes else words
            changes |= self.parsing.respell(standard, self.vocabulary)
        titles = self.parsing.titles(words, self.vocabulary) if self.parsing.titles else ()
        # The parser reads only a title's last word, which becomes its head.
        in_title = {index: index == title[-1] for title in titles for index in title}
        if changes or in_title:
            for index, match in enumerate(_TOKEN.finditer(text)):
                if index in in_title:
                    stand_in = self.parsing.stand_in if in_title[index] else ""
                    yield Edit(*match.span(), Kind.TITLE, stand_in, deprel="nmod:desc")
                elif index in changes:
                    yield Edit(*match.span(), Kind.WORD, changes[index], changes[index])

    def _recase_shouting(self, words: list[str]) -> dict[int, str]:
        """Restore the usual case of a run of words in capitals, which parsers take for one long name."""
        changes = {}
        for shouted, group in groupby(range(len(words)), key=lambda i: words[i].isupper()):
            row = list(group)
            for index in row if shouted and len(row) > 2 else ():
                word = words[index]
                usual = min((word.lower(), word.capitalize(), word), key=self.vocabulary.rank)
                if usual != word:
                    changes[index] = usual
        return changes

    def _standard(self, words: list[str], index: int) -> str | None:
        """Return a slang word's standard form, or None if the context shows that it is not slang."""
        word = words[index]
        standard = self.slang[word.lower()]
        before, after = words[index - 1] if index else ".", words[index + 1] if index + 1 < len(words) else ""
        if len(word) == 1 and (after in (".", ")", "=") or (before[-1].isdigit() and after[:1].isdigit())):
            return None  # an initial, an item of a list or a formula
        if word.islower():
            return standard
        # Capitals in mid-sentence, or throughout, mark a name or an acronym.
        return standard[0].upper() + standard[1:] if word.istitle() and before in ".!?¿¡" else None


def _spellings(text: str) -> Iterator[Edit]:
    for match in _ODD_SPELLING.finditer(text) if _ODD_CHARACTER.search(text) else ():
        odd = match[0]
        plain = "'" if odd in "‘’ʼ´" else unicodedata.normalize("NFC", odd) if len(odd) > 1 else ""
        yield Edit(*match.span(), Kind.SPELLING, plain)
