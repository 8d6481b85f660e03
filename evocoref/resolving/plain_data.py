"""Documents and results as JSON values, and back. Only the classes listed here are ever built."""

from dataclasses import fields, is_dataclass
from operator import attrgetter
from typing import Any

from evocoref.document import (
    Chain,
    Document,
    EmptyNode,
    Graph,
    Mark,
    Mention,
    Node,
    Post,
    Sentence,
    Token,
    Word,
)
from evocoref.resolution import Decision, Link, Option, Vote

_COLLECTIONS = (list, tuple, frozenset, dict)
_RECORDS = (Chain, Document, EmptyNode, Graph, Mark, Mention, Node, Post, Sentence, Token, Word)
_CLASSES: tuple[Any, ...] = (*_COLLECTIONS, *_RECORDS, Decision, Link, Option, Vote)
_NUMBERS = {kind: number for number, kind in enumerate(_CLASSES)}
_PARTS: dict[type, Any] = {
    kind: attrgetter(*(field.name for field in fields(kind))) if is_dataclass(kind) else iter
    for kind in _CLASSES
} | {dict: dict.items}


def encode(value: Any) -> Any:
    """A value of a listed class becomes a list: the number of its class, and then its parts."""
    if (kind := type(value)) not in _NUMBERS:
        return value
    parts = [encode(part) if type(part) in _NUMBERS else part for part in _PARTS[kind](value)]
    return [_NUMBERS[kind], *parts]


def decode(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    kind, parts = _CLASSES[value[0]], map(decode, value[1:])
    return kind(parts) if kind in _COLLECTIONS else kind(*parts)
