"""A feature is what a condition asks about: an attribute of either mention, or a fact about the two."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.voting import Attribute, Candidates, Labels, Mentions

BLANK = "none"  # how a rule spells the empty label
NO, YES = "no", "yes"

Reader = Callable[[Mentions, Candidates], Any]


@dataclass(frozen=True, eq=False)
class Feature:
    name: str  # as a rule spells it: "anaphor.type"
    declared: Attribute
    read: Reader
    subject: str = ""  # what stands for {} in its phrases
    denials: Mapping[str, str] = field(default_factory=dict)  # where "not" alone would read badly
    second_pass: bool = False

    @property
    def key(self) -> str:
        """Its name, less the "anaphor." or "candidate." of an attribute."""
        return self.name.partition(".")[2] if self.subject else self.name

    def values(self, anaphor: Mentions, candidate: Candidates) -> Labels | NDArray:
        """For each edge, a label or a whole number."""
        remembered = candidate.graph.remembered
        if self not in remembered:
            remembered[self] = as_labels_or_numbers(self.read(anaphor, candidate))
        return remembered[self]


def as_labels_or_numbers(column: Any) -> Labels | NDArray:
    if isinstance(column, Labels):
        return Labels(column.codes, [name or BLANK for name in column.names])
    column = np.asarray(getattr(column, "known", column))  # of a set of words, whether it has any
    if column.dtype == bool:
        return Labels(column.view(np.uint8), (NO, YES))
    return np.rint(100 * column).astype(np.int32) if column.dtype.kind == "f" else column


def fact(statement: str, denial: str = "") -> Callable[[Reader], Feature]:
    """Declare a boolean feature of the pair, named after its function."""
    denials = {YES: denial} if denial else {}
    return lambda read: Feature(f"pair.{read.__name__}", Attribute(statement, False), read, denials=denials)


def amount(phrase: str) -> Callable[[Reader], Feature]:
    """Declare a numeric feature of the pair, named after its function."""
    return lambda read: Feature(f"pair.{read.__name__}", Attribute(phrase, 0), read)


def choice(phrase: str, **statements: str | tuple[str, str]) -> Callable[[Reader], Feature]:
    """Declare a feature with a statement for each label, and perhaps its denial. `none` is the empty one."""
    values = {label: text if isinstance(text, str) else text[0] for label, text in statements.items()}
    denials = {label: text[1] for label, text in statements.items() if not isinstance(text, str)}
    declared = Attribute(phrase, "", values)
    return lambda read: Feature(f"pair.{read.__name__}", declared, read, denials=denials)


def features_in(names: Mapping[str, object]) -> list[Feature]:
    return [value for value in names.values() if isinstance(value, Feature)]
