"""The consoles for standard output and standard error."""

from rich.console import Console

# Users' text is never read as markup, so style comes from rich.text.Text and style arguments.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)
