"""Coreference for conversations: linguistic votes with evolved weights.

>>> import evocoref
>>> evocoref.load("es")("Marta llegó. Estaba cansada.").resolved
'Marta llegó. Marta estaba cansada.'
"""

import importlib
from typing import TYPE_CHECKING, Any

from evocoref.document import Chain, Document, Mention, Post
from evocoref.errors import EvocorefError, InputError
from evocoref.resolution import Resolution

if TYPE_CHECKING:
    from evocoref.formats import read_documents
    from evocoref.language import Language
    from evocoref.resolving.resolver import Resolver, load
    from evocoref.training.discovery.run import Discovery, discover
    from evocoref.training.run import Run, evolve

__all__ = [
    "Chain",
    "Discovery",
    "Document",
    "EvocorefError",
    "InputError",
    "Language",
    "Mention",
    "Post",
    "Resolution",
    "Resolver",
    "Run",
    "discover",
    "evolve",
    "load",
    "read_documents",
]

# Imported on first use, so that `evocoref --help` answers at once.
_LAZY_MODULES = {
    "Discovery": "training.discovery.run",
    "discover": "training.discovery.run",
    "Language": "language",
    "Resolver": "resolving.resolver",
    "Run": "training.run",
    "evolve": "training.run",
    "load": "resolving.resolver",
    "read_documents": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY_MODULES[name]}"), name)
