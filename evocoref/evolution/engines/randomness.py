"""The random numbers of one generation."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from deap.tools import crossover, emo, selection

DEAP_RANDOM = random.Random()
_LOCK = threading.Lock()  # searches on several threads share DEAP_RANDOM
_FUNCTIONS = [name for name in random.__all__ if hasattr(DEAP_RANDOM, name)]


@contextmanager
def seeded(seed: int, *generation: int, user_code: bool = False) -> Iterator[np.random.Generator]:
    """Seed NumPy and DEAP from the seed and the generation alone, so that checkpoints store no generator.

    DEAP draws from the global `random`, and so may any other thread, such as a Dask worker's own. Seeding
    it is therefore not enough: inside the block, DEAP's operators use DEAP_RANDOM in its place.
    """
    generator = np.random.default_rng([seed, *generation])
    with _LOCK:
        DEAP_RANDOM.seed(generator.bytes(16))
        crossover.random = selection.random = emo.random = DEAP_RANDOM
        try:
            with _seeded_globals([seed, *generation]) if user_code else nullcontext():
                yield generator
        finally:
            crossover.random = selection.random = emo.random = random


@contextmanager
def _seeded_globals(key: list[int]) -> Iterator[None]:
    """Seed the global generators of `random` and NumPy for a user's code, and restore them afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    functions = {name: getattr(random, name) for name in _FUNCTIONS}
    words = np.random.SeedSequence(key, spawn_key=[1]).generate_state(4)
    random.seed(words.tobytes())  # for code that has imported functions from `random` by name
    np.random.seed(words)
    try:
        for name, shared in functions.items():
            setattr(random, name, _on_this_thread(getattr(DEAP_RANDOM, name), shared))
        yield
    finally:
        vars(random).update(functions)
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _on_this_thread(function: Callable[..., Any], elsewhere: Callable[..., Any]) -> Callable[..., Any]:
    thread = threading.get_ident()
    return lambda *args, **named: (function if threading.get_ident() == thread else elsewhere)(*args, **named)
