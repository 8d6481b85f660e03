"""Compiling with numba, and caching the code where a folder can be written."""

from collections.abc import Callable
from typing import Any

import numba


def cached_njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compiled(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # no folder can be written, as in a read-only install
            return numba.njit(**options)(function)

    return compiled
