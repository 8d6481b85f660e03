"""Sweeps: a run for each point of a grid, seed and fold."""

from evocoref.training.sweeps.running import Sweep, sweep

__all__ = ["Sweep", "sweep"]
