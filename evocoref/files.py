"""Opening users' files, and writing ours so that a crash never leaves half of one."""

import gzip
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs

from evocoref.errors import InputError


def cache_dir() -> Path:
    return Path(os.environ.get("EVOCOREF_CACHE") or platformdirs.user_cache_dir("evocoref"))


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, gzipped or not, with their ends."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield from file
    except (OSError, EOFError, UnicodeError) as error:
        raise InputError(path, None, str(error)) from error


@contextmanager
def atomic_write(path: Path, mode: str = "w") -> Iterator[IO[Any]]:
    """Write beside `path`, and move into its place only when whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    text = "b" not in mode
    try:
        with open(partial, mode, encoding="utf-8" if text else None, newline="" if text else None) as file:
            yield file
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
