"""Engines propose chromosomes and learn from their scores. The caller owns scoring, randomness and state."""

import importlib

from evocoref.evolution.engines.protocol import Engine
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space


def make_engine(space: Space, settings: SearchSettings) -> Engine:
    return importlib.import_module(f"{__name__}.{settings.engine}_engine").ENGINE(space, settings)
