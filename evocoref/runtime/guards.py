"""Keeping an output from replacing an input, and two runs from writing to one place."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.files import STDIN


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise an error if an output is the same file as an input.

    This sees through links, input folders, and standard streams ("-") that are redirected to a file.
    """
    written = {identity: path for path in outputs if (identity := _identity(path, 1))}
    for given in inputs if written else ():
        for path in given.rglob("*") if given != STDIN and given.is_dir() else [given]:
            if output := written.get(_identity(path, 0) or (-1, -1)):
                name = "standard output" if output == STDIN else output
                what = "is also an input" if path == given else f"is read with the folder {given}"
                raise EvocorefError(f"{name} {what}, and would be lost. Write to another place")


def _identity(path: Path, stream: int) -> tuple[int, int] | None:
    """Return a file's device and inode, or None if it is absent, empty, a device or a pipe."""
    with suppress(OSError):
        status = os.fstat(stream) if path == STDIN else path.stat()
        return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) and status.st_size else None
    return None


def lock_file(path: Path) -> Path:
    """Name the lock file for `path`. It lies in the temporary folder, apart from the user's files."""
    # The name includes the home folder, since users cannot open each other's files there.
    name = hashlib.sha256(os.fsencode(f"{os.path.expanduser('~')} {path.resolve()}")).hexdigest()[:32]
    return Path(tempfile.gettempdir(), f"evocoref-{name}.lock")


@contextmanager
def sole_writer(folder: str | os.PathLike[str] | None) -> Iterator[None]:
    """Lock a folder for this block, or raise an error if another run holds the lock."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            if folder is not None:
                stack.enter_context(FileLock(lock_file(Path(folder)), blocking=False))
        except Timeout:
            cause = "another run is writing here. Write to another place"
            raise InputError(folder or "", None, cause) from None
        yield
