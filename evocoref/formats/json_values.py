"""Streaming the values of a JSON or JSON Lines file, so that a long array is never in memory.

The standard library decodes each value, and this module only finds where the next begins. ijson does not fit:
it gives no line numbers, cannot go on after a bad line, and refuses NaN and half an emoji.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from evocoref.errors import InputError

MAX_VALUE_CHARACTERS = 100_000_000
TOO_DEEP = "the JSON is nested past the limit of about 900 levels. Write one post a line"
ARCHIVE_PREFIX = r"window\.YTD\.[\w.]+\s*=\s*"  # tweets.js of a Twitter/X archive
JSON_START = re.compile(
    rf"""   (?: {ARCHIVE_PREFIX}
              | [\[\s]* \{{ \s* "(?:[^"\\\n]|\\.)*" \s* :
              | (?: \[\s*\] | \{{\s*\}} ) \s*$
              | \[ \s* "(?:[^"\\\n]|\\.)*" \s* (?: ,\s*" | \]\s*$ ) )""",
    re.VERBOSE,
)
CLOSING = re.compile(r",?\s*[\]}]")
CONTENT = re.compile(r"[^\s\ufeff]")
# Numbers stay text, so that ids keep every digit.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)

Value = tuple[int, Any] | InputError  # a decoded value with its line, or a fault in its place


def recognises(head: str) -> bool:
    return JSON_START.match(head.lstrip()) is not None


def read_values(pieces: Iterable[str], source: str) -> Iterator[Value]:
    """Yield each top-level value, or each element of a top-level array, with its line.

    A bad line of JSON Lines is yielded as an error. A fault that reading cannot get past is raised.
    """
    buffer = _Buffer(iter(pieces), source)
    if buffer.peek() and (prefix := re.compile(ARCHIVE_PREFIX).match(buffer.text, buffer.at)):
        buffer.move_to(prefix.end())
    in_array = False
    while (first := buffer.peek()) or in_array:
        if first and first in (",]" if in_array else ",;["):
            in_array = first == "[" or (in_array and first == ",")
            buffer.move_to(buffer.at + 1)
        elif in_array:
            yield buffer.line, buffer.decode()
        else:
            line = buffer.line
            try:
                yield line, buffer.decode()
            except _Malformed as fault:
                # A broken line of JSON Lines is often noticed only on the next one.
                is_one_line = buffer.skip_to_next_record() == 1
                yield InputError(source, line if is_one_line else fault.line, fault.cause)


class _Malformed(InputError):
    """A value is not valid JSON, but the text after it can still be read."""


class _Buffer:
    """The part of the file that is read but not yet decoded."""

    def __init__(self, pieces: Iterator[str], source: str) -> None:
        self.pieces, self.source = pieces, source
        self.text, self.at, self.line = "", 0, 1
        self.fault: InputError | None = None

    def move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.at, position)
        self.at = position

    def grow(self) -> bool:
        """Read as much again as is buffered, so that retrying a long value takes linear time in all."""
        if self.fault:
            raise self.fault
        parts, added = [self.text[self.at :]], 0
        if len(parts[0]) > MAX_VALUE_CHARACTERS:
            cause = f"one JSON value is longer than the limit of {MAX_VALUE_CHARACTERS:,} characters"
            raise InputError(self.source, self.line, f"{cause}. Write one post a line")
        wanted = min(len(parts[0]), MAX_VALUE_CHARACTERS - len(parts[0]))
        try:
            while added <= wanted and (piece := next(self.pieces, None)) is not None:
                parts.append(piece)
                added += len(piece)
        except InputError as fault:
            self.fault = fault  # what came before it is decoded first
        self.text, self.at = "".join(parts), 0
        return added > 0 or self.fault is not None

    def peek(self) -> str:
        """Move to the next character that is not white space, and return it, or "" at the end of the file."""
        while not (found := CONTENT.search(self.text, self.at)):
            self.move_to(len(self.text))
            if not self.grow():
                return ""
        self.move_to(found.start())
        return found[0]

    def decode(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.at)
            except RecursionError:
                raise _Malformed(self.source, self.line, TOO_DEEP) from None
            except json.JSONDecodeError as error:
                line = self.line + self.text[self.at : error.pos].rstrip().count("\n")
                # No JSON token spans lines, so if the line is complete, reading more would not help.
                # Nor would it if the decoder stopped at a closing bracket, as after a stray comma.
                if self.text.find("\n", error.pos) >= 0 or CLOSING.match(self.text, error.pos):
                    line = self.line + self.text.count("\n", self.at, error.pos)
                    cause = f"this is not valid JSON ({error.msg.removesuffix(' at')}). Fix or remove it"
                elif self.grow():
                    continue
                else:
                    cause = "the JSON stops before its end, so the file is cut short. Export it again"
                raise _Malformed(self.source, line, cause) from None
            self.move_to(end)
            return value

    def skip_to_next_record(self) -> int:
        """Move to the next line that starts with "{", and count the lines passed that are not blank."""
        passed = 0
        while True:
            while (end := self.text.find("\n", self.at)) < 0 and self.grow():
                pass
            end = len(self.text) if end < 0 else end + 1
            passed += bool(self.text[self.at : end].strip())
            self.move_to(end)
            if (self.at == len(self.text) and not self.grow()) or self.text.startswith("{", self.at):
                return passed
