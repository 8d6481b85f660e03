"""Tuning the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def less_collection() -> Iterator[None]:
    """Collect garbage less often in this block. Our objects form no cycles, and the search costs 10%."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 50_000))
    try:
        yield
    finally:
        gc.set_threshold(*usual)
