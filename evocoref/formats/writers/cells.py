"""Make CSV cells that stay text in a spreadsheet."""

import re

from evocoref.formats.entries import LONE_SURROGATE
from evocoref.runtime.terminal import printable

_NEGATIVE = re.compile(r"-[0-9]+([.,][0-9]+)?")


def cell(value: object) -> str:
    """Return a value as text, escaped so that no spreadsheet takes it for a formula."""
    text = "" if value is None else LONE_SURROGATE.sub("\ufffd", printable(str(value)))
    formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith("\t")
    return f"'{text}" if formula and not _NEGATIVE.fullmatch(text) else text
