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
    """Links count, and so do the files of an input folder and redirected standard streams, as "-"."""
    written = {identity: path for path in outputs if (identity := _identity(path, 1))}
    for given in inputs if written else ():
        for path in given.rglob("*") if given != STDIN and given.is_dir() else [given]:
            if output := written.get(_identity(path, 0) or (-1, -1)):
                name = "standard output" if output == STDIN else output
                what = "is also an input" if path == given else f"is read with the folder {given}"
                raise EvocorefError(f"{name} {what}, and would be lost. Write to another place")


def _identity(path: Path, stream: int) -> tuple[int, int] | None:
    """None for what cannot be lost: no file, an empty one, a device or a pipe."""
    with suppress(OSError):
        about = os.fstat(stream) if path == STDIN else path.stat()
        return (about.st_dev, about.st_ino) if stat.S_ISREG(about.st_mode) and about.st_size else None
    return None


def lock_file(path: Path) -> Path:
    """It is kept apart from the user's files, and the system releases it if its holder is killed."""
    # Each user has their own, since nobody may open another's file in the shared folder.
    name = hashlib.sha256(os.fsencode(f"{os.path.expanduser('~')} {path.resolve()}")).hexdigest()[:32]
    return Path(tempfile.gettempdir(), f"evocoref-{name}.lock")


@contextmanager
def sole_writer(folder: str | os.PathLike[str] | None) -> Iterator[None]:
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            if folder is not None:
                stack.enter_context(FileLock(lock_file(Path(folder)), blocking=False))
        except Timeout:
            raise InputError(
                folder or "", None, "another run is writing here. Write to another place"
            ) from None
        yield
