"""Statements about mentions, in plain English."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evocoref.voting.attributes import Attribute
from evocoref.voting.heuristics import Heuristic

# A mention always has these, so the empty label means unknown. Of any other it means that there is none.
_NEVER_ABSENT = ("person", "number", "gender", "category", "animacy", "sort", "expected", "said_to_be")
_NOT_ALWAYS_NOTED = ("predicate", "predicate_shape", "verb_form", "tense")  # only of subjects and pronouns
_WHEN_EMPTY = {
    "word_before": "{} is not a pronoun of the third person",
    "word_after": "{} is not a pronoun of the third person",
    "last_subject": "{} has no subject before it in its post",
}
_OPPOSITES = (
    (" is not ", " is "),
    (" is unknown", " is known"),
    (" has no ", " has some "),
    ("there are ", "there are no "),
    (" is ", " is not "),
    (" are ", " are not "),
    (" has ", " does not have "),
    (" follows ", " does not follow "),
    (" modifies ", " does not modify "),
    (" comes ", " does not come "),
    (" stands ", " does not stand "),
)


def statement(name: str, declared: Attribute, mention: str, label: str) -> str:
    """That a mention's attribute has a label or, if it is a boolean or a set of words, that it holds."""
    phrase = declared.describe(mention)
    if declared.kind == "boolean":
        return phrase
    if declared.kind == "words":
        return f"there are {phrase.removeprefix('the ')}"
    if label or name.endswith(_NEVER_ABSENT) or name in _NOT_ALWAYS_NOTED or not mention:
        return declared.describe(mention, label)
    return _WHEN_EMPTY.get(name, f"{{}} has no {name.replace('_', ' ')}").format(mention)


def denied(plain: str) -> str:
    """The opposite of a statement, by its first verb."""
    found = [(plain.index(verb), order) for order, (verb, _) in enumerate(_OPPOSITES) if verb in plain]
    return plain.replace(*_OPPOSITES[min(found)[1]], 1) if found else f"it is false that {plain}"


def listed(parts: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def with_phrases(heuristics: Iterable[Heuristic], phrases: Path | Mapping[str, Any]) -> tuple[Heuristic, ...]:
    """Heuristics with their clauses, from a TOML file or a mapping: parted by " | ", in a table by vote."""
    table = tomllib.loads(phrases.read_text("utf-8")) if isinstance(phrases, Path) else phrases

    def says(entry: str | dict[str, str]) -> dict[str, list[str]]:
        return {
            part: own.split(" | ") for part, own in ({"": entry} if isinstance(entry, str) else entry).items()
        }

    return tuple(replace(own, says=says(table[own.name])) if own.name in table else own for own in heuristics)
