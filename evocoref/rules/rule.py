"""A rule, and the heuristic that casts its vote."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import InputError
from evocoref.rules.catalogue import OWN, Catalogue
from evocoref.rules.condition import Condition, parse, spell
from evocoref.rules.feature import BLANK, NO, YES, Feature
from evocoref.rules.sentences import clause
from evocoref.voting import Candidates, Heuristic, Labels, Mentions, Sign, VoteSet
from evocoref.voting.mistakes import choices

RULES, EVENT_RULES = "rules", "event-rules"  # the sets that have no heuristic but a model's own rules
_RULE_SET = VoteSet("Rules that `discover` found, or that someone wrote.", (), gradient={"false_new": 2.0})
RULE_SETS = {RULES: _RULE_SET, EVENT_RULES: replace(_RULE_SET, events=True)}


@dataclass(frozen=True)
class Rule:
    """It votes on each link that meets all its conditions. Without any, it votes on every link."""

    conditions: tuple[Condition, ...]
    second_pass: bool = False
    place: tuple[str, int | None] = field(default=("the model", None), compare=False)  # its file and line

    def to_json(self) -> dict[str, Any]:
        return {"pass": 1 + self.second_pass, "if": spell(self.conditions)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any], source: str) -> "Rule":
        return cls(parse(record["if"]), record["pass"] == 2, (source, None))


def rule_heuristics(rules: Mapping[str, Rule], catalogue: Catalogue) -> list[Heuristic]:
    return [_heuristic(name, rule, catalogue) for name, rule in rules.items()]


def _heuristic(name: str, rule: Rule, catalogue: Catalogue) -> Heuristic:
    checked = [(condition, _feature_of(condition, rule, catalogue)) for condition in rule.conditions]

    def fires(anaphor: Mentions, candidate: Candidates) -> NDArray:
        met = np.ones(len(anaphor), bool)
        for condition, feature in checked:
            met &= _holds(condition, feature.values(anaphor, candidate))
        return met

    sentence = clause(checked)
    return Heuristic(name, sentence, fires, Sign.RULE, second_pass=rule.second_pass, phrases={"": [sentence]})


def _holds(condition: Condition, column: Labels | NDArray) -> NDArray:
    if isinstance(column, Labels):
        wanted = [(name in condition.values) != condition.negated for name in column.names]
        return np.array(wanted, bool).take(column.codes)
    if condition.values:
        return np.isin(column, list(map(int, condition.values)), invert=condition.negated)
    return (column >= (-np.inf if condition.least is None else condition.least)) & (
        column <= (np.inf if condition.most is None else condition.most)
    )


def _feature_of(condition: Condition, rule: Rule, catalogue: Catalogue) -> Feature:
    name, feature = condition.feature, catalogue.get(condition.feature)
    if feature is None and name.startswith(OWN):
        cause = f"{name} is a heuristic of your own. Give its file with --add"
    elif feature is None:
        group = [own for own in catalogue.names if own.startswith(name.partition(".")[0] + ".")]
        cause = f"there is no feature {name!r}. {choices(name, group or catalogue.names)}"
    elif feature.second_pass and not rule.second_pass:
        cause = f"{name} needs the chains of the first pass. Move the rule below [second pass]"
    elif not (cause := "" if name.startswith(OWN) else _slip_in_values(condition, feature)):
        return feature
    raise InputError(*rule.place, cause)


def _slip_in_values(condition: Condition, feature: Feature) -> str:
    declared = feature.declared
    if declared.kind == "number":
        words = [value for value in condition.values if not value.isdecimal()]
        return f"{feature.name} is a number, not {words[0]!r}. Write such as: >= 2" if words else ""
    valid = [*declared.values, BLANK] if declared.kind == "label" else [YES, NO]
    if not condition.values:
        return f'{feature.name} is no number. Write "is" and a value, such as: is {valid[0]}'
    for value in condition.values:
        if value not in valid and not (declared.kind == "label" and declared.accepts(value)):
            return f"{value!r} is no value of {feature.name}. {choices(value, dict.fromkeys(valid))}"
    return ""
