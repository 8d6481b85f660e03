"""Preparing text for the terminal."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Escape control characters, so that a post cannot send commands to the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def counted(count: int, noun: str) -> str:
    """Write a count with its noun: "1 post", "1,200 posts"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
