"""The random numbers of one generation."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_GLOBAL_RANDOM = threading.Lock()  # searches on several threads take turns with the global generator


@contextmanager
def seeded(seed: int, generation: int) -> Iterator[np.random.Generator]:
    """Randomness that depends on the seed and the generation alone, so that a checkpoint need hold none.

    DEAP draws from the global `random`: borrow it, and give it back.
    """
    generator = np.random.default_rng([seed, generation])
    with _GLOBAL_RANDOM:
        theirs = random.getstate()
        random.seed(generator.bytes(16))
        try:
            yield generator
        finally:
            random.setstate(theirs)
