"""Finding plugins through entry points. A broken one is named, and takes no other down."""

import importlib.util
import logging
import re
import runpy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from traceback import extract_tb
from typing import TYPE_CHECKING, Any

from evocoref.errors import EvocorefError, InputError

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
DRAWINGS = "evocoref.drawings"

log = logging.getLogger("evocoref")


@cache
def _entries(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=group), key=lambda entry: entry.name)}


def installed(group: str) -> list[str]:
    return list(_entries(group))


def plugin(group: str, name: str) -> Any:
    """The object that an entry point names."""
    entry = _entries(group)[name]
    try:
        return entry.load()
    except Exception as error:  # a stranger's module may fail in any way
        package = entry.dist.name if entry.dist else entry.module
        raise EvocorefError(
            f"the plugin {name!r} ({entry.value}) is broken: {type(error).__name__}: {error}. "
            f"Update or uninstall {package}"
        ) from error


@cache
def plugins(group: str) -> dict[str, Any]:
    """The working plugins of a group. The others are named in a warning."""
    found = {}
    for name in installed(group):
        try:
            found[name] = language(name) if group == LANGUAGES else plugin(group, name)
        except EvocorefError as error:
            log.warning("%s", error)
    return found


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
    """A plugin's language or, without one or with a grammar that was `learned`, a general one."""
    from evocoref.language import general_language

    if learned or (code not in installed(LANGUAGES) and re.fullmatch(r"[a-z]{2,3}", code)):
        return general_language(code, learned or {})
    return language(code)


def language_folders() -> list[Path]:
    """Where the installed languages keep their code and models, found without importing them."""
    packages = {entry.module.partition(".")[0] for entry in _entries(LANGUAGES).values()}
    specs = filter(None, map(importlib.util.find_spec, sorted(packages)))
    return [Path(folder) for spec in specs for folder in spec.submodule_search_locations or ()]


def is_graph_language(code: str | None) -> bool:
    """Whether a language's documents are semantic graphs, and not text to parse."""
    try:
        return code is not None and language(code).parsing is None
    except EvocorefError:
        return False


def vote_sets(lang: "str | Language") -> dict[str, "VoteSet"]:
    """A language's sets, with the heuristics and the sets that other packages add.

    A set that is built from `full` gets its earlier versions by being built from each earlier `full`.
    """
    own = language(lang) if isinstance(lang, str) else lang
    full = own.sets.get("full")
    sets = _extended_sets(own, full)
    for earlier_full in full.earlier if full else ():
        for name, earlier in _extended_sets(own, earlier_full).items():
            if name in sets and earlier.version < sets[name].version:
                sets[name] = replace(sets[name], earlier=(*sets[name].earlier, earlier))
    return sets


def _extended_sets(own: "Language", full: "VoteSet | None") -> dict[str, "VoteSet"]:
    """The sets of a language, given one version of its `full` set."""
    from evocoref.voting import heuristics_in

    added = [
        module for module in plugins(HEURISTICS).values() if own.code in getattr(module, "LANGUAGES", ())
    ]
    sets = dict(own.sets)
    if full:  # without `earlier`, which a set built from it would inherit
        sets["full"] = replace(full, heuristics=heuristics_in(full.heuristics, *added), earlier=())
    for name, build in plugins(SETS).items():
        if name not in sets and (built := build(replace(own, sets=sets))):
            sets[name] = built
    return sets


def vote_set(
    lang: "str | Language",
    name: str,
    add: Sequence[Path] = (),
    off: Sequence[str] = (),
    rules: "Mapping[str, Rule] | None" = None,
) -> "VoteSet":
    """A set and its earlier versions, with the user's heuristics and a model's rules, less those in `off`."""
    from evocoref.voting import heuristics_in

    own = language(lang) if isinstance(lang, str) else lang
    sets, lang = vote_sets(own), own.code
    added = heuristics_in(*map(heuristics_in_file, add))
    if rules:
        from evocoref.rules.rule import rule_heuristics

        sets |= rule_sets(own)
        added += tuple(rule_heuristics(rules, catalogue(own, added)))
    if name not in sets:
        raise EvocorefError(f"{lang} has no heuristic set {name!r}: choose one of {', '.join(sets)}")
    versions, known = [], set[str]()
    for votes in (sets[name], *sets[name].earlier):
        heuristics = heuristics_in(votes.heuristics, added)
        known.update(h.name for h in heuristics)
        versions.append(replace(votes, heuristics=tuple(h for h in heuristics if h.name not in off)))
    if unknown := [switched for switched in off if switched not in known]:
        raise EvocorefError(
            f"the {lang} set {name!r} has no heuristic {unknown[0]!r} to switch off. "
            f"To list them: evocoref plugins --lang {lang} --heuristics {name}"
        )
    current, *earlier = versions
    if not current.heuristics:
        raise EvocorefError("every heuristic is switched off: leave at least one on")
    return replace(current, earlier=tuple(earlier))


def rule_sets(own: "Language") -> dict[str, "VoteSet"]:
    """The sets with no heuristic, to which a model's rules are added."""
    from evocoref.rules.rule import RULE_SETS

    semantic = any(votes.semantic for votes in own.sets.values())
    return {name: replace(votes, semantic=semantic) for name, votes in RULE_SETS.items()}


def catalogue(own: "Language", added: Sequence["Heuristic"] = ()) -> "Catalogue":
    from evocoref.linguistics import Grammar
    from evocoref.rules.catalogue import Catalogue

    if not isinstance(own.grammar, Grammar):
        raise EvocorefError(f"rules ask about the attributes of text, which the mentions of {own.code} lack")
    return Catalogue(own.grammar.declarations, added)


def heuristics_in_file(path: Path) -> tuple["Heuristic", ...]:
    """Run a Python file that the user names, for its heuristics."""
    from evocoref.voting import heuristics_in

    if not path.is_file():
        raise InputError(path, None, "there is no such file of heuristics. Check the path")
    try:
        found = heuristics_in(runpy.run_path(str(path)).values())
    except Exception as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        raise InputError(path, line, f"{type(error).__name__}: {error}") from error
    if not found:
        raise InputError(path, None, "it defines no heuristic. Mark a function with @heuristic")
    return found
