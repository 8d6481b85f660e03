"""Conditions in plain English."""

import re
from collections.abc import Sequence
from itertools import takewhile

from evocoref.rules.condition import Condition
from evocoref.rules.feature import BLANK, NO, YES, Feature
from evocoref.voting.phrases import denied, listed, statement

_VERBS = (" is ", " are ", " has ")
_SUBJECT = re.compile(r"the (?:anaphor|candidate) (?=is |has |does )")
_ARTICLES = ("a", "an", "the", "no")


def clause(conditions: Sequence[tuple[Condition, Feature]]) -> str:
    """What must hold for a rule to vote: "the anaphor is a name, and their numbers do not clash"."""
    return joined([described(condition, feature) for condition, feature in conditions]) or "any link is made"


def joined(parts: Sequence[str]) -> str:
    parts = _with_shared_subjects(parts)
    if len(parts) < 2:
        return "".join(parts)
    separator = "; " if any(", " in part or " and " in part for part in parts) else ", "
    return f"{separator.join(parts[:-1])}{separator}and {parts[-1]}"


def _with_shared_subjects(parts: Sequence[str]) -> list[str]:
    """State the subject once for clauses in a row: "the anaphor is a name and is a subject"."""
    shared: list[str] = []
    for part in parts:
        found, last = _SUBJECT.match(part), shared[-1] if shared else ""
        if found and last.startswith(found[0]) and _SUBJECT.match(last) and "," not in last:
            shared[-1] += f" and {part[found.end() :]}"
        else:
            shared.append(part)
    return shared


def described(condition: Condition, feature: Feature) -> str:
    declared, values, negated = feature.declared, condition.values, condition.negated
    phrase = declared.describe(feature.subject)
    if not values:
        return f"{phrase} is {_bounds(condition)}"
    if declared.kind == "number":
        return f"{phrase} is {'not ' * negated}{listed(values, 'or')}"
    if declared.kind != "label":
        if {YES, NO} <= set(values):
            return "never" if negated else "in any case"
        values, negated = (YES,), negated != (NO in values)
    # Labels that have a denial of their own, such as "none", cannot share a verb with the others.
    apart = [value for value in values if value in feature.denials or value == BLANK]
    parts = _merged([_statement(feature, value) for value in values if value not in apart], negated)
    for value in apart:
        plain = _statement(feature, value)
        parts.append(feature.denials.get(value, denied(plain)) if negated else plain)
    if negated or len(parts) == 1:
        return listed(_with_shared_subjects(parts), "and")
    return f"either {listed(parts, 'or')}"


def _statement(feature: Feature, value: str) -> str:
    declared = feature.declared
    label = "" if value == BLANK and BLANK not in declared.values else value
    return statement(feature.name.rpartition(".")[2], declared, feature.subject, label)


def _merged(statements: Sequence[str], negated: bool) -> list[str]:
    """Merge statements with the same subject and verb: "X is a subject or an object"."""
    groups: dict[str, list[str]] = {}
    for text in statements:
        ends = [text.rindex(verb) + len(verb) for verb in _VERBS if verb in text.partition('"')[0]]
        groups.setdefault(text[: min(ends, default=len(text))], []).append(text)
    parts = []
    for opening, group in groups.items():
        if len(group) == 1:
            parts.append(denied(group[0]) if negated else group[0])
        elif negated:
            parts.append(f"{opening}neither {listed([text[len(opening) :] for text in group], 'nor')}")
        else:
            columns = zip(*(text.split(" ")[:-1] for text in group), strict=False)
            words = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
            shared = " ".join(words[:-1] if words[-1] in _ARTICLES else words) + " "
            parts.append(shared + listed([text[len(shared) :] for text in group], "or"))
    return parts


def _bounds(condition: Condition) -> str:
    least, most = condition.least, condition.most
    if least is None:
        return f"at most {most}" if most else "0"
    if most is None:
        return f"at least {least}"
    return f"{least}" if least == most else f"from {least} to {most}"
