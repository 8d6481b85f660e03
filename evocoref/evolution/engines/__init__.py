"""Engines propose chromosomes and learn from their scores. The caller owns scoring, randomness and state."""

import importlib

from evocoref.evolution.engines.protocol import Engine
from evocoref.evolution.engines.user_engine import UserEngine
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space
from evocoref.runtime.user_code import UserPart


def make_engine(space: Space, settings: SearchSettings) -> Engine:
    """Make and set up the engine that the settings name. A built-in one is imported only now."""
    engine: Engine
    if isinstance(settings.engine, UserPart):
        engine = UserEngine(settings.engine)
    else:
        engine = importlib.import_module(f"{__name__}.{settings.engine}_engine").ENGINE()
    engine.setup(space, settings)
    return engine
