"""Opening users' files, and writing ours so that a crash never leaves half of one."""

import io
import json
import logging
import os
import shutil
import sys
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import ftfy
import platformdirs
from xopen import xopen

from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.temporary import NO_ROOM, room_in_tmpdir, temporary_file

STDIN = Path("-")
MAX_LINE_CHARACTERS = 20_000_000
MAX_UNPACKED_BYTES = 20 * 10**9
MAX_COMPRESSION_RATIO = 200  # real exports compress 5 to 20 times; checked only past SMALL_BYTES
SMALL_BYTES = 20 * 10**6
PIECE_CHARACTERS = 1 << 16
# One wrong byte in a ZIP file can name another compression, or a password: those are RuntimeErrors.
DAMAGED_ARCHIVE = (EOFError, zlib.error, zipfile.BadZipFile, RuntimeError)

log = logging.getLogger("evocoref")


class WriteError(EvocorefError, OSError):
    """A file cannot be written. Whatever was there before is untouched."""


def cache_dir() -> Path:
    return Path(os.environ.get("EVOCOREF_CACHE") or platformdirs.user_cache_dir("evocoref"))


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, compressed or not, with their ends. "-" is standard input."""
    return join_lines(read_pieces(path), source_name(path))


def read_pieces(path: Path, by_line: bool = True) -> Iterator[str]:
    """As `read_lines`, but a long line comes in several pieces. Without `by_line`, short ones share one."""
    with open_bytes(path) as file:
        yield from pieces_of(file, source_name(path), by_line)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A seekable stream, even of a pipe."""
    try:
        with ExitStack() as stack:
            file: IO[bytes] = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
            if path == STDIN or not file.seekable():
                pipe, file = file, stack.enter_context(temporary_file())
                with room_in_tmpdir():
                    shutil.copyfileobj(pipe, file)
                    file.seek(0)
            yield file
    except OSError as error:
        raise InputError(source_name(path), None, f"cannot be read: {error.strerror or error}") from error


def pieces_of(file: IO[bytes], source: str, by_line: bool = True) -> Iterator[str]:
    """The text of a file, unpacked and decoded, in pieces of bounded length."""
    line, size, packed_size = 1, 0, file.seek(0, os.SEEK_END)
    file.seek(0)
    try:
        stream: Any = xopen(file, "rb", threads=0)
        limit = MAX_UNPACKED_BYTES if stream is file else unpacked_limit(packed_size)
        text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), "surrogateescape")
        read = text.readline if by_line else text.read
        while size <= limit and (piece := read(PIECE_CHARACTERS)):
            piece, encoding = ftfy.guess_bytes(piece.encode(errors="surrogateescape"))
            if not encoding.startswith("utf"):  # also UTF-8 with a bad byte, whose other letters are restored
                piece = ftfy.fix_encoding(piece)
            yield piece.replace("\0", "")  # scrapers and databases leave stray ones
            line, size = line + piece.count("\n"), size + len(piece)
    except Exception as error:  # each kind of compression has errors of its own
        raise damaged_file(source, line, error) from error
    if size > limit:
        cause = f"it holds more than the limit of {limit:,} characters"
        raise InputError(source, line, f"{cause}. Unpack it, or split it")


def damaged_file(source: str, line: int | None, error: Exception) -> InputError:
    return InputError(source, line, f"the file is cut short or damaged ({error}). Copy or export it again")


def unpacked_limit(size: int) -> int:
    return min(MAX_UNPACKED_BYTES, max(SMALL_BYTES, size * MAX_COMPRESSION_RATIO))


def join_lines(pieces: Iterable[str], source: str) -> Iterator[str]:
    line, number = "", 1
    for piece in pieces:
        line += piece
        if line.endswith("\n"):
            yield line
            line, number = "", number + 1
        elif len(line) > MAX_LINE_CHARACTERS:
            cause = f"the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters. Split it"
            raise InputError(source, number, cause)
    if line:
        yield line


@contextmanager
def atomic_write(
    path: Path,
    mode: str = "w",
    instead: Callable[[], Path | None] = lambda: None,
    scratch: Path | None = None,
) -> Iterator[IO[Any]]:
    """Write beside `path`, or in `scratch`, and move in only when whole. `instead` may name another place."""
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
