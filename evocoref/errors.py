"""The errors that users see: each names the place, the cause and, where there is one, the fix."""

import importlib
from os import PathLike
from types import ModuleType


class EvocorefError(Exception):
    """Bad input or usage. The command line prints it without a traceback and exits with 2."""


class InputError(EvocorefError):
    """A fault at a known place in a file."""

    def __init__(self, source: str | PathLike[str], line: int | None, cause: str) -> None:
        super().__init__(str(source), line, cause)
        self.source, self.line, self.cause = str(source), line, cause

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.cause}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise EvocorefError(
            f"{module} cannot be imported ({error}). In your clone of evocoref, run: pip install '.[{extra}]'"
        ) from error
