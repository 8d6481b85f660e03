"""Tuning the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def less_collection() -> Iterator[None]:
    """Collect less often: our many small objects hold no cycles, and looking for some takes 10% of a run."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 50_000))
    try:
        yield
    finally:
        gc.set_threshold(*usual)
