"""Writing a file so that a crash never leaves half of it."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from evocoref.errors import EvocorefError
from evocoref.runtime.temporary import NO_ROOM


class WriteError(EvocorefError, OSError):
    """A file cannot be written. Whatever was there before is untouched."""


@contextmanager
def atomic_write(
    path: Path,
    mode: str = "w",
    instead: Callable[[], Path | None] = lambda: None,
    scratch: Path | None = None,
) -> Iterator[IO[Any]]:
    """Open a temporary file that replaces `path` when the block ends without an error.

    The temporary file lies beside `path`, or in `scratch`. `instead` is called at the end, and may return
    another destination.
    """
    text: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    target = Path(os.path.realpath(path))  # replace the target of a symbolic link, not the link
    partial = (scratch or target.parent) / f".{target.name[:40]}.{uuid.uuid4().hex}.partial"
    in_caller = False  # in the caller's block, only a full disk is reported as a failed write
    try:
        in_place = path.exists() and not path.is_file()  # a device or a pipe must not be replaced
        if not in_place:
            target.parent.mkdir(parents=True, exist_ok=True)
        with open(path if in_place else partial, mode, **text) as file:
            with suppress(FileNotFoundError):  # before anything is written, as the mode may keep it private
                shutil.copymode(target, partial)
            in_caller = True
            yield file
            in_caller = False
            if not (in_place or file.closed):
                file.flush()
                os.fsync(file.fileno())
        if not in_place:
            os.replace(partial, instead() or target)
    except OSError as error:
        if in_caller and error.errno not in NO_ROOM:
            raise
        fix = "Free some space" if error.errno in NO_ROOM else "Check the path and its permissions"
        raise WriteError(f"{path} cannot be written: {error.strerror}. {fix}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
