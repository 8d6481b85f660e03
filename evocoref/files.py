"""Opening users' files, and writing ours so that a crash never leaves half of one."""

import gzip
import io
import logging
import os
import re
import shutil
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs

from evocoref.errors import InputError

__all__ = ["STDIN", "atomic_write", "cache_dir", "join_lines", "read_lines", "read_pieces", "source_name"]

STDIN = Path("-")
MAX_LINE_CHARACTERS = 20_000_000
MAX_UNPACKED_BYTES = 20 * 10**9
MAX_PACKING_RATIO = 200  # exports pack 5 to 20 times; checked only past SMALL_BYTES
SMALL_BYTES = 20 * 10**6
SAMPLE_BYTES = 1 << 20
PIECE_CHARACTERS = 1 << 16
NOT_TEXT = re.compile("[\0\udc80-\udcff]")

log = logging.getLogger("evocoref")


def cache_dir() -> Path:
    return Path(os.environ.get("EVOCOREF_CACHE") or platformdirs.user_cache_dir("evocoref"))


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, gzipped or not, with their ends. "-" is standard input."""
    return join_lines(read_pieces(path), source_name(path))


def read_pieces(path: Path) -> Iterator[str]:
    """As `read_lines`, but a long line comes in several pieces."""
    source, line = source_name(path), 1
    try:
        with ExitStack() as stack:
            file, size_limit = _open_bytes(path, stack)
            text = io.TextIOWrapper(file, _encoding(file, source), errors="surrogateescape")
            size = 0
            while piece := text.readline(PIECE_CHARACTERS):
                if NOT_TEXT.search(piece):
                    cause = "these bytes are not text, so the file is cut short, damaged or of another kind"
                    raise InputError(source, line, f'{cause}. Save it as UTF-8 text (in Excel, "CSV UTF-8")')
                yield piece if size else piece.removeprefix("\ufeff")
                line += piece.endswith("\n")
                if (size := size + len(piece)) > size_limit:
                    cause = f"it holds more than the limit of {size_limit:,} characters"
                    raise InputError(source, line, f"{cause}. Unpack it, or split it")
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
        cause = f"the file is cut short or damaged ({error}). Copy or export it again"
        raise InputError(source, line, cause) from error
    except OSError as error:
        raise InputError(source, None, f"cannot be read: {error.strerror or error}") from error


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


def _open_bytes(path: Path, stack: ExitStack) -> tuple[Any, int]:
    """A seekable stream of the unpacked bytes, and how many it may hold."""
    file: IO[bytes] = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
    if path == STDIN or not file.seekable():
        pipe, file = file, stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(pipe, file)
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    if not packed:
        return file, MAX_UNPACKED_BYTES
    limit = min(MAX_UNPACKED_BYTES, max(SMALL_BYTES, size * MAX_PACKING_RATIO))
    return stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb")), limit


def _encoding(file: io.BufferedIOBase, source: str) -> str:
    from bs4 import UnicodeDammit

    # A fixed order, since statistical detectors take some valid UTF-8, such as "€6", for Windows-1252.
    encoding = (
        UnicodeDammit(_sample(file), user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"
    )
    if not encoding.startswith("utf"):
        log.warning("%s is not UTF-8: read as %s. If accents look wrong, save it as UTF-8", source, encoding)
    return encoding


def _sample(file: io.BufferedIOBase) -> bytes:
    """The file's start, not cut inside a character."""
    sample = bytearray()
    try:
        while block := file.read1(SAMPLE_BYTES - len(sample)):
            sample += block
    except (EOFError, zlib.error, gzip.BadGzipFile):
        pass  # a damaged archive is reported when the reading gets there, with its line
    file.seek(0)
    while not sample[-2:].isascii():
        del sample[-2:]
    return bytes(sample)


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
