"""The people and things of a whole export."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from evocoref.errors import EvocorefError
from evocoref.formats.writers.cells import cell
from evocoref.formats.writers.records import json_line
from evocoref.resolution import Resolution
from evocoref.resolving.calibration import checked_confidence
from evocoref.runtime.terminal import printable
from evocoref.search.joining import join
from evocoref.search.names import Spelling, ThreadNames, names_in

MIN_CONFIDENCE = 0.5  # a count is read as a fact, so each reference in it is more likely right than wrong
FORMATS = ("text", "json", "csv")
COLUMNS = ("name", "named", "referred", "threads", "aliases")
ALIASES_SHOWN = 4
_FORMS = ("name", "description", "handle", "hashtag")  # as a label, best first


@dataclass
class Entity:
    name: str = ""
    aliases: list[str] = field(default_factory=list)  # its other spellings, commonest first
    named: int = 0  # posts that write one of them
    referred: int = 0  # posts that only refer to it
    threads: int = 0
    key: str = field(default="", repr=False)
    members: list[tuple[int, str]] = field(default_factory=list, repr=False)  # a thread, and a spelling's key

    def to_json(self) -> dict[str, Any]:
        return {column: getattr(self, column) for column in COLUMNS}


def entities(resolutions: Iterable[Resolution], min_confidence: float | None = None) -> list[Entity]:
    """Who and what is talked about, with the most posts first."""
    least = checked_confidence(min_confidence, MIN_CONFIDENCE)
    return entities_among(list(map(names_in, resolutions)), least)


def entities_among(threads: Sequence[ThreadNames], least: float = MIN_CONFIDENCE) -> list[Entity]:
    """A mere description is listed only if a pronoun in another post refers to it."""
    found: defaultdict[str, Entity] = defaultdict(Entity)
    spellings: defaultdict[str, Counter[Spelling]] = defaultdict(Counter)
    listed = set()
    for number, (thread, keys) in enumerate(
        zip(threads, join([own.spellings for own in threads]), strict=True)
    ):
        for own in thread.spellings:
            spellings[keys[own.key]][own._replace(chain=-1, sort="")] += 1
            if own.form != "description":
                listed.add(keys[own.key])
        for key, entity in keys.items():
            found[entity].members.append((number, key))
        sure = [own for own in thread.references if own.confidence >= least]
        named = {(keys[own.key], own.post) for own in sure if own.how == "written"}
        by_pronoun = {(keys[own.key], own.post) for own in sure if own.how == "pronoun"}
        listed |= {entity for entity, _ in by_pronoun - named}
        for entity, post in {(keys[own.key], own.post) for own in sure}:
            found[entity].named += (entity, post) in named
            found[entity].referred += (entity, post) not in named
        for entity in set(keys.values()):
            found[entity].threads += 1
    for key in listed:
        found[key].key, (found[key].name, *found[key].aliases) = key, _texts(spellings[key])
    return sorted(
        map(found.__getitem__, listed), key=lambda own: (-own.named - own.referred, own.name, own.key)
    )


def _texts(spellings: Counter[Spelling]) -> list[str]:
    """The label, and then one way of writing each other spelling."""
    texts, uses, forms = dict[str, Spelling](), Counter[str](), Counter[str]()
    sexed = {own.key for own in spellings if own.sex}
    for own, count in spellings.most_common():
        texts.setdefault(own.key, own)
        uses[own.key] += count
        forms[own.form] += count
    ranked = [texts[key] for key, _ in uses.most_common()]
    order = _FORMS if forms["name"] >= forms["description"] else _FORMS[1::-1] + _FORMS[2:]
    full = {own.key for own in ranked if " " in own.words and (own.key in sexed or uses[own.key] > 1)}
    label = min(ranked, key=lambda own: (_is_shouted(own), order.index(own.form), own.key not in full))
    return list(dict.fromkeys(own.text for own in (label, *ranked)))


def _is_shouted(spelling: Spelling) -> bool:
    return " " in spelling.text and spelling.text.isupper()


def check_format(to: str) -> None:
    if to not in FORMATS:
        raise EvocorefError(f"there is no format {to!r} for entities: choose text, json or csv")


def write_entities(found: Sequence[Entity], to: str, file: IO[str]) -> None:
    check_format(to)
    if to == "json":
        file.writelines(json_line(entity.to_json()) for entity in found)
    elif to == "csv":
        rows = ((own.to_json() | {"aliases": "; ".join(own.aliases)}).values() for own in found)
        csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in (COLUMNS, *rows))
    else:
        file.write("  Named  Referred  Threads  Name\n")
        for own in found:
            more = ", …" if own.aliases[ALIASES_SHOWN:] else ""
            aliases = f" ({', '.join(own.aliases[:ALIASES_SHOWN])}{more})" if own.aliases else ""
            file.write(printable(f"{own.named:7,}{own.referred:10,}{own.threads:9,}  {own.name}{aliases}\n"))
