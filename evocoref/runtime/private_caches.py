"""The parts of the cache that hold users' words, which only their owner may read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from evocoref.runtime.files import atomic_write, cache_dir


def private_cache(name: str) -> Path:
    """A folder in the cache, closed to other users even if it was there before."""
    folder = cache_dir() / name
    with suppress(OSError):  # whoever then writes there reports the fault
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
    return folder


@contextmanager
def private_write(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that stays private if it is copied, or if its folder is another user's."""
    with atomic_write(path, "wb") as file:
        os.chmod(file.name, 0o600)
        yield file
