"""Rules as a text file that a person can read, edit and load."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from evocoref.errors import InputError
from evocoref.rules.condition import parse, spell
from evocoref.rules.rule import Rule
from evocoref.runtime.files import read_lines
from evocoref.runtime.terminal import printable
from evocoref.storage.files import atomic_write
from evocoref.voting import Sign

SECOND_PASS = "[second pass]"
SETTINGS = ("language", "with")
_WEIGHT = r"[-+−]?(?:\d+(?:\.\d*)?|\.\d+)"
_RULE = re.compile(
    rf"(?:(?P<name>\w+):\s*)?(?P<weight>{_WEIGHT})(?:\s*\(first pass (?P<first>{_WEIGHT})\))?"
    r"\s+(?:always|if\s+(?P<conditions>\S.*))"
)
_CHECKSUM = "# Checksum, by which evocoref notices your edits: "
_OPENING = """# Each rule adds its weight to the score of the links that meet its conditions. A mention takes
# its best link, if that scores above 0. Edit, add or remove lines, and give this file as --model.
"""


@dataclass
class RuleFile:
    settings: dict[str, str] = field(default_factory=dict)  # "with" names the model that has all else
    rules: dict[str, Rule] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    first_pass: dict[str, float] = field(default_factory=dict)


def write_rules(path: Path, content: RuleFile, sentences: Mapping[str, str]) -> None:
    text = _OPENING + "".join(f"{key}: {value}\n" for key, value in content.settings.items())
    for second_pass in (False, True):
        rules = {name: rule for name, rule in content.rules.items() if rule.second_pass == second_pass}
        text += f"\n{SECOND_PASS}\n" if rules and second_pass else ""
        for name, rule in rules.items():
            weight = content.weights[name]
            first = content.first_pass.get(name, weight)
            weights = f"{weight:+.3f}" + f" (first pass {first:+.3f})" * (first != weight)
            conditions = f"if {spell(rule.conditions)}" if rule.conditions else "always"
            text += f"\n# {weight:+.2f} if {printable(sentences[name])}\n{name}: {weights} {conditions}\n"
    with atomic_write(path) as file:
        file.write(f"{_CHECKSUM}{_checksum(text)}\n{text}")


def is_edited(path: Path) -> bool | None:
    """Whether a rules file has changed since we wrote it. None if it has no checksum to tell by."""
    first, _, text = path.read_text("utf-8-sig", errors="replace").partition("\n")
    return first != _CHECKSUM + _checksum(text) if first.startswith(_CHECKSUM) else None


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def read_rules(path: Path) -> RuleFile:
    content, second_pass = RuleFile(), False
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        key, _, value = line.partition(":")
        if line.lower() == SECOND_PASS:
            second_pass = True
        elif key.lower() in SETTINGS and value.strip():
            content.settings[key.lower()] = value.strip()
        elif line and not line.startswith("#"):
            try:
                _add_rule(content, line, second_pass, (str(path), number))
            except ValueError as error:
                raise InputError(path, number, str(error)) from error
    if not content.settings:
        raise InputError(path, None, 'it names no language. Add a line such as "language: en"')
    if not content.rules:
        raise InputError(path, None, "it holds no rule. Write such as: +0.5 if pair.lemma is same")
    return content


def _add_rule(content: RuleFile, line: str, second_pass: bool, place: tuple[str, int]) -> None:
    if not (found := _RULE.fullmatch(line)):
        raise ValueError(
            'expected a rule, such as "+0.5 if pair.lemma is same" or "-1 always"; '
            f'{SECOND_PASS}; "language: CODE"; "with: MODEL"; or a comment after #'
        )
    name = found["name"] or f"line_{place[1]}"
    if name in content.rules:
        raise ValueError(f"line {content.rules[name].place[1]} has the name {name} too. Change or remove one")
    weight, first = (
        float(own.replace("−", "-")) for own in (found["weight"], found["first"] or found["weight"])
    )
    if max(abs(weight), abs(first)) > (limit := Sign.RULE.value[1]):
        raise ValueError(f"a weight must be from {-limit:g} to {limit:g}")
    content.rules[name] = Rule(parse(found["conditions"] or ""), second_pass, place)
    content.weights[name] = weight
    if not second_pass:
        content.first_pass[name] = first
