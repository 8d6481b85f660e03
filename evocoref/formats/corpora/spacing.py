"""Between a post's text and its tokens: CoNLL-U's SpaceAfter, SpacesAfter and SpacesBefore."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from unicodedata import is_normalized

from evocoref.document import Sentence, Token, Word

SPACING = ("SpaceAfter=", "SpacesAfter=", "SpacesBefore=", "Offsets=")
RAW_FORM = "RawForm"  # the MISC item for a form that the FORM column cannot hold as it is
# What drives a terminal or breaks a line, and what UD's validator takes for a fault of encoding.
UNSAFE = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffd"

_ESCAPES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}
_UNESCAPES = {code: character for character, code in _ESCAPES.items()}
_NOT_IN_MISC = re.compile(rf"[\s|=\\{UNSAFE}]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def escaped(text: str, unfit: re.Pattern[str], spell: Callable[[str], str]) -> str:
    """Text with its unfit characters spelled out. If that is not NFC, so are all beyond ASCII."""
    text = unfit.sub(lambda found: spell(found[0]), text)
    if is_normalized("NFC", f"={text}"):  # a stroke would combine even with the = before a value
        return text
    return _NOT_ASCII.sub(lambda found: spell(found[0]), text)


def escape(text: str) -> str:
    """Text as a MISC value, with UD's escapes."""
    return escaped(text, _NOT_IN_MISC, _misc_escape)


def _misc_escape(character: str) -> str:
    code = ord(character)
    return "\\" + _ESCAPES.get(character, f"u{code:04X}" if code <= 0xFFFF else f"U{code:08X}")


def unescape(value: str) -> str:
    return re.sub(
        # Half a surrogate pair is no character.
        r"\\([strnp\\]|u(?![dD][89a-fA-F])[0-9A-Fa-f]{4}|U00(?:0[1-9A-F]|10)[0-9A-F]{4})",
        lambda found: _UNESCAPES.get(found[1]) or chr(int(found[1][1:], 16)),
        value,
    )


def misc_items(misc: str) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in misc.split("|"))


def without(misc: str, prefixes: tuple[str, ...]) -> str:
    return "|".join(item for item in misc.split("|") if not item.startswith(prefixes)) if misc else ""


def surface_tokens(sentence: Sentence) -> Iterator[tuple[Token | Word, list[Word]]]:
    """Each token as written, with its words."""
    multiword = {token.first: token for token in sentence.tokens}
    covered = 0
    for index, word in enumerate(sentence.words):
        if index in multiword:
            covered = multiword[index].last + 1
            yield multiword[index], sentence.words[index:covered]
        elif index >= covered:
            yield word, [word]


def word_spans(form: str, words: Sequence[Word], start: int) -> list[tuple[int, int]]:
    """The offsets of a token's words. Each takes its own length, leaving a character for each later one."""
    lengths = enumerate(accumulate(len(word.form) for word in words[:-1]), 1)
    cuts = [
        min(max(min(length, len(form) - len(words) + count), count), len(form)) for count, length in lengths
    ]
    return list(pairwise(start + cut for cut in (0, *cuts, len(form))))


def lay_out(sentences: Sequence[Sentence]) -> str:
    """The text of one post's sentences. Sets each word's offsets in it."""
    pieces: list[str] = []
    length, gap = 0, ""
    for sentence in sentences:
        if gap == " " and any(comment.startswith("# newpar") for comment in sentence.comments):
            gap = "\n"
        for token, words in surface_tokens(sentence):
            after = " "
            if token.misc == "SpaceAfter=No":
                after = ""
            elif "Space" in token.misc:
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
