"""Arithmetic in place of an `if`, for conditions too irregular for the processor to predict."""

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(inline="always")
def select(condition: bool, then: int, otherwise: int) -> int:
    return otherwise + condition * (then - otherwise)


@njit(inline="always")
def append_if(condition: bool, items: NDArray, length: int, item: int | np.integer) -> int:
    """Append to `items[:length]`, and give the new length.

    The item is always written, and counted only if the condition holds, so `items` needs a spare element.
    """
    items[np.uint64(length)] = item
    return length + condition
