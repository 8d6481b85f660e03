"""Builds the English statements about mentions that explanations and rules show."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from evocoref.voting.attributes import Attribute
from evocoref.voting.heuristics import Heuristic

# For these attributes the empty label means "unknown". For any other it means "has none".
_NEVER_ABSENT = ("person", "number", "gender", "category", "animacy", "sort", "expected", "said_to_be")
_NOT_ALWAYS_NOTED = ("predicate", "predicate_shape", "verb_form", "tense")  # set for subjects and pronouns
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
    """State that a mention's attribute has a label, or is true, or is a non-empty set of words."""
    phrase = declared.describe(mention)
    if declared.kind == "boolean":
        return phrase
    if declared.kind == "words":
        return f"there are {phrase.removeprefix('the ')}"
    if label or name.endswith(_NEVER_ABSENT) or name in _NOT_ALWAYS_NOTED or not mention:
        return declared.describe(mention, label)
    return _WHEN_EMPTY.get(name, f"{{}} has no {name.replace('_', ' ')}").format(mention)


def denied(sentence: str) -> str:
    """Negate a statement at its first verb."""
    found = [(sentence.index(verb), order) for order, (verb, _) in enumerate(_OPPOSITES) if verb in sentence]
    return sentence.replace(*_OPPOSITES[min(found)[1]], 1) if found else f"it is false that {sentence}"


def listed(parts: Sequence[str], conjunction: str) -> str:
    """Join parts as "a, b and c"."""
    return f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def with_phrases(heuristics: Iterable[Heuristic], phrases: Path) -> tuple[Heuristic, ...]:
    """Give heuristics the clauses that describe their genes, from a TOML file.

    A heuristic's entry is a string of clauses separated by " | ", or a table of such strings by vote.
    A clause that recurs may be given by its name in the table `[CLAUSES]`.
    """
    entries = tomllib.loads(phrases.read_text("utf-8"))

    def clauses(text: str) -> list[str]:
        return [entries.get("CLAUSES", {}).get(clause, clause) for clause in text.split(" | ")]

    def described(heuristic: Heuristic) -> Heuristic:
        entry = entries[heuristic.name]
        by_vote = {"": entry} if isinstance(entry, str) else entry
        return replace(heuristic, phrases={vote: clauses(text) for vote, text in by_vote.items()})

    return tuple(described(heuristic) if heuristic.name in entries else heuristic for heuristic in heuristics)
