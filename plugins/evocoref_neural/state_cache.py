"""A disk cache of an encoder's outputs on training documents."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from evocoref.storage.cache import Cache

STATES = Cache("states", ".npz", 8 * 10**9, "bytes", sharded=True)  # fits the data of either shipped hybrid


def _read(digest: str, expected: Sequence[tuple[type, int]]) -> Sequence[NDArray]:
    """Return the stored tables, or none unless each has the dtype and the number of rows in `expected`."""
    tables = STATES.read(STATES.path(digest), lambda file: list(np.load(file, allow_pickle=False).values()))
    shapes = [(table.dtype, table.ndim == 2 and len(table)) for table in tables or ()]
    return tables if tables and shapes == list(expected) else ()


def write(digest: str, *tables: NDArray) -> None:
    STATES.write(STATES.path(digest), lambda file: np.savez(file, *tables))


def read_or_compute(
    digests: Sequence[str],
    expected: Sequence[Sequence[tuple[type, int]]],
    compute: Callable[[list[int]], Iterable[Sequence[NDArray]]],
) -> list[Sequence[NDArray]]:
    """The tables of each digest. Absent ones are made by `compute`, given their numbers, and stored."""
    found = [_read(digest, shapes) for digest, shapes in zip(digests, expected, strict=True)]
    missing = [number for number, tables in enumerate(found) if not tables]
    for number, tables in zip(missing, compute(missing), strict=True):
        found[number] = tables
        write(digests[number], *tables)
    return found
