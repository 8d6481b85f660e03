"""Describes genes: `number[he,noun,same]` is "the anaphor is a pronoun like he, ... their numbers agree".

A heuristic's `phrases` list the clauses for each of its votes. These forms each take the gene's next label:

    a.NAME, c.NAME     an attribute of the anaphor or of the candidate
    pair.NAME          a feature of the two, or of a chain as chain.NAME
    ? STATEMENT        "yes" or "no"
    # PHRASE           a band of a number
    = PLURAL           an agreement: "= numbers"
    $ PHRASE           a word
    : A=TEXT; B=TEXT   one of some labels

Any other clause is used unchanged.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from evocoref.rules.catalogue import Catalogue
from evocoref.rules.condition import Condition
from evocoref.rules.feature import BLANK, NO
from evocoref.rules.sentences import described, joined
from evocoref.voting import Attribute, Heuristic
from evocoref.voting.phrases import denied

_SLOT = re.compile(r"(?:[ac]|pair|chain)\.\w+$|[?#=$:] ")
_UNKNOWN = "?"
_AGREEMENTS = {"same": "their {} agree", "differ": "their {} clash", "unknown": "one of their {} is unknown"}
_SIDES = {"a": "anaphor", "c": "candidate"}


class GenePhrases:
    def __init__(self, heuristics: Sequence[Heuristic], declarations: Mapping[str, Attribute]) -> None:
        self._heuristics, self._declarations = {h.name: h for h in heuristics}, declarations
        self._phrases: dict[str, str] = {}

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._declarations)

    def __call__(self, gene: str) -> str:
        if gene not in self._phrases:
            self._phrases[gene] = self.from_clauses(gene) or self._from_description(gene)
        return self._phrases[gene]

    def _from_description(self, gene: str) -> str:
        name, _, labels = gene.removesuffix("]").partition("[")
        if name not in self._heuristics:
            return "a link must score more than this" if gene == "threshold" else ""
        description = self._heuristics[name].description.removesuffix(".")
        description = description[:1].lower() + description[1:] if description[1:2].islower() else description
        return f"{description}: {labels.replace(',', ', ')}" if labels and description else description

    def from_clauses(self, gene: str) -> str:
        """Describe a gene by its heuristic's clauses, or return "" if they do not fit its labels."""
        name, _, written = gene.removesuffix("]").partition("[")
        phrases = self._heuristics[name].phrases if name in self._heuristics else {}
        part, _, rest = written.partition(",")
        clauses, written = (
            (phrases[part], rest) if part and part in phrases else (phrases.get("", ()), written)
        )
        # A label may itself be a comma, or hold one, as "Fem,Masc" does.
        labels = (
            re.findall(r"(?:^|,)(,(?=,|$)|(?:[A-Z][a-z]{2,3},(?=Fem|Masc|Neut))*[^,]*)", written)
            if written
            else []
        )
        slots = list(filter(_SLOT.match, clauses))
        words = [place for place, slot in enumerate(slots) if self._takes_any_word(slot)]
        if words and (surplus := len(labels) - len(slots)) > 0:  # a word that a tokeniser left a comma in
            parts_of_word = slice(words[0], words[0] + surplus + 1)
            labels[parts_of_word] = [",".join(labels[parts_of_word])]
        if len(labels) != len(slots):
            return ""
        parts = (self._filled(clause, labels.pop(0)) if _SLOT.match(clause) else clause for clause in clauses)
        return joined(list(dict.fromkeys(filter(None, parts))))

    def _takes_any_word(self, slot: str) -> bool:
        declared = self._declarations.get(slot[2:]) if slot[:2] in ("a.", "c.") else None
        return slot[0] == "$" or bool(declared and declared.default == "" and not declared.values)

    def _filled(self, clause: str, label: str) -> str:
        sign, text = clause[0], clause[2:]
        if sign == "?":
            return denied(text) if label == NO else text
        if sign == "#":
            return f"{text} is {label}"
        if sign == "=":
            return _AGREEMENTS.get(label, f"their {{}} are {label}").format(text)
        if sign == "$":
            return f"{text} is missing" if label == _UNKNOWN else f'{text} is "{label}"'
        if sign == ":":
            return dict(option.split("=", 1) for option in text.split("; ")).get(label, label)
        side, _, name = clause.partition(".")
        feature = self._catalogue.get(f"{_SIDES.get(side, side)}.{name}")
        if feature is None:
            return f"{name} is {label}"
        if feature.declared.kind == "number":
            return f"{feature.declared.describe(feature.subject)} is {label}"
        return described(Condition(feature.name, (BLANK if label == _UNKNOWN else label,)), feature)
