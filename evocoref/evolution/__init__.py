"""The search for weights and rules. This package works on arrays, and never sees text."""

import importlib
from typing import TYPE_CHECKING, Any

from evocoref.evolution.records import Generation, Labelled, Population, SearchResult
from evocoref.evolution.settings import SearchSettings

if TYPE_CHECKING:
    from evocoref.evolution.conformance import check_engine
    from evocoref.evolution.fitness import evaluate
    from evocoref.evolution.gradient import fit_gradient
    from evocoref.evolution.loop import search

__all__ = [
    "Generation",
    "Labelled",
    "Population",
    "SearchResult",
    "SearchSettings",
    "check_engine",
    "evaluate",
    "fit_gradient",
    "search",
]

# These import numba.
_COMPILED = {
    "check_engine": "conformance",
    "evaluate": "fitness",
    "fit_gradient": "gradient",
    "search": "loop",
}


def __getattr__(name: str) -> Any:
    if name not in _COMPILED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_COMPILED[name]}"), name)
