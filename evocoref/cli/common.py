"""Printing: the consoles for standard output and standard error, warnings and tables."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from evocoref.runtime.terminal import printable

# Users' text is never read as markup, so style comes from rich.text.Text and style arguments.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def note(message: str, style: str | None = None) -> None:
    """Print to standard error, unwrapped and with control characters escaped."""
    err.print(printable(message), style=style, soft_wrap=True)


def warn(message: str) -> None:
    note(message, "yellow")


def number_table(texts: Sequence[str], *numbers: str) -> Table:
    """Make an empty table, given the headings of its columns of text, and then of its columns of numbers."""
    columns = [Column(name, overflow="fold") for name in texts]
    columns += (Column(name, justify="right", overflow="fold") for name in numbers)
    return Table(*columns, box=box.SIMPLE)
