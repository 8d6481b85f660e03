"""Convert documents and resolutions to JSON values, and back. Only their classes are ever built."""

from dataclasses import fields, is_dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from evocoref import document, resolution
from evocoref.resolving.decoder import PackedDecisions

_COLLECTIONS = (list, tuple, frozenset, dict)
_RECORDS = [
    value
    for module in (document, resolution)
    for value in vars(module).values()
    if isinstance(value, type) and value.__module__ == module.__name__
]
_CLASSES: tuple[Any, ...] = (*_COLLECTIONS, np.ndarray, PackedDecisions, *_RECORDS)
_NUMBERS = {kind: number for number, kind in enumerate(_CLASSES)}
_PARTS: dict[type, Any] = {
    kind: attrgetter(*(field.name for field in fields(kind))) if is_dataclass(kind) else iter
    for kind in _CLASSES
} | {dict: dict.items}


def encode(value: Any) -> Any:
    """Turn a value of a known class into a list: the number of its class, and then its parts."""
    if (kind := type(value)) not in _NUMBERS:
        return value
    if kind is np.ndarray:
        return [_NUMBERS[kind], *value.tolist()]
    parts = [encode(part) if type(part) in _NUMBERS else part for part in _PARTS[kind](value)]
    return [_NUMBERS[kind], *parts]


def decode(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    kind, parts = _CLASSES[value[0]], map(decode, value[1:])
    if kind is np.ndarray:
        return np.array(value[1:])
    return kind(parts) if kind in _COLLECTIONS else kind(*parts)
