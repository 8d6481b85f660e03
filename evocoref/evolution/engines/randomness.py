"""The random numbers of one generation."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from deap.tools import crossover, selection

DEAP_RANDOM = random.Random()
_LOCK = threading.Lock()  # searches on several threads share DEAP_RANDOM


@contextmanager
def seeded(seed: int, generation: int) -> Iterator[np.random.Generator]:
    """Seed NumPy and DEAP from the seed and the generation alone, so that checkpoints store no generator.

    DEAP draws from the global `random`, and so may any other thread, such as a Dask worker's own. Seeding
    it is therefore not enough: inside the block, DEAP's operators use DEAP_RANDOM in its place.
    """
    generator = np.random.default_rng([seed, generation])
    with _LOCK:
        DEAP_RANDOM.seed(generator.bytes(16))
        crossover.random = selection.random = DEAP_RANDOM
        try:
            yield generator
        finally:
            crossover.random = selection.random = random
