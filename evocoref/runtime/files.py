"""Reading users' files, whatever their compression and encoding, within limits on size."""

import io
import json
import os
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import ftfy
from xopen import xopen

from evocoref.errors import InputError
from evocoref.runtime.temporary import room_in_tmpdir, temporary_file

STDIN = Path("-")
MAX_LINE_CHARACTERS = 20_000_000
MAX_UNPACKED_BYTES = 20 * 10**9
MAX_COMPRESSION_RATIO = 200  # real exports compress 5 to 20 times; checked only past SMALL_BYTES
SMALL_BYTES = 20 * 10**6
PIECE_CHARACTERS = 1 << 16
# zipfile raises RuntimeError where a damaged byte makes it expect a password or an unknown compression.
DAMAGED_ARCHIVE = (EOFError, zlib.error, zipfile.BadZipFile, RuntimeError)


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a text file, compressed or not, with their line ends. "-" is standard input."""
    return join_lines(read_pieces(path), source_name(path))


def read_pieces(path: Path, by_line: bool = True) -> Iterator[str]:
    """Yield a file's text in pieces of bounded length. With `by_line`, a piece ends at each line end."""
    with open_bytes(path) as file:
        yield from pieces_of(file, source_name(path), by_line)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for reading and seeking. A pipe is first copied to a temporary file."""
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
    """Decompress and decode an open file, and yield its text as `read_pieces` does."""
    line, size, packed_size = 1, 0, file.seek(0, os.SEEK_END)
    file.seek(0)
    try:
        stream: Any = xopen(file, "rb", threads=0)
        limit = MAX_UNPACKED_BYTES if stream is file else unpacked_limit(packed_size)
        text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), "surrogateescape")
        read = text.readline if by_line else text.read
        while size <= limit and (piece := read(PIECE_CHARACTERS)):
            piece, _ = ftfy.guess_bytes(piece.encode(errors="surrogateescape"))
            yield piece.replace("\0", "")  # scrapers and databases leave stray NULs
            line, size = line + piece.count("\n"), size + len(piece)
    except Exception as error:  # each kind of compression has different errors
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
