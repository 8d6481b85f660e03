"""What an encoder made of the training documents, kept on disk for the next run."""

from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from evocoref.runtime.files import atomic_write, cache_dir

MAX_BYTES = 6 * 10**9  # enough for the data of either shipped hybrid


def _path(digest: str) -> Path:
    return cache_dir() / "states" / digest[:2] / f"{digest}.npz"


def read(digest: str) -> list[NDArray] | None:
    """The arrays, unless they are absent or damaged."""
    try:
        with _path(digest).open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = list(stored.values())
    except (OSError, ValueError, EOFError, TypeError, BadZipFile):
        return None
    with suppress(OSError):
        _path(digest).touch()
    return arrays


def write(digest: str, *arrays: NDArray) -> None:
    with atomic_write(_path(digest), "wb") as file:
        np.savez(file, *arrays)


def prune() -> None:
    """Delete the entries that were used longest ago, until the rest fit in MAX_BYTES."""
    total = 0
    with suppress(OSError):  # another run may be pruning too
        entries = [(path.stat(), path) for path in (cache_dir() / "states").glob("*/*.np[yz]")]
        for about, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
            if (total := total + about.st_size) > MAX_BYTES:
                path.unlink()
