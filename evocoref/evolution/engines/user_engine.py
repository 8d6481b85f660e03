"""A wrapper that runs a user's engine, and checks what it returns."""

from copy import copy
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.engines.protocol import State, objectives_of
from evocoref.evolution.settings import CHOICES, SearchSettings
from evocoref.evolution.space import Space
from evocoref.runtime.user_code import UserPart


class UserEngine:
    def __init__(self, part: UserPart) -> None:
        self.part = part
        is_instance = hasattr(part.value, "ask") and not isinstance(part.value, type)
        with part.running("engine"):
            # An instance is copied, since the runs of a sweep may be on threads.
            self.engine = copy(part.value) if is_instance or not callable(part.value) else part.value()
        if missing := [name for name in ("setup", "ask", "tell") if not hasattr(self.engine, name)]:
            raise self._fault(f"it has no method {missing[0]}. An engine needs setup, ask and tell")
        self.objectives = objectives_of(self.engine)
        if not set(self.objectives) <= set(CHOICES["fitness"]):
            raise self._fault(f"its objectives must be among {', '.join(CHOICES['fitness'])}")

    def setup(self, space: Space, settings: SearchSettings) -> None:
        self.space = space
        with self.part.running("engine"):
            self.engine.setup(space, settings)

    def ask(self, state: State, generator: Generator) -> tuple[NDArray, State]:
        with self.part.running("engine"):
            asked = self.engine.ask(_copy_state(state), generator)
            if not (isinstance(asked, tuple) and len(asked) == 2):
                raise self._fault("ask must return a pair: the chromosomes, and the state")
            rows, genes = np.asarray(asked[0], float), len(self.space.lower)
        if rows.shape[1:] != (genes,) or not len(rows) or not np.isfinite(rows).all():
            raise self._fault(f"ask must give rows of {genes} finite numbers. It gave the shape {rows.shape}")
        return self.space.confine(rows), self._checked(asked[1], "ask")

    def tell(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        with self.part.running("engine"):
            state = self._checked(
                self.engine.tell(_copy_state(state), chromosomes.copy(), scores.copy()), "tell"
            )
        if self.objectives and "chromosomes" not in state:
            raise self._fault('with several objectives, tell must keep the front in state["chromosomes"]')
        return state

    def _checked(self, state: Any, method: str) -> State:
        """Refuse a state that a checkpoint could hold only by pickling it."""
        if not isinstance(state, dict):
            raise self._fault(f"{method} must return the state as a dict, not {type(state).__name__}")
        arrays = {name: np.array(value) for name, value in state.items()}
        for name, array in arrays.items():
            if not isinstance(name, str) or array.dtype.hasobject:
                raise self._fault(f"its state must map names to numbers or arrays, and {name!r} does not")
        return arrays

    def _fault(self, cause: str) -> EvocorefError:
        return EvocorefError(f"--engine {self.part}: {cause}")


def _copy_state(state: State) -> State:
    """Copy a state, so that an engine that changes it in place cannot spoil the checkpoint."""
    return {name: array.copy() for name, array in state.items()}
