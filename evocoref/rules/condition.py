"""A condition, and how conditions are spelled in a model and in a rules file."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_VALUE = rf'{_QUOTED}|[^\s,"]+'
_CONDITION = re.compile(
    rf"""(?P<feature>[\w.]+)\s*(?:
        is\s+(?P<negated>not\s+)?(?P<values>(?:{_VALUE})(?:\s*,\s*(?:{_VALUE}))*)
        | (?P<sign>[<>]=?|=)\s*(?P<number>\d{{1,9}})
        | from\s+(?P<least>\d{{1,9}})\s+to\s+(?P<most>\d{{1,9}})
    )(?:\s+and\s+(?=\S)|\s*$)""",
    re.VERBOSE,
)
_FORMS = 'FEATURE is A, B; FEATURE is not A; FEATURE >= 2; FEATURE <= 2; FEATURE from 2 to 5, joined by "and"'


class Condition(NamedTuple):
    """A feature has one of some `values` or, without any, is a number within bounds."""

    feature: str
    values: tuple[str, ...] = ()
    negated: bool = False
    least: int | None = None
    most: int | None = None

    @property
    def is_above_round(self) -> bool:
        """Whether the lower bound reads better as "more than 10" than as "at least 11"."""
        return self.least is not None and self.least > 5 and self.least % 5 == 1

    def __str__(self) -> str:
        if self.values:
            return f"{self.feature} is {'not ' * self.negated}{', '.join(map(_spelled, self.values))}"
        if self.least is None:
            return f"{self.feature} <= {self.most}" if self.most else f"{self.feature} < 1"
        if self.most is None:
            return f"{self.feature} {f'> {self.least - 1}' if self.is_above_round else f'>= {self.least}'}"
        if self.least == self.most:
            return f"{self.feature} = {self.least}"
        return f"{self.feature} from {self.least} to {self.most}"


def _spelled(value: str) -> str:
    plain = re.fullmatch(r"[\w:+]+", value) and value not in ("and", "not")
    return value if plain else json.dumps(value, ensure_ascii=not value.isprintable())


def spell(conditions: Sequence[Condition]) -> str:
    return " and ".join(map(str, conditions))


def parse(text: str) -> tuple[Condition, ...]:
    """Parse conditions that are joined by "and". A ValueError shows the first that cannot be read."""
    conditions, start, text = [], 0, text.strip()
    while start < len(text):
        if not (found := _CONDITION.match(text, start)):
            raise ValueError(f"cannot read the condition at {text[start:][:60]!r}. The forms are: {_FORMS}")
        conditions.append(_condition(found))
        start = found.end()
    return tuple(conditions)


def _condition(found: re.Match[str]) -> Condition:
    feature = found["feature"]
    if found["values"]:
        values = (
            json.loads(value) if value[0] == '"' else value for value in re.findall(_VALUE, found["values"])
        )
        return Condition(feature, tuple(values), bool(found["negated"]))
    if found["least"]:
        if int(found["least"]) > int(found["most"]):
            raise ValueError(
                f"no number is from {found['least']} to {found['most']}. Put the lower one first"
            )
        return Condition(feature, least=int(found["least"]), most=int(found["most"]))
    number = int(found["number"])
    least = {">=": number, ">": number + 1, "=": number}.get(found["sign"])
    most = {"<=": number, "<": number - 1, "=": number}.get(found["sign"])
    return Condition(feature, least=least, most=most)
