"""Reading the rows of a CoNLL-U sentence: words, multiword tokens and empty nodes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from sys import intern

from evocoref.document import ROOT, EmptyNode, Sentence, Token, Word
from evocoref.errors import InputError
from evocoref.formats.corpora.entities import Label
from evocoref.formats.corpora.spacing import RAW_FORM, drop_misc_items, misc_items, unescape

Row = tuple[int, list[str]]  # a line's number and its columns

_COMPOUND_ID = re.compile(r"(\d{1,9})([-.])(\d{1,9})")
# The last three refer to entities by id. We renumber entities on writing, so they would become wrong.
_NOT_KEPT_IN_MISC = ("Entity", "NE", "Norm", "Bridge", "SplitAnte", "Split")


def read_rows(rows: Iterable[Row], source: str) -> tuple[Sentence, list[Label]]:
    """Return a sentence, and the Entity attributes of its nodes."""
    sentence = Sentence(0, [])
    words = sentence.words
    labels: list[Label] = []
    furthest, furthest_line = 0, 0  # the highest word that a head or a token names
    for line, columns in rows:
        if len(columns) != 10:
            cause = f"CoNLL-U has 10 columns between tabs; this line has {len(columns)}"
            raise InputError(source, line, cause)
        if RAW_FORM in columns[9] and "." not in columns[0]:
            columns = _with_raw_form(columns)
        number, form, *_, head, _, _, misc = columns
        misc, brackets, entity, norm = ("", "", "", "") if misc == "_" else _split_misc(misc)
        position, reach = len(words) + len(sentence.empties), 0
        if number == str(len(words) + 1):
            if head != "_":
                if not head.isdecimal() or len(head) > 9:
                    raise InputError(source, line, f"HEAD is {head!r}: give a word's number, 0 or _")
                reach = int(head)
            cells = ["" if cell == "_" else intern(cell) for cell in columns[2:9]]
            lemma, upos, xpos, feats, _, deprel, deps = cells
            word = Word(form, 0, 0, lemma, upos, _features(feats), reach - 1 if reach else ROOT, deprel)
            word.entity, word.norm, word.xpos, word.deps, word.misc = entity, norm, xpos, deps, misc
            words.append(word)
        elif not _add_token_or_empty_node(sentence, columns, misc):
            cause = f"ID {number!r} is out of order: word {len(words) + 1} is next. Is a blank line missing?"
            raise InputError(source, line, cause)
        elif "-" in number:
            reach, brackets = sentence.tokens[-1].last + 1, ""
        if reach > furthest:
            furthest, furthest_line = reach, line
        if brackets:
            labels.append((position, brackets, line))
    if furthest > len(words):
        cause = f"this line names word {furthest} of a sentence of {len(words)}"
        raise InputError(source, furthest_line, cause)
    return sentence, labels


def _with_raw_form(columns: list[str]) -> list[str]:
    """Restore a form that our writer had to escape, from `RawForm` in MISC."""
    form = unescape(misc_items(columns[9]).get(RAW_FORM, "")) or columns[1]
    return [columns[0], form, *columns[2:9], drop_misc_items(columns[9], (f"{RAW_FORM}=",)) or "_"]


def _add_token_or_empty_node(sentence: Sentence, columns: list[str], misc: str) -> bool:
    """Add a multiword token or an empty node, if the line's ID is one that can come here."""
    compound = _COMPOUND_ID.fullmatch(columns[0])
    if not compound:
        return False
    first, second, count = int(compound[1]), int(compound[3]), len(sentence.words)
    if compound[2] == "-":
        sentence.tokens.append(Token(first - 1, second - 1, columns[1], misc))
        return first == count + 1 <= second
    previous = sentence.empties[-1] if sentence.empties else EmptyNode(0, 0)
    deps = tuple(item.partition(":")[::2] for item in columns[8].split("|") if item != "_")
    sentence.empties.append(EmptyNode(first, second, deps, (*columns[:9], misc or "_")))
    return first == count and second > 0 and (first, second) > (previous.after, previous.rank)


@lru_cache(maxsize=4096)
def _features(feats: str) -> dict[str, str]:
    return dict(item.partition("=")[::2] for item in feats.split("|") if item not in ("", "_"))


def _split_misc(misc: str) -> tuple[str, str, str, str]:
    """Split MISC into its other items, and the values of Entity, NE and Norm."""
    items = misc_items(misc)
    rest = "|".join(item for item in misc.split("|") if item.partition("=")[0] not in _NOT_KEPT_IN_MISC)
    return intern(rest), items.get("Entity", ""), intern(items.get("NE", "")), unescape(items.get("Norm", ""))
