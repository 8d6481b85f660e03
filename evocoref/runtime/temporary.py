"""Temporary files, and the error for a folder that has no room for them."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from evocoref.errors import EvocorefError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class TmpdirFullError(EvocorefError):
    """The folder for temporary files has no room left."""


@contextmanager
def room_in_tmpdir() -> Iterator[None]:
    """Report a full disk in this block as a full `TMPDIR`."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise TmpdirFullError(
            f"a temporary file in {tempfile.gettempdir()} cannot be written: {error.strerror}. "
            "Free some space, or set TMPDIR to another folder"
        ) from error


@contextmanager
def temporary_file() -> Iterator[IO[bytes]]:
    """Open an unnamed file that is deleted when the block ends."""
    with room_in_tmpdir():
        file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        yield file
    finally:
        with suppress(OSError):  # closing retries a write that failed, and would hide its error
            file.close()
