"""What a report says of one rule, or of a heuristic of the user's own."""

from typing import NamedTuple

from evocoref.reports.breakdown import Example


class RuleRow(NamedTuple):
    name: str
    weight: float  # of its heaviest gene
    sentence: str
    worth: float  # the fitness that is lost without it
    share: float  # of the candidate links, that it votes on
    example: Example | None = None  # `chosen` is the candidate that it voted on
