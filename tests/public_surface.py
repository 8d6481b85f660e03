"""Describes public names, so that a later release can be held to them."""

import inspect
import pkgutil
from functools import cached_property
from importlib.metadata import distribution

import typer

from evocoref.cli import build_app

STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def parameters(item):
    """As in a `def`: "name=" has a default, and what follows "*" is given by keyword."""
    written = []
    for parameter in inspect.signature(item).parameters.values():
        if parameter.kind == parameter.KEYWORD_ONLY and not any(name[0] == "*" for name in written):
            written.append("*")
        default = "" if parameter.default is parameter.empty else "="
        written.append(STARS.get(parameter.kind, "") + parameter.name + default)
    return written


def describe(name):
    """A name with its parameters and, for a class, each of its public methods and properties."""
    item = pkgutil.resolve_name(name)
    if not inspect.isclass(item):
        return {name: parameters(item) if inspect.isfunction(item) else []}
    ours = [base for base in item.__mro__ if base.__module__.startswith("evocoref")]
    constructed = any("__init__" in vars(base) or "_fields" in vars(base) for base in ours)
    found = {name: parameters(item) if constructed else []}
    for base in reversed(ours):
        for member, value in vars(base).items():
            if member.startswith("_") and member != "__call__":
                continue
            if isinstance(value, property | cached_property):
                found[f"{name}.{member}"] = []
            elif inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
                found[f"{name}.{member}"] = parameters(getattr(item, member))
    return found


def commands():
    found, pending = {}, [("evocoref", typer.main.get_command(build_app()))]
    for name, command in pending:
        pending += [(f"{name} {own}", inner) for own, inner in getattr(command, "commands", {}).items()]
        flags = (flag for own in command.params for flag in (*own.opts, *own.secondary_opts))
        found[name] = [flag for flag in flags if flag[0] == "-"]
    return found


def packaging():
    """The extras, and our own entries in each entry-point group."""
    installed = distribution("evocoref")
    found = {"extras": installed.metadata.get_all("Provides-Extra")}
    for entry in installed.entry_points:
        found.setdefault(entry.group, []).append(entry.name)
    return found


def still_accepts(promised, present):
    """Whether every call that the promised parameters took is still taken, with the same meaning."""

    def positional(written):
        names = [name.rstrip("=") for name in written]
        return names[: next((place for place, name in enumerate(names) if name[0] == "*"), None)]

    kept = all(name == "*" or name in present or f"{name}=" in present for name in promised)
    added = [name for name in present if name not in promised and name[0] != "*"]
    in_order = positional(present)[: len(positional(promised))] == positional(promised)
    return kept and in_order and all(name.endswith("=") for name in added)
