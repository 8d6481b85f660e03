"""The search for weights and rules. This package works on arrays, and never sees text."""

import importlib
from typing import TYPE_CHECKING, Any

from evocoref.evolution.records import Generation, Labelled, SearchResult
from evocoref.evolution.settings import SearchSettings

if TYPE_CHECKING:
    from evocoref.evolution.fitness import evaluate
    from evocoref.evolution.gradient import fit_gradient
    from evocoref.evolution.loop import search

__all__ = ["Generation", "Labelled", "SearchResult", "SearchSettings", "evaluate", "fit_gradient", "search"]

_COMPILED = {"evaluate": "fitness", "fit_gradient": "gradient", "search": "loop"}  # these import numba


def __getattr__(name: str) -> Any:
    if name not in _COMPILED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_COMPILED[name]}"), name)
