"""A model: the weight of each gene, stored as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evocoref import registry
from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.files import read_pieces
from evocoref.runtime.user_code import UserPart
from evocoref.storage.files import atomic_write
from evocoref.storage.upgrades.records import MODEL_FORMAT, upgrade_model

if TYPE_CHECKING:
    from evocoref.language import Language
    from evocoref.rules.rule import Rule
    from evocoref.voting import VoteSet

_TABLES = ("weights", "first_pass", "calibration")
_FIELDS = {"lang": str, "heuristics": str, "votes": list, "set_version": int, "trained_on": dict}
MAX_WEIGHT = 30  # the kernel holds a weight in 16 bits


@dataclass(frozen=True)
class Model:
    lang: str
    heuristics: str  # the name of the set
    weights: Mapping[str, float]
    votes: Sequence[str] = ()  # the heuristics that were on
    set_version: int = 1
    trained_on: Mapping[str, Any] = field(default_factory=dict)
    path: Path | None = field(default=None, compare=False)
    first_pass: Mapping[str, float] = field(default_factory=dict)  # empty unless there is a second pass
    calibration: Mapping[str, float] = field(default_factory=dict)  # of confidences; empty for the default
    rules: Mapping[str, "Rule"] = field(default_factory=dict)  # each is a gene, beside those of the set
    grammar: Mapping[str, Any] = field(default_factory=dict)  # learned, for a language without a plugin

    @property
    def first_pass_weights(self) -> Mapping[str, float]:
        """The weights that build the chains for a second pass, or `weights` if the model has one pass."""
        return self.first_pass or self.weights

    @classmethod
    def load(cls, name: str | PathLike[str]) -> "Model":
        """Load a shipped model by name, a `model.json`, a folder that holds one, or a file of rules."""
        path = find_model(name)
        return cls._from_rules(path) if is_rule_file(path) else cls._from_record(read_record(path), path)

    @classmethod
    def _from_record(cls, record: dict[str, Any], path: Path) -> "Model":
        record, expected = upgrade_model(record, path), _FIELDS | dict.fromkeys(_TABLES, dict)
        for key, kind in expected.items():
            if not isinstance(record.get(key), kind):
                raise InputError(
                    path, None, f'"{key}" is missing or is not a {kind.__name__}. Evolve the model again'
                )
        for gene, weight in (item for table in _TABLES for item in record[table].items()):
            if type(weight) not in (int, float) or not abs(weight) <= MAX_WEIGHT:
                raise InputError(path, None, f"the weight of {gene} must be a number within ±{MAX_WEIGHT}")
        record["votes"] = list(map(str, record["votes"]))
        model = cls(**{key: record[key] for key in expected}, path=path)
        try:
            model = replace(model, rules=_stored_rules(record, path), grammar=dict(record.get("grammar", {})))
            if model.grammar:
                model.language()
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(path, None, f'its "rules" or "grammar" cannot be read: {error}') from error
        return model

    @classmethod
    def _from_rules(cls, path: Path) -> "Model":
        from evocoref.rules.rule import RULES
        from evocoref.rules.rule_file import read_rules

        content = read_rules(path)
        base = cls(content.settings.get("language", ""), RULES, {}, path=path)
        if other := content.settings.get("with"):
            beside = path.parent / other
            beside = beside / "model.json" if beside.is_dir() else beside
            if is_rule_file(beside) or not (beside.exists() or other in shipped_models()):
                cause = "must name a shipped model, or a model.json by its path from this file"
                raise InputError(path, None, f'"with" {cause}, not {other}')
            base = cls.load(beside if beside.exists() else other)
        elif base.lang not in registry.installed(registry.LANGUAGES):
            base = replace(base, grammar={"pronouns": {}})
        weights, first_pass = (
            {gene: weight for gene, weight in table.items() if gene not in base.rules}
            for table in (base.weights, base.first_pass_weights)
        )
        two_passes = base.first_pass or any(rule.second_pass for rule in content.rules.values())
        first_pass = first_pass | content.first_pass if two_passes else {}
        if two_passes and not first_pass:
            raise InputError(path, None, "no rule is above [second pass], so there are no chains to build on")
        votes = [*(name for name in base.votes if name not in base.rules), *content.rules]
        weights |= content.weights
        return replace(base, weights=weights, votes=votes, first_pass=first_pass, rules=content.rules)

    def language(self) -> "Language":
        if self.grammar:
            return registry.any_language(self.lang, self.grammar)
        return registry.language(self.lang)

    def save(self, path: Path) -> None:
        record = {
            "format_version": MODEL_FORMAT,
            "lang": self.lang,
            "heuristics": self.heuristics,
            "set_version": self.set_version,
            "trained_on": self.trained_on,
            "votes": list(self.votes),
            "calibration": self.calibration,
            "weights": self.weights,
            "first_pass": self.first_pass,
        }
        if self.rules:
            record["rules"] = {name: rule.to_json() for name, rule in self.rules.items()}
        if self.grammar:
            record["grammar"] = self.grammar
        with atomic_write(path) as file:
            file.write(json.dumps(record, indent=1, ensure_ascii=False) + "\n")

    def vote_set(self, add: Sequence[Path | UserPart] = (), off: Sequence[str] = ()) -> "VoteSet":
        """The heuristics that this model weighs, from the version of the set on which it was evolved."""
        from evocoref.voting.heuristics import heuristic_of

        current = registry.vote_set(self.language(), self.heuristics, add, off, self.rules)
        votes = next((old for old in current.earlier if old.version == self.set_version), current)
        weighted = dict.fromkeys(map(heuristic_of, self.weights))
        known = {heuristic.name for heuristic in votes.heuristics}.union(off)
        where = f"the {self.lang} set {self.heuristics!r}"
        evolved_on = f"it was evolved on version {self.set_version} of {where}"
        source = self.path or "the model"
        if self.set_version > current.version:
            cause = f"{evolved_on}, and {current.version} is installed"
            raise InputError(source, None, f"{cause}. Upgrade evocoref and its plugins")
        if votes.version != self.set_version:
            cause = f"{evolved_on}, which is now at {votes.version}"
        elif unknown := [name for name in weighted if name not in known]:
            cause = (
                f"it has genes of {', '.join(unknown[:5])}, which {where} lacks. "
                "If they are your own, give their file with --add or install their package"
            )
        elif unweighted := [name for name in self.votes if name not in weighted]:
            cause = f"it has no weight for {', '.join(unweighted[:5])}"
        elif not (used := tuple(h for h in votes.heuristics if h.name in weighted)):
            cause = "none of its heuristics is on"
        else:
            return replace(votes, heuristics=used)
        fix = "Otherwise evolve it again"
        raise InputError(source, None, f"its genes do not match the plugin: {cause}. {fix}")


def _stored_rules(record: Mapping[str, Any], path: Path) -> dict[str, "Rule"]:
    if "rules" not in record:
        return {}
    from evocoref.rules.rule import Rule

    return {name: Rule.from_json(rule, f"{path}, {name}") for name, rule in record["rules"].items()}


def is_rule_file(path: Path) -> bool:
    return path.suffix.lower() == ".txt"


def open_model(path: Path) -> Model | dict[str, Any]:
    """Load the model in a file, or return its JSON record if only a plugin can open it."""
    if is_rule_file(path):
        return Model.load(path)
    record = read_record(path)
    return record if record.get("resolver") else Model._from_record(record, path)


def shipped_models() -> list[str]:
    return [model for language in registry.languages().values() for model in language.models]


def find_model(name: str | PathLike[str]) -> Path:
    """Find the file that a model's name stands for. A shipped name wins: write `./es` for a folder called so.

    A folder stands for its `model.json` or, if that may have been edited, its `rules.txt`.
    """
    code = name.partition("-")[0] if isinstance(name, str) else ""
    if code in registry.installed(registry.LANGUAGES) and name in registry.language(code).models:
        return registry.language(code).models[str(name)]
    path = Path(name)
    if path.is_dir() and not (path / "model.json").is_file():
        raise InputError(path, None, "no model.json here. Name a folder that training wrote")
    if not path.exists():
        raise EvocorefError(
            f"there is no model {str(name)!r}. Give a run folder, or one of {', '.join(shipped_models())}"
        )
    if (rules := path / "rules.txt").is_file():
        from evocoref.rules.rule_file import is_edited

        if is_edited(rules) is not False:
            return rules
    return path / "model.json" if path.is_dir() else path


def read_record(path: Path) -> dict[str, Any]:
    """Read a JSON object that evocoref wrote, and that a user may have edited."""
    try:
        record = json.loads("".join(read_pieces(path, by_line=False)))
    except (ValueError, RecursionError) as error:
        cause = f"this is not valid JSON ({getattr(error, 'msg', error)})"
        raise InputError(path, getattr(error, "lineno", None), cause) from error
    if not isinstance(record, dict):
        raise InputError(path, None, "expected a JSON object, as `evocoref evolve` writes")
    return record
