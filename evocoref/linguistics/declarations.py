"""Collects the attributes of a language's mentions: those of `TextProfile`, and those its plugin adds."""

import re
from collections.abc import Collection, Iterator, Mapping
from types import CodeType, FunctionType

from evocoref.errors import EvocorefError
from evocoref.linguistics.lexicon import Lexicon
from evocoref.linguistics.text_profile import TextProfile
from evocoref.voting.attributes import Attribute, declared_on, merged
from evocoref.voting.mistakes import choices

# Each of these attributes takes its values from another.
_GROUP_ATTRIBUTES = {"group_gender": "gender", "group_category": "category"}


def declarations_of(grammar_class: type, lexicon: Lexicon) -> dict[str, Attribute]:
    """Every attribute of a grammar's mentions, by name, including those that its base classes add."""
    found = dict(declared_on(TextProfile))
    new = [name for name in lexicon.categories.values() if name not in found["category"].values]
    found["category"] = found["category"].extended({name: f"{{}} is of the category {name}" for name in new})
    undeclared: set[str] = set()
    for base in reversed(grammar_class.__mro__):
        members = vars(base)
        added = members.get("added_attributes", {})
        found = merged(found, {name: field.metadata[Attribute] for name, field in added.items()})
        for name, values in members.get("added_values", {}).items():
            if name not in found:
                raise EvocorefError(
                    f"{base.__name__}.added_values has the unknown attribute {name!r}. {choices(name, found)}"
                )
            found[name] = found[name].extended(values)
        if "added_values" not in members:
            # A grammar that declares no values may give an attribute any string that its code holds.
            undeclared.update(strings_in(dict(members), base.__module__.partition(".")[0], {}, set()))
    for name, source in _GROUP_ATTRIBUTES.items():
        new = [value for value in found[source].values if value not in found[name].values]
        found[name] = found[name].extended(
            {value: found[source].describe("the group of {}", value) for value in new}
        )
    also = "|".join(map(re.escape, sorted(undeclared)))
    return {name: item.extended({}, also) if item.values else item for name, item in found.items()}


def strings_in(item: object, package: str, names: Mapping[str, object], seen: set[int]) -> Iterator[str]:
    """Yield the string constants in a collection or function, and in all that it uses from its package."""
    if isinstance(item, str):
        yield item
        return
    if id(item) in seen:
        return
    seen.add(id(item))
    parts: Collection[object] = ()
    if isinstance(item, staticmethod | classmethod):
        parts = [item.__func__]
    elif isinstance(item, FunctionType) and (item.__module__ or "").partition(".")[0] == package:
        parts, names = [item.__code__], item.__globals__
    elif isinstance(item, CodeType):
        parts = [*item.co_consts, *(names[name] for name in item.co_names if name in names)]
    elif isinstance(item, dict):
        parts = item.values()
    elif isinstance(item, tuple | list | set | frozenset):
        parts = item
    for part in parts:
        yield from strings_in(part, package, names, seen)
