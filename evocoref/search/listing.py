"""List the people and things of a whole export."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, overload

from evocoref.errors import EvocorefError
from evocoref.formats.frames import Frame, is_frame
from evocoref.formats.writers.cells import cell
from evocoref.formats.writers.records import json_line
from evocoref.resolution import Detail, Resolution
from evocoref.resolving.calibration import checked_confidence
from evocoref.resolving.resolver import DataFrame, Resolver, load
from evocoref.runtime.terminal import printable
from evocoref.search.joining import join
from evocoref.search.names import KINDS, Spelling, ThreadNames, names_in

MIN_CONFIDENCE = 0.5  # a count is read as a fact, so each reference in it is more likely right than wrong
FORMATS = ("text", "json", "csv")
COLUMNS = {"name": str, "named": int, "referred": int, "threads": int, "aliases": str, "kind": str}
ALIASES_SHOWN = 4
SURE_VOTE = 5  # a first name, a title or a pronoun outweighs this many entity tags
_FORMS = ("name", "description", "handle", "hashtag")  # as a label, best first


@dataclass
class Entity:
    name: str = ""
    aliases: list[str] = field(default_factory=list)  # its other spellings, commonest first
    named: int = 0  # posts that write one of them
    referred: int = 0  # posts that only refer to it
    threads: int = 0
    kind: str = "other"  # or person, organisation or place
    sex: str = field(default="", repr=False)  # Masc or Fem, if a first name or a title shows it
    key: str = field(default="", repr=False)
    members: list[tuple[int, str]] = field(default_factory=list, repr=False)  # a thread, and a spelling's key

    def to_json(self) -> dict[str, Any]:
        return {column: getattr(self, column) for column in COLUMNS}

    def to_row(self) -> dict[str, Any]:
        return self.to_json() | {"aliases": "; ".join(self.aliases)}


@overload
def entities(resolutions: DataFrame, *args: Any, **options: Any) -> Any: ...


@overload
def entities(resolutions: Iterable[Resolution], *args: Any, **options: Any) -> list[Entity]: ...


def entities(  # type: ignore[misc]
    resolutions: Any,
    min_confidence: float | None = None,
    *,
    resolver: Resolver | None = None,
    columns: Mapping[str, str] | None = None,
) -> Any:
    """Return the people and things that are talked about: those with a name first, and then by their posts.

    A pandas or Polars frame of posts gives a frame. It is resolved by `resolver`, or by the default one, and
    `columns` is as in `pipe`.
    """
    threshold = checked_confidence(min_confidence, MIN_CONFIDENCE)
    if not is_frame(resolutions):
        refuse_frame_options(resolver, columns)
        return entities_among(list(map(names_in, resolutions)), threshold)
    frame = Frame(resolutions, columns or {}, "posts")
    found = entities((resolver or load()).pipe(frame.documents(), detail=Detail.CHAINS), threshold)
    return frame.new_frame([entity.to_row() for entity in found], COLUMNS)


def refuse_frame_options(resolver: Resolver | None, columns: Mapping[str, str] | None) -> None:
    if resolver or columns:
        raise EvocorefError(
            "resolver and columns apply only to a frame. For other input, give resolver.pipe(...)"
        )


def entities_among(threads: Sequence[ThreadNames], threshold: float = MIN_CONFIDENCE) -> list[Entity]:
    """Count entities across threads. A description counts only if a pronoun in another post refers to it."""
    found: defaultdict[str, Entity] = defaultdict(Entity)
    spellings: defaultdict[str, Counter[Spelling]] = defaultdict(Counter)
    listed = set()
    joined = join([thread.spellings for thread in threads])
    for number, (thread, keys) in enumerate(zip(threads, joined, strict=True)):
        for spelling in thread.spellings:
            spellings[keys[spelling.key]][spelling._replace(chain=-1)] += 1
            if spelling.form != "description":
                listed.add(keys[spelling.key])
        for key, entity in keys.items():
            found[entity].members.append((number, key))
        confident = [ref for ref in thread.references if ref.confidence >= threshold]
        named = {(keys[ref.key], ref.post) for ref in confident if ref.how == "written"}
        by_pronoun = {(keys[ref.key], ref.post) for ref in confident if ref.how == "pronoun"}
        listed |= {entity for entity, _ in by_pronoun - named}
        for entity, post in {(keys[ref.key], ref.post) for ref in confident}:
            found[entity].named += (entity, post) in named
            found[entity].referred += (entity, post) not in named
        for entity in set(keys.values()):
            found[entity].threads += 1
    for key in listed:
        found[key].key, (found[key].name, *found[key].aliases) = key, _names_best_first(spellings[key])
        found[key].kind = _kind(spellings[key])
        sexes = {spelling.sex for spelling in spellings[key]} - {""}
        found[key].sex = sexes.pop() if len(sexes) == 1 else ""
    return sorted(
        map(found.__getitem__, listed),
        key=lambda e: (not _has_name(spellings[e.key]), -e.named - e.referred, e.name, e.key),
    )


def _has_name(spellings: Counter[Spelling]) -> bool:
    """Whether an entity is mostly written as a name or a tag. Taggers take some common words for names."""
    names = Counter({s: count for s, count in spellings.items() if s.form != "description"})
    in_lower_case = sum(count for s, count in names.items() if s.form == "name" and s.text.islower())
    return 2 * names.total() >= spellings.total() and 4 * in_lower_case <= 3 * names.total()


def _kind(spellings: Counter[Spelling]) -> str:
    """Return the kind that most of an entity's spellings have. An entity tag counts for little."""
    votes = Counter[str]()
    for spelling, count in spellings.items():
        if spelling.kind or spelling.form == "description":
            votes[spelling.kind or "other"] += count * (1 if spelling.form == "description" else SURE_VOTE)
        elif spelling.sort:
            votes[KINDS.get(spelling.sort, "other")] += count
    return max(("other", *KINDS.values()), key=votes.__getitem__)


def _names_best_first(spellings: Counter[Spelling]) -> list[str]:
    """Return an entity's best name, and then one text for each of its other spellings."""
    texts, uses, forms = dict[str, Spelling](), Counter[str](), Counter[str]()
    sexed = {spelling.key for spelling in spellings if spelling.sex}
    for spelling, count in spellings.most_common():
        texts.setdefault(spelling.key, spelling)
        uses[spelling.key] += count
        forms[spelling.form] += count
    ranked = [texts[key] for key, _ in uses.most_common()]
    order = _FORMS if forms["name"] >= forms["description"] else _FORMS[1::-1] + _FORMS[2:]
    full = {s.key for s in ranked if " " in s.words and (s.key in sexed or uses[s.key] > 1)}
    label = min(ranked, key=lambda s: (_is_all_capitals(s), order.index(s.form), s.key not in full))
    return list(dict.fromkeys(spelling.text for spelling in (label, *ranked)))


def _is_all_capitals(spelling: Spelling) -> bool:
    return " " in spelling.text and spelling.text.isupper()


def check_format(to: str) -> None:
    if to not in FORMATS:
        raise EvocorefError(f"there is no format {to!r} for entities: choose text, json or csv")


def write_entities(found: Sequence[Entity], to: str, file: IO[str]) -> None:
    check_format(to)
    if to == "json":
        file.writelines(json_line(entity.to_json()) for entity in found)
    elif to == "csv":
        rows = (entity.to_row().values() for entity in found)
        csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in (COLUMNS, *rows))
    else:
        file.write("  Named  Referred  Threads  Kind          Name\n")
        for entity in found:
            more = ", …" if entity.aliases[ALIASES_SHOWN:] else ""
            aliases = f" ({', '.join(entity.aliases[:ALIASES_SHOWN])}{more})" if entity.aliases else ""
            counts = f"{entity.named:7,}{entity.referred:10,}{entity.threads:9,}"
            file.write(printable(f"{counts}  {entity.kind:<12}  {entity.name}{aliases}\n"))
