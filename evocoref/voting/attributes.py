"""Declarations of mention attributes: a description of each, and its possible values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Any


@dataclass(frozen=True)
class Attribute:
    """An attribute's description and values. In each phrase, {} stands for the mention: "{} is a subject"."""

    phrase: str
    default: Any = ""
    values: Mapping[str, str] = field(default_factory=dict)  # value: phrase. Empty if any value is valid.
    also: str = ""  # a regular expression for values that are valid, but not worth listing

    @property
    def kind(self) -> str:
        """One of "label", "boolean", "number" and "words"."""
        return {str: "label", bool: "boolean", frozenset: "words"}.get(type(self.default), "number")

    def accepts(self, label: str) -> bool:
        """Whether the attribute can have this label. The empty label (unknown) is always valid."""
        return not (label and self.values) or label in self.values or bool(re.fullmatch(self.also, label))

    def describe(self, mention: str, value: object = None) -> str:
        """The attribute in plain words or, given a value, a statement: "the candidate is a subject"."""
        if isinstance(value, str) and value in self.values:
            return self.values[value].format(mention)
        phrase = self.phrase.format(mention)
        if value is None:
            return phrase
        if self.kind == "boolean":
            return phrase if value else f"it is false that {phrase}"
        if isinstance(value, str):
            return f'{phrase} is "{value}"' if value else f"{phrase} is unknown"
        return f"{phrase} is {value}"

    def extended(self, values: Mapping[str, str], also: str = "") -> "Attribute":
        """A copy that accepts more values."""
        return replace(self, values={**self.values, **values}, also="|".join(filter(None, (self.also, also))))


def attribute(
    phrase: str, default: Any = "", *, values: Mapping[str, str] | None = None, also: str = ""
) -> Any:
    """Declare a field of a profile. Its default shows its kind: a string, boolean, number or frozenset.

    `phrase` names it ("the number of {}") or, for a boolean, states it ("{} is quoted"). `values` gives each
    possible label a statement. `also` is a regular expression for other valid labels.
    """
    return field(default=default, metadata={Attribute: Attribute(phrase, default, values or {}, also)})


@cache
def declared_on(profile_class: type) -> Mapping[str, Attribute]:
    """The attributes that a dataclass declares, by name."""
    if not is_dataclass(profile_class):
        return {}
    declared = (item for item in fields(profile_class) if Attribute in item.metadata)
    return {item.name: item.metadata[Attribute] for item in declared}


def merged(*declarations: Mapping[str, Attribute]) -> dict[str, Attribute]:
    """Merge several sets of declarations. An attribute that is declared twice gets the values of both."""
    found: dict[str, Attribute] = {}
    for declared in declarations:
        for name, later in declared.items():
            earlier = found.setdefault(name, later)
            if earlier is not later:
                found[name] = earlier.extended(later.values, "" if later.also == earlier.also else later.also)
    return found
