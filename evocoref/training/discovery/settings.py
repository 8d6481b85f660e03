"""The settings of `discover`, each named after its flag."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.evolution import SearchSettings
from evocoref.evolution.rules.genetic import Breeding
from evocoref.evolution.settings import check_whole_number
from evocoref.training.settings import RunSettings, settings_record, split_settings

_RUN_SETTINGS = ("corpus", "dev", "lang", "init", "add", "parser", "reparse", "slang", "partial", "weight")
_SEARCH_DEFAULTS: Mapping[str, Any] = {
    "pc": 0.5,
    "pm": 0.9,
    "population": 40,
    "generations": 10,
    "fitness": "conll",
    "seed": 0,
    "jobs": 1,
    "backend": "processes",
    "scheduler": None,
}
_RULE_SETTINGS = ("rules", "chain_rules", "take", "sample", "events")
NAMES = (*_RUN_SETTINGS, *_SEARCH_DEFAULTS, *_RULE_SETTINGS)
RULE_COUNT, RULE_COUNT_WITH_INIT = 50, 10
CHAIN_RULES_FROM = 100  # in a smaller set, a rule does more good in the first pass
CHAIN_RULE_SHARE = 0.15


@dataclass(frozen=True)
class DiscoverySettings:
    run: RunSettings
    search: SearchSettings
    rules: int | None = None
    chain_rules: int | None = None  # how many of them vote in a second pass
    take: int | None = None  # the most rules that the model may have
    sample: int | None = None  # about how many links the islands see in a round
    events: bool | None = None  # whether verbs are mentions; by default the labels decide

    def __post_init__(self) -> None:
        for name, least in (("rules", 2), ("chain_rules", 0), ("take", 1), ("sample", 1000)):
            if (value := getattr(self, name)) is not None:
                check_whole_number(name.replace("_", "-"), value, least)
        if not self.run.init and self.passes[0] < 2:
            raise EvocorefError("--chain-rules must leave at least two of --rules for the first pass")

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "DiscoverySettings":
        run, search = split_settings({n: value for n, value in given.items() if n not in _RULE_SETTINGS})
        return cls(run, SearchSettings(**{**_SEARCH_DEFAULTS, **search}), *map(given.get, _RULE_SETTINGS))

    @property
    def passes(self) -> tuple[int, int]:
        """How many rules to find for each of the two passes. With `init`, that model is the first pass."""
        if self.run.init:
            return 0, self.rules or RULE_COUNT_WITH_INIT
        rules, second = self.rules or RULE_COUNT, self.chain_rules
        if second is None:
            second = round(CHAIN_RULE_SHARE * rules) if rules >= CHAIN_RULES_FROM else 0
        return rules - second, second

    @property
    def breeding(self) -> Breeding:
        return Breeding(self.search.pc, self.search.pm, self.search.population, self.search.generations or 0)

    def record(self) -> dict[str, Any]:
        record = settings_record(self.run, self.search) | vars(self)
        return {name: record[name] for name in NAMES}
