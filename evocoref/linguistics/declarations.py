"""All the attributes of a language's mentions: those of `TextProfile`, and what its plugin adds."""

import re
from collections.abc import Collection, Iterator, Mapping
from types import CodeType, FunctionType

from evocoref.errors import EvocorefError
from evocoref.linguistics.lexicon import Lexicon
from evocoref.linguistics.text_profile import TextProfile
from evocoref.voting.attributes import Attribute, declared_on, merged
from evocoref.voting.slips import choices

_GROUP_ATTRIBUTES = {"group_gender": "gender", "group_category": "category"}  # each copies the other's values


def declarations_of(grammar_class: type, lexicon: Lexicon) -> dict[str, Attribute]:
    """A grammar inherits what its base classes add."""
    found = dict(declared_on(TextProfile))
    categories = dict.fromkeys(lexicon.categories.values())
    found["category"] = found["category"].extended(
        {own: f"{{}} is of the category {own}" for own in categories if own not in found["category"].values}
    )
    undeclared: set[str] = set()
    for base in reversed(grammar_class.__mro__):
        own = vars(base)
        added = own.get("added_attributes", {})
        found = merged(found, {name: field.metadata[Attribute] for name, field in added.items()})
        for name, values in own.get("added_values", {}).items():
            if name not in found:
                raise EvocorefError(
                    f"{base.__name__}.added_values names no attribute: {name!r}. {choices(name, found)}"
                )
            found[name] = found[name].extended(values)
        if "added_values" not in own:
            # A grammar that declares no values may give an attribute any string that its code holds.
            undeclared.update(strings_in(list(own.values()), base.__module__.partition(".")[0], {}, set()))
    for name, source in _GROUP_ATTRIBUTES.items():
        new = [value for value in found[source].values if value not in found[name].values]
        found[name] = found[name].extended(
            {value: found[source].describe("the group of {}", value) for value in new}
        )
    also = "|".join(map(re.escape, sorted(undeclared)))
    return {name: own.extended({}, also) if own.values else own for name, own in found.items()}


def strings_in(item: object, package: str, names: Mapping[str, object], seen: set[int]) -> Iterator[str]:
    """The strings in a table or a function, and in the tables and functions of its package that it uses."""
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
