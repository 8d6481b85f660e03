"""What an encoder made of the training documents, kept on disk for the next run."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evocoref.runtime.files import DAMAGED_ARCHIVE
from evocoref.runtime.private_caches import private_cache, private_write

MAX_BYTES = 8 * 10**9  # enough for the data of either shipped hybrid
PRUNINGS = 100  # while MAX_BYTES are written; each one lists the whole cache

_until_pruning = 0  # bytes


def _path(digest: str) -> Path:
    return private_cache("states") / digest[:2] / f"{digest}.npz"


def read(digest: str, *expected: tuple[type, int]) -> list[NDArray] | None:
    """The tables, unless they are absent or damaged. `expected` has the type and the rows of each."""
    try:
        with _path(digest).open("rb") as file, np.load(file, allow_pickle=False) as stored:
            tables = list(stored.values())
    except (OSError, ValueError, TypeError, *DAMAGED_ARCHIVE):
        return None
    if [(own.dtype, own.ndim == 2 and len(own)) for own in tables] != list(expected):
        return None
    with suppress(OSError):
        _path(digest).touch()
    return tables


def write(digest: str, *tables: NDArray) -> None:
    global _until_pruning
    with private_write(_path(digest)) as file:
        np.savez(file, *tables)
    _until_pruning = min(_until_pruning, MAX_BYTES // PRUNINGS) - sum(own.nbytes for own in tables)
    if _until_pruning < 0:
        _prune()
        _until_pruning = MAX_BYTES // PRUNINGS


def read_or_compute(
    digests: Sequence[str],
    expected: Sequence[Sequence[tuple[type, int]]],
    compute: Callable[[list[int]], Iterable[Sequence[NDArray]]],
) -> list[Sequence[NDArray]]:
    """The tables of each digest. Absent ones are made by `compute`, given their numbers, and stored."""
    found: list[Sequence[NDArray]] = [
        read(digest, *shapes) or () for digest, shapes in zip(digests, expected, strict=True)
    ]
    missing = [number for number, tables in enumerate(found) if not tables]
    for number, tables in zip(missing, compute(missing), strict=True):
        found[number] = tables
        write(digests[number], *tables)
    return found


def _prune() -> None:
    """Delete the entries that were used longest ago, until the rest fit in MAX_BYTES."""
    total = 0
    with suppress(OSError):  # another run may be pruning too
        entries = [(path.stat(), path) for path in private_cache("states").glob("*/*.np[yz]")]
        for about, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
            if (total := total + about.st_size) > MAX_BYTES:
                path.unlink()
