"""Writes docs/attributes.md from the declarations. Run it after you change one."""

from collections.abc import Mapping
from pathlib import Path

from evocoref import registry
from evocoref.linguistics import Grammar, TextProfile
from evocoref.rules.chain_features import CHAIN_FEATURES
from evocoref.rules.pair_features import PAIR_FEATURES
from evocoref.voting import Attribute
from evocoref.voting.attributes import declared_on
from evocoref.voting.profile import CandidatePlace

PAGE = Path(__file__).parents[1] / "docs" / "attributes.md"
LANGUAGES = ("en", "es")
MENTION = "the mention"

INTRODUCTION = """\
# Attributes

What a [heuristic](plugins.md#your-own-heuristics) can ask about a mention in text, as in `candidate.number`.
`python scripts/attribute_reference.py` writes this page from the declarations.

A label is a string, and is empty where it is unknown or does not apply. Words are in lower case, and a
phrase's content words have no accents. A position counts words from the start of the document, and is -1
where there is no such word. A mention's *group* is the mentions that exact names, appositions and
participants link it to before any vote.

A plugin can add [attributes and values](plugins.md#your-own-attributes-and-values).
"""
IN_RULES = """\
A [rule](rules.md#the-rules-file) asks about `anaphor.NAME` and `candidate.NAME` above, except positions and
words that only identify someone. It also has these. Those of `chain` need the second pass.
"""


def page() -> str:
    common, of_candidate = declared_on(TextProfile), declared_on(CandidatePlace)
    parts = [INTRODUCTION, "## Of every mention\n", _attribute_table(common, MENTION)]
    parts += ["## Of a candidate\n", _attribute_table(of_candidate, "the candidate")]
    parts += ["## In rules\n", IN_RULES, _feature_table(), "## Values\n"]
    for name, declared in {**common, **of_candidate}.items():
        if declared.values:
            parts += [f"### `{name}`\n", _value_table(declared.values)]
            if declared.also:
                parts.append("The other values that Universal Dependencies allows are valid too.\n")
    for code in LANGUAGES:
        parts += _language_section(code, common)
    return "\n".join(parts)


def _language_section(code: str, common: Mapping[str, Attribute]) -> list[str]:
    language = registry.language(code)
    assert isinstance(language.grammar, Grammar)
    declarations = language.grammar.declarations
    parts = [f"## Added by {language.name}\n"]
    if added := {name: declared for name, declared in declarations.items() if name not in common}:
        parts.append(_attribute_table(added, MENTION))
    for name, declared in declarations.items():
        inherited = common[name].values if name in common else {}
        if values := {value: phrase for value, phrase in declared.values.items() if value not in inherited}:
            parts += [f"### `{name}` in {language.name}\n", _value_table(values)]
    return parts


def _attribute_table(declarations: Mapping[str, Attribute], mention: str) -> str:
    rows = ["| Attribute | Kind | Meaning |", "|---|---|---|"]
    for name, declared in declarations.items():
        kind = f"[label](#{name})" if declared.values and name in _common_names() else declared.kind
        rows.append(f"| `{name}` | {kind} | {declared.describe(mention)} |")
    return "\n".join(rows) + "\n"


def _feature_table() -> str:
    rows = ["| Feature | Values | Meaning |", "|---|---|---|"]
    for feature in (*PAIR_FEATURES, *CHAIN_FEATURES):
        declared = feature.declared
        values = ", ".join(f"`{value}`" for value in declared.values) or declared.kind
        rows.append(f"| `{feature.name}` | {values} | {declared.describe('').removesuffix(',')} |")
    return "\n".join(rows) + "\n"


def _common_names() -> set[str]:
    return {*declared_on(TextProfile), *declared_on(CandidatePlace)}


def _value_table(values: Mapping[str, str]) -> str:
    rows = [f"| `{value}` | {phrase.format(MENTION)} |" for value, phrase in values.items()]
    return "\n".join(["| Value | Meaning |", "|---|---|", *rows]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
