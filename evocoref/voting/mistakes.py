"""Warnings about mistakes in a heuristic or a word list. Each lists the valid choices and the nearest one."""

import logging
from collections.abc import Iterable
from contextvars import ContextVar
from difflib import SequenceMatcher
from functools import cache

from evocoref.voting.attributes import Attribute

running_heuristic: ContextVar[str] = ContextVar("running_heuristic", default="a heuristic")

# The undeclared (attribute, label) pairs seen so far. They are kept because the next batch may not have them.
_occurred: set[tuple[str, str]] = set()


@cache
def warn_once(message: str) -> None:
    logging.getLogger("evocoref").warning("%s", message)


def report_mistake(what_it_does: str) -> None:
    """Log a warning that starts with the running heuristic's name and source line."""
    warn_once(f"{running_heuristic.get()} {what_it_does}")


def choices(given: object, valid: Iterable[str]) -> str:
    """A message with the valid choice that is nearest to what was given, and then all of them."""
    listed = [choice for choice in valid if choice]
    if not listed:
        return "There are none."
    wanted = str(given).casefold()
    nearest = max(listed, key=lambda choice: SequenceMatcher(None, wanted, choice.casefold()).ratio())
    return f"The nearest is {nearest!r}. The choices are: {', '.join(listed)}."


def note_occurring(name: str, declared: Attribute, labels: Iterable[str]) -> None:
    """Record labels that mentions really have, so that comparing with them gives no warning."""
    if declared.values:
        _occurred.update((name, label) for label in labels if label not in declared.values)


def check_label(name: str, declared: Attribute | None, value: object) -> None:
    """Warn if an attribute that holds labels is compared with a value that it cannot have."""
    if declared and declared.values:
        if not (isinstance(value, str) and (declared.accepts(value) or (name, value) in _occurred)):
            advice = choices(value, declared.values)
            report_mistake(f"compares {name} with {value!r}, which is not one of its values. {advice}")
    elif not isinstance(value, str):
        report_mistake(f"compares {name} with {value!r}, which never matches: a label is one string.")


def check_number(name: str, boolean: bool, value: object) -> None:
    """Warn if a boolean or numeric attribute is compared with a string."""
    if isinstance(value, str):
        advice = "is True or False: use it as it is" if boolean else "is a number: leave out the quotes"
        report_mistake(f"compares {name} with the string {value!r}, which never matches. It {advice}.")
