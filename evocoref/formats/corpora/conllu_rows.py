"""The ten columns of a CoNLL-U sentence: words, multiword tokens and empty nodes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from sys import intern

from evocoref.document import ROOT, EmptyNode, Sentence, Token, Word
from evocoref.errors import InputError
from evocoref.formats.corpora.entities import Label
from evocoref.formats.corpora.spacing import RAW_FORM, misc_items, unescape, without

Row = tuple[int, list[str]]  # a line's number and its columns

_COMPOUND_ID = re.compile(r"(\d{1,9})([-.])(\d{1,9})")
# These refer to entities by id. We renumber entities on writing, so they would point at the wrong ones.
_DROPPED_ATTRIBUTES = ("Bridge", "SplitAnte", "Split")


def read_rows(rows: Iterable[Row], source: str) -> tuple[Sentence, list[Label]]:
    """A sentence, and the Entity attributes of its nodes."""
    sentence = Sentence(0, [])
    words = sentence.words
    labels: list[Label] = []
    furthest, furthest_line = 0, 0  # the highest word that a head or a token names
    for line, columns in rows:
        if len(columns) != 10:
            raise InputError(
                source, line, f"CoNLL-U has 10 columns between tabs; this line has {len(columns)}"
            )
        if RAW_FORM in columns[9] and "." not in columns[0]:
            columns = _with_raw_form(columns)
        number, form, lemma, upos, xpos, feats, head, deprel, deps, misc = columns
        misc, brackets, entity, norm = ("", "", "", "") if misc == "_" else _split_misc(misc)
        position, reach = len(words) + len(sentence.empties), 0
        if number == str(len(words) + 1):
            if head != "_":
                if not head.isdecimal() or len(head) > 9:
                    raise InputError(source, line, f"HEAD is {head!r}: give a word's number, 0 or _")
                reach = int(head)
            words.append(
                Word(
                    form=form,
                    start=0,
                    end=0,
                    lemma="" if lemma == "_" else lemma,
                    upos="" if upos == "_" else intern(upos),
                    feats=_features(feats),
                    head=reach - 1 if reach else ROOT,
                    deprel="" if deprel == "_" else intern(deprel),
                    entity=entity,
                    norm=norm,
                    xpos="" if xpos == "_" else intern(xpos),
                    deps="" if deps == "_" else deps,
                    misc=misc,
                )
            )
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
        raise InputError(
            source, furthest_line, f"this line names word {furthest} of a sentence of {len(words)}"
        )
    return sentence, labels


def _with_raw_form(columns: list[str]) -> list[str]:
    """A line with the form that its text had, where the writer had to spell it another way."""
    form = unescape(misc_items(columns[9]).get(RAW_FORM, "")) or columns[1]
    return [columns[0], form, *columns[2:9], without(columns[9], (f"{RAW_FORM}=",)) or "_"]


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
    """The rest of MISC, and the values of Entity, NE and Norm."""
    rest, brackets, entity, norm = [], "", "", ""
    for item in misc.split("|"):
        name, _, value = item.partition("=")
        if name == "Entity":
            brackets = value
        elif name == "NE":
            entity = intern(value)
        elif name == "Norm":
            norm = unescape(value)
        elif name not in _DROPPED_ATTRIBUTES:
            rest.append(item)
    return intern("|".join(rest)), brackets, entity, norm
