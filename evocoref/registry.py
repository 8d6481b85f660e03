"""Loading plugins through entry points. A broken plugin is reported, and the others keep working."""

import importlib.util
import logging
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.user_code import UserPart, names_code, run_file

if TYPE_CHECKING:
    from evocoref.language import Language
    from evocoref.rules.catalogue import Catalogue
    from evocoref.rules.rule import Rule
    from evocoref.voting import Heuristic, VoteSet

LANGUAGES = "evocoref.languages"
SETS = "evocoref.sets"
HEURISTICS = "evocoref.heuristics"
FORMATS = "evocoref.formats"
WRITERS = "evocoref.writers"
COMMANDS = "evocoref.commands"
RESOLVERS = "evocoref.resolvers"
ENGINES = "evocoref.engines"
DRAWINGS = "evocoref.drawings"
GRAPH_PARSERS = "evocoref.graph_parsers"

log = logging.getLogger("evocoref")


@cache
def _entries(group: str) -> dict[str, EntryPoint]:
    """The entry points of a group, by name. Another package's replaces ours of the same name."""
    entries = sorted(entry_points(group=group), key=lambda entry: (entry.name, _package(entry) != "evocoref"))
    return {entry.name: entry for entry in entries}


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


def installed(group: str) -> list[str]:
    return list(_entries(group))


def plugin(group: str, name: str) -> Any:
    """Load the object that an entry point names."""
    entry = _entries(group)[name]
    try:
        return entry.load()
    except Exception as error:  # third-party code may fail in any way
        raise EvocorefError(
            f"the plugin {name!r} ({entry.value}) is broken: {type(error).__name__}: {error}. "
            f"Update or uninstall {_package(entry)}"
        ) from error


@cache
def _load_or_warn(group: str, name: str) -> Any:
    try:
        return language(name) if group == LANGUAGES else plugin(group, name)
    except EvocorefError as error:
        log.warning("%s", error)
        return None


@cache
def plugins(group: str) -> dict[str, Any]:
    """Load the plugins of a group, by name. A broken one is left out, with a warning."""
    found = {name: _lazy_format(group, name) or _load_or_warn(group, name) for name in installed(group)}
    return {name: loaded for name, loaded in found.items() if loaded is not None}


@dataclass
class _LazyFormat:
    """An input format whose package is imported only once the start of a file matches `pattern`."""

    name: str
    pattern: re.Pattern[str]

    def recognises(self, head: str) -> bool:
        return bool(self.pattern.search(head)) and plugin(FORMATS, self.name).recognises(head)

    def read(self, path: Path, lines: Iterable[str]) -> Iterator[Document]:
        return plugin(FORMATS, self.name).read(path, lines)


def _lazy_format(group: str, name: str) -> _LazyFormat | None:
    """Look for a format's pattern in the `formats.toml` of its package."""
    for folder in _package_folders(_entries(group)[name]) if group == FORMATS else ():
        with suppress(OSError, KeyError, TypeError, ValueError, re.error):  # without one, it loads at once
            pattern = tomllib.loads((folder / "formats.toml").read_text("utf-8"))[name]
            return _LazyFormat(name, re.compile(pattern, re.MULTILINE))
    return None


def _package_folders(entry: EntryPoint) -> list[Path]:
    """Find the top-level package of an entry point without importing it."""
    spec = importlib.util.find_spec(entry.module.partition(".")[0])
    return list(map(Path, spec.submodule_search_locations or ())) if spec else []


def languages() -> dict[str, "Language"]:
    return plugins(LANGUAGES)


def language(code: str) -> "Language":
    from evocoref.language import Language

    if code not in installed(LANGUAGES):
        raise EvocorefError(
            f"there is no plugin for the language {code!r}. Installed: {', '.join(installed(LANGUAGES))}"
        )
    found = plugin(LANGUAGES, code)
    if not isinstance(found, Language):
        raise EvocorefError(
            f"the plugin {code!r} is broken: it names a {type(found).__name__}, not a Language"
        )
    return found


def any_language(code: str, learned: Mapping[str, Any] | None = None) -> "Language":
    """Return a plugin's language, or a general one if there is no plugin or the grammar was `learned`."""
    from evocoref.language import general_language

    if learned or (code not in installed(LANGUAGES) and re.fullmatch(r"[a-z]{2,3}", code)):
        return general_language(code, learned or {})
    return language(code)


def installed_files() -> list[Path]:
    """List the code, word lists and models of the core and of the languages, without importing them."""
    languages = {folder for entry in _entries(LANGUAGES).values() for folder in _package_folders(entry)}
    folders = Path(__file__).parent, *sorted(languages)
    return [path for folder in folders for path in sorted(folder.rglob("*.*")) if ".pyc" not in path.name]


def is_graph_language(code: str | None) -> bool:
    """Whether a language's documents are semantic graphs, and not text to parse."""
    try:
        return code is not None and language(code).parsing is None
    except EvocorefError:
        return False


def vote_sets(lang: "str | Language", wanted: str = "") -> dict[str, "VoteSet"]:
    """Build a language's sets, with the heuristics and the sets that other packages add.

    Plugins' sets are loaded in alphabetical order, and none after the `wanted` one. A set that is built
    from `full` gets its earlier versions by being built from each earlier `full`.
    """
    base = language(lang) if isinstance(lang, str) else lang
    full = base.sets.get("full")
    sets = _extended_sets(base, full, wanted)
    for earlier_full in full.earlier if full else ():
        for name, earlier in _extended_sets(base, earlier_full, wanted).items():
            if name in sets and earlier.version < sets[name].version:
                sets[name] = replace(sets[name], earlier=(*sets[name].earlier, earlier))
    return sets


def _extended_sets(base: "Language", full: "VoteSet | None", wanted: str) -> dict[str, "VoteSet"]:
    """Build the sets of a language from one version of its `full` set."""
    from evocoref.voting import heuristics_in

    added = [
        module for module in plugins(HEURISTICS).values() if base.code in getattr(module, "LANGUAGES", ())
    ]
    sets = dict(base.sets)
    if full:  # without `earlier`, which a set built from it would inherit
        sets["full"] = replace(full, heuristics=heuristics_in(full.heuristics, *added), earlier=())
    for name in installed(SETS):
        build = wanted not in sets and name not in sets and _load_or_warn(SETS, name)
        if build and (built := build(replace(base, sets=sets))):
            sets[name] = built
    return sets


def vote_set(
    lang: "str | Language",
    name: str,
    add: Sequence[Path | UserPart] = (),
    off: Sequence[str] = (),
    rules: "Mapping[str, Rule] | None" = None,
) -> "VoteSet":
    """Build a set and its earlier versions, plus the heuristics in `add` and the `rules`, minus `off`."""
    from evocoref.voting import heuristics_in

    base = language(lang) if isinstance(lang, str) else lang
    sets = rule_sets(base) if rules else {}
    if name not in sets:
        sets = vote_sets(base, name) | sets
    added = heuristics_in(*map(added_heuristics, add))
    if rules:
        from evocoref.rules.rule import rule_heuristics

        added += tuple(rule_heuristics(rules, catalogue(base, added)))
    if name not in sets:
        raise EvocorefError(f"{base.code} has no heuristic set {name!r}: choose one of {', '.join(sets)}")
    versions, known = [], set[str]()
    for votes in (sets[name], *sets[name].earlier):
        heuristics = heuristics_in(votes.heuristics, added)
        known.update(h.name for h in heuristics)
        versions.append(replace(votes, heuristics=tuple(h for h in heuristics if h.name not in off)))
    if unknown := [switched for switched in off if switched not in known]:
        raise EvocorefError(
            f"the {base.code} set {name!r} has no heuristic {unknown[0]!r} to switch off. "
            f"To list them: evocoref plugins --lang {base.code} --heuristics {name}"
        )
    current, *earlier = versions
    if not current.heuristics:
        raise EvocorefError("every heuristic is switched off: leave at least one on")
    return replace(current, earlier=tuple(earlier))


def rule_sets(base: "Language") -> dict[str, "VoteSet"]:
    """Return the empty sets to which a model's rules are added."""
    from evocoref.rules.rule import RULE_SETS

    semantic = any(votes.semantic for votes in base.sets.values())
    return {name: replace(votes, semantic=semantic) for name, votes in RULE_SETS.items()}


def catalogue(base: "Language", added: Sequence["Heuristic"] = ()) -> "Catalogue":
    """Build the catalogue of features that a language's rules can test."""
    from evocoref.linguistics import Grammar
    from evocoref.rules.catalogue import Catalogue

    if not isinstance(base.grammar, Grammar):
        raise EvocorefError(f"rules ask about the attributes of text, which the mentions of {base.code} lack")
    return Catalogue(base.grammar.declarations, added)


def added_heuristics(source: Path | UserPart) -> tuple["Heuristic", ...]:
    """Return the heuristics of one value of --add: a file, FILE:NAME, or a function given in Python."""
    from evocoref.voting import Heuristic, heuristic

    if not isinstance(source, UserPart):
        names_function = names_code(str(source)) and str(source).rpartition(":")[2].isidentifier()
        if source.is_file() or not names_function:
            return heuristics_in_file(source)
        source = UserPart.from_file(str(source))
    found = source.value
    if not isinstance(found, Heuristic):
        if not getattr(found, "__name__", "").isidentifier() or not callable(found):
            raise EvocorefError(f"--add {source} must be a function with a name, which its gene will take")
        found = heuristic(found)
    return (replace(found, cacheable=False),)


def as_added(given: Any) -> tuple[Path | UserPart, ...]:
    """Convert a user's `add`, which is one or several paths, functions or heuristics, to a tuple."""
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return tuple(
        (item if isinstance(item, UserPart) else Path(item))
        if isinstance(item, str | PathLike)
        else UserPart.from_object(item)
        for item in items
    )


def heuristics_in_file(path: Path) -> tuple["Heuristic", ...]:
    """Run a user's Python file, and return the heuristics that it defines."""
    from evocoref.voting import heuristics_in

    if not path.is_file():
        raise InputError(path, None, "there is no such file of heuristics. Check the path")
    if not (found := heuristics_in(run_file(path).values())):
        raise InputError(path, None, "it defines no heuristic. Mark a function with @heuristic")
    return found
