"""The templates of our HTML pages, which escape everything that they are given."""

import re
from functools import cache
from pathlib import PureWindowsPath

import jinja2

from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.terminal import printable


def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


def without_folders(path: str) -> str:
    """Return the last part of a path. Pages get shared, and folder names may identify the user."""
    return PureWindowsPath(path).name  # it splits at either kind of slash


def fault_in_words(error: Exception) -> str:
    """Describe an error for a page, leaving out any cause that may hold a path."""
    cause = error.cause if isinstance(error, InputError) else str(error)
    if re.search(r"[/\\]", cause) or not isinstance(error, EvocorefError):
        cause = "see the terminal for the cause"
    if isinstance(error, InputError):
        return str(InputError(without_folders(error.source), error.line, cause))
    return cause


def _visible(value: object) -> object:
    return printable(value) if type(value) is str else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("evocoref.reports"),
        autoescape=True,
        finalize=_visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
