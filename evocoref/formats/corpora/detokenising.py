"""Restoring ordinary spacing in corpora that give only words: "Hi , it 's me" becomes "Hi, it's me"."""

import re
from collections.abc import Iterable
from itertools import groupby

from evocoref.document import Word
from evocoref.formats.corpora.turns import Turn

_JOINS_PREVIOUS = re.compile(r"[.,;:!?…%)\]}”»]+|''|n['’]t|['’](s|m|d|re|ve|ll)", re.IGNORECASE)
_JOINS_NEXT = frozenset("( [ { “ « ¿ ¡ `` $ £".split())
_TIME = re.compile(r"\d\d? : \d\d")


def detokenise(turns: Iterable[Turn]) -> None:
    """Mark the words that no space follows. A speaker's straight quotation marks open and close in turn."""
    for _, speech in groupby(turns, lambda turn: turn.speaker):
        quoting = False
        for turn in speech:
            words = turn.sentence.words
            for index, word in enumerate(words):
                joins_previous = bool(_JOINS_PREVIOUS.fullmatch(word.form))
                joins_next = word.form in _JOINS_NEXT or _splits_time(words, index)
                if word.form == '"':
                    joins_previous, joins_next, quoting = quoting, not quoting, not quoting
                if joins_previous and index:
                    words[index - 1].misc = "SpaceAfter=No"
                if joins_next and index + 1 < len(words):
                    word.misc = "SpaceAfter=No"


def _splits_time(words: list[Word], index: int) -> bool:
    if words[index].form != ":" or not index:
        return False
    return bool(_TIME.fullmatch(" ".join(word.form for word in words[index - 1 : index + 2])))
