"""Engines propose chromosomes and learn from their scores. The caller owns scoring, randomness and state."""

import importlib

from evocoref.evolution.engines.protocol import Engine
from evocoref.evolution.engines.user_engine import UserEngine
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space
from evocoref.runtime.user_code import UserPart


def new_engine(name: str) -> Engine:
    """Make the engine that a setting names, without setting it up."""
    if isinstance(name, UserPart):
        return UserEngine(name)
    return importlib.import_module(f"{__name__}.{name}_engine").ENGINE()


def make_engine(space: Space, settings: SearchSettings) -> Engine:
    engine = new_engine(settings.engine)
    engine.setup(space, settings)
    return engine
