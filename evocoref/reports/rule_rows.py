"""A report's row for one rule, or for a heuristic that the user added."""

from typing import NamedTuple

from evocoref.reports.breakdown import Excerpt


class RuleRow(NamedTuple):
    name: str
    weight: float  # of its gene with the largest absolute weight
    sentence: str
    worth: float  # the fitness that is lost without it
    share: float  # the fraction of candidate links that it votes on
    example: Excerpt | None = None  # `chosen` is the candidate that it voted on
