"""Rebuilding a text from CoNLL-U's tokens and spacing attributes, and escaping values in MISC."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from unicodedata import is_normalized

from evocoref.document import Sentence, Token, Word

SPACING = ("SpaceAfter=", "SpacesAfter=", "SpacesBefore=", "Offsets=")
RAW_FORM = "RawForm"  # the MISC item for a form that the FORM column cannot hold as it is
# Control characters, line breaks, and characters that UD's validator reports as faults of encoding.
UNSAFE = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffd"

_ESCAPES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}
_UNESCAPES = {code: character for character, code in _ESCAPES.items()}
_NOT_IN_MISC = re.compile(rf"[\s|=\\{UNSAFE}]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def spell_out(text: str, unfit: re.Pattern[str], spell: Callable[[str], str]) -> str:
    """Spell out the characters that `unfit` matches and, if the result is not NFC, all beyond ASCII."""
    text = unfit.sub(lambda found: spell(found[0]), text)
    if is_normalized("NFC", f"={text}"):  # a combining stroke would merge with the = before a value
        return text
    return _NOT_ASCII.sub(lambda found: spell(found[0]), text)


def escape(text: str) -> str:
    """Write a text as a MISC value, with UD's escapes."""
    return spell_out(text, _NOT_IN_MISC, _misc_escape)


def _misc_escape(character: str) -> str:
    code = ord(character)
    return "\\" + _ESCAPES.get(character, f"u{code:04X}" if code <= 0xFFFF else f"U{code:08X}")


def unescape(value: str) -> str:
    return re.sub(
        # Escapes of surrogates are left alone, since they are not characters.
        r"\\([strnp\\]|u(?![dD][89a-fA-F])[0-9A-Fa-f]{4}|U00(?:0[1-9A-F]|10)[0-9A-F]{4})",
        lambda found: _UNESCAPES.get(found[1]) or chr(int(found[1][1:], 16)),
        value,
    )


def misc_items(misc: str) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in misc.split("|"))


def drop_misc_items(misc: str, prefixes: tuple[str, ...]) -> str:
    return "|".join(item for item in misc.split("|") if not item.startswith(prefixes)) if misc else ""


def surface_tokens(sentence: Sentence) -> Iterator[tuple[Token | Word, list[Word]]]:
    """Yield each token as it is written in the text, with its words."""
    multiword = {token.first: token for token in sentence.tokens}
    covered = 0
    for index, word in enumerate(sentence.words):
        if index in multiword:
            covered = multiword[index].last + 1
            yield multiword[index], sentence.words[index:covered]
        elif index >= covered:
            yield word, [word]


def word_spans(form: str, words: Sequence[Word], start: int) -> list[tuple[int, int]]:
    """Share a token's characters among its words, by their lengths. Each word gets at least one."""
    lengths = enumerate(accumulate(len(word.form) for word in words[:-1]), 1)
    cuts = [
        min(max(min(length, len(form) - len(words) + count), count), len(form)) for count, length in lengths
    ]
    return list(pairwise(start + cut for cut in (0, *cuts, len(form))))


def lay_out(sentences: Sequence[Sentence]) -> str:
    """Return the text of one post's sentences, and set each word's offsets in it."""
    pieces: list[str] = []
    length, gap = 0, ""
    for sentence in sentences:
        if gap == " " and any(comment.startswith("# newpar") for comment in sentence.comments):
            gap = "\n"
        for token, words in surface_tokens(sentence):
            after = " "
            if "Space" in token.misc:
                items = misc_items(token.misc)
                gap += unescape(items.get("SpacesBefore", ""))
                after = "" if items.get("SpaceAfter") == "No" else unescape(items.get("SpacesAfter", " "))
            pieces += (gap, token.form)
            start = length + len(gap)
            length, gap = start + len(token.form), after
            if len(words) == 1:
                words[0].start, words[0].end = start, length
            else:
                for word, span in zip(words, word_spans(token.form, words, start), strict=True):
                    word.start, word.end = span
    if sentences and "SpacesAfter=" in token.misc:
        pieces.append(gap)
    return "".join(pieces)
