"""The settings of `discover`, each named after its flag."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from numbers import Integral
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.evolution import SearchSettings
from evocoref.evolution.rules.genetic import Breeding
from evocoref.training.settings import RunSettings, settings_record, split_settings

_OF_A_RUN = ("corpus", "dev", "lang", "init", "add", "parser", "reparse", "slang", "partial", "weight")
_OF_A_SEARCH: Mapping[str, Any] = {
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
SIZE, SIZE_WITH_INIT = 50, 10
CHAINS_FROM = 100  # in a smaller set, a rule does more good in the first pass
CHAIN_SHARE = 0.15


@dataclass(frozen=True)
class Sizes:
    rules: int | None = None
    chain_rules: int | None = None  # how many of them vote in a second pass
    take: int | None = None  # the most rules that the model may have
    sample: int | None = None  # about how many links the islands see in a round

    def __post_init__(self) -> None:
        for name, least in (("rules", 2), ("chain_rules", 0), ("take", 1), ("sample", 1000)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                flag = name.replace("_", "-")
                raise EvocorefError(f"--{flag} must be a whole number from {least} up, not {value!r}")


@dataclass(frozen=True)
class DiscoverySettings:
    run: RunSettings
    search: SearchSettings
    sizes: Sizes
    events: bool | None = None  # whether verbs are mentions; else the labels decide

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "DiscoverySettings":
        if unknown := [name for name in given if name not in NAMES]:
            raise EvocorefError(f"discover has no setting {unknown[0]!r}. It has: {', '.join(NAMES)}")
        sizes = {own.name: given.get(own.name) for own in fields(Sizes)}
        run, search = split_settings({n: value for n, value in given.items() if n not in (*sizes, "events")})
        settings = cls(run, SearchSettings(**{**_OF_A_SEARCH, **search}), Sizes(**sizes), given.get("events"))
        if not run.init and settings.passes[0] < 2:
            raise EvocorefError("--chain-rules must leave at least two of --rules for the first pass")
        return settings

    @property
    def passes(self) -> tuple[int, int]:
        """How many rules to find for the first pass and for the second. A model to add to is a first pass."""
        if self.run.init:
            return 0, self.sizes.rules or SIZE_WITH_INIT
        rules, later = self.sizes.rules or SIZE, self.sizes.chain_rules
        later = round(CHAIN_SHARE * rules) * (rules >= CHAINS_FROM) if later is None else later
        return rules - later, later

    @property
    def breeding(self) -> Breeding:
        return Breeding(self.search.pc, self.search.pm, self.search.population, self.search.generations)

    def record(self) -> dict[str, Any]:
        record = settings_record(self.run, self.search) | asdict(self.sizes) | {"events": self.events}
        return {"command": "discover", **{name: record[name] for name in NAMES}}


NAMES = (*_OF_A_RUN, *_OF_A_SEARCH, *(own.name for own in fields(Sizes)), "events")
