"""A cache of files that only their owner can read, bounded by evicting the least recently used."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Literal, TypeVar

from evocoref.runtime.files import DAMAGED_ARCHIVE
from evocoref.storage.files import atomic_write
from evocoref.storage.folders import cache_dir

T = TypeVar("T")


@dataclass
class Cache:
    """One subfolder of the cache, with a file for each key. Several processes may share it.

    Its entries derive from users' text, so both the folder and the files are closed to other users.
    """

    name: str
    suffix: str
    limit: int
    unit: Literal["bytes", "files"]  # what `limit` counts
    sharded: bool = False  # spread the files over subfolders, named by the first two characters of the key
    remove: Callable[[Path], None] = Path.unlink  # deletes an entry; raises OSError to keep one in use
    _until_eviction: float = field(default=0, init=False)
    _warned: bool = field(default=False, init=False)

    def path(self, key: str) -> Path:
        """Return the file of a key. Also create the cache's folder, and make it private."""
        folder = cache_dir() / self.name
        with suppress(OSError):  # a later write reports the fault
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
        return folder / (key[:2] if self.sharded else "") / f"{key}{self.suffix}"

    def read(self, path: Path, decode: Callable[[IO[bytes]], T]) -> T | None:
        """Decode an entry and mark it as used. Return None if it is absent or damaged."""
        try:
            with path.open("rb") as file:
                value = decode(file)
        except (OSError, ValueError, TypeError, KeyError, *DAMAGED_ARCHIVE):
            return None
        with suppress(OSError):  # the cache may be read-only
            os.utime(path)
        return value

    def write(self, path: Path, encode: Callable[[IO[bytes]], object]) -> None:
        """Store what `encode` writes. A failure costs only time, so it is a warning, given once."""
        try:
            with atomic_write(path, "wb") as file:
                os.chmod(file.name, 0o600)
                encode(file)
                size = file.tell()
        except OSError as error:
            if not self._warned:
                logging.getLogger("evocoref").warning("The %s are not cached: %s", self.name, error)
            self._warned = True
            return
        # Eviction lists the whole folder, so it runs at the first write and then once per 1% of the limit.
        self._until_eviction -= self._cost(size)
        if self._until_eviction < 0:
            self.evict()
            self._until_eviction = self.limit / 100

    def evict(self) -> None:
        """Delete the least recently used entries until the rest are within the limit."""
        entries = []
        for path in (cache_dir() / self.name).glob("*/*" if self.sharded else f"*{self.suffix}"):
            with suppress(OSError):  # another process may have evicted it
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += self._cost(size)
            if total > self.limit:
                with suppress(OSError):
                    self.remove(path)

    def _cost(self, size: int) -> int:
        return size if self.unit == "bytes" else 1
