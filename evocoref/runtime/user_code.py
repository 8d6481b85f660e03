"""Code that the user supplies: loading it from a file, recognising it again, and reporting its errors."""

import dis
import hashlib
import inspect
import os
import runpy
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from traceback import extract_tb
from types import CodeType, ModuleType
from typing import Any

from evocoref.errors import EvocorefError, InputError

_IN_PYTHON = "python:"
_LIBRARY_FOLDERS = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    site.getusersitepackages(),
    f"{Path(__file__).parents[1]}{os.sep}",
)


class UserPart(str):
    """A function or object of the user's, as the value of a setting.

    It is a string, so tables, plots and stored files get its name and never its code.
    """

    value: Any
    identity: str  # changes when the code does, but not when its file moves

    @classmethod
    def of(cls, name: str, value: Any, identity: str) -> "UserPart":
        part = cls(name)
        part.value, part.identity = value, identity
        return part

    @classmethod
    def from_object(cls, value: Any) -> "UserPart":
        named = value.func if isinstance(value, partial) else value
        name = getattr(named, "__name__", None) or getattr(named, "name", type(named).__name__)
        text = f"{_IN_PYTHON}{name}#{_digest(ascii(_outline(value, ())).encode())}"
        return cls.of(text, value, text)

    @classmethod
    def from_file(cls, given: str) -> "UserPart":
        """Run the file of FILE:NAME, and take that name from it."""
        file, _, name = given.rpartition(":")
        if not (path := Path(file)).is_file():
            raise InputError(path, None, f"there is no such Python file to take {name} from. Check the path")
        if name not in (defined := run_file(path)):
            public = [n for n, v in defined.items() if not (n.startswith("_") or inspect.ismodule(v))]
            raise InputError(path, None, f"it does not define {name!r}. It has: {', '.join(public)}")
        return cls.of(given, defined[name], f"{path.name}:{name}#{_digest(path.read_bytes())}")

    def __deepcopy__(self, memo: object) -> "UserPart":
        return self  # `dataclasses.asdict` must not copy the user's objects

    @contextmanager
    def running(self, setting: str) -> Iterator[None]:
        """Report an exception in this part with its setting, and the line of the user's code."""
        try:
            yield
        except EvocorefError:
            raise
        except Exception as error:
            cause = f"--{setting} {self} raised {type(error).__name__}: {error}"
            frames = [f for f in extract_tb(error.__traceback__) if not _in_library(f.filename)]
            if frames:
                raise InputError(frames[-1].filename, frames[-1].lineno, cause) from error
            raise EvocorefError(cause) from error


def names_code(value: object) -> bool:
    """Whether a setting's value is FILE:NAME, or the stored name of an object that was given in Python."""
    return isinstance(value, str) and ":" in value


def given_in_python(name: str) -> bool:
    return name.startswith(_IN_PYTHON)


def file_of(given: str) -> Path:
    """The file of a value that is a path, or FILE:NAME."""
    return Path(given.rpartition(":")[0] if names_code(given) and not Path(given).exists() else given)


def identity_of(value: Any) -> Any:
    """A setting's value, as it is compared when a run resumes."""
    return value.identity if isinstance(value, UserPart) else value


def run_file(path: Path) -> dict[str, Any]:
    """Run a user's Python file, and return what it defines."""
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        raise InputError(path, line, f"{type(error).__name__}: {error}") from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]


def _in_library(file: str) -> bool:
    return file.startswith((*_LIBRARY_FOLDERS, "<frozen"))


def _is_library_code(definition: Any) -> bool:
    module = definition.__module__ or ""
    file = getattr(sys.modules.get(module), "__file__", None)
    return module == "builtins" or (module != "__main__" and _in_library(file or ""))


def _outline(value: Any, parents: tuple[int, ...]) -> Any:
    """Describe an object in plain values that are equal in every process: its code, arguments and constants.

    A library's function or class is described by its name alone, so that an upgrade changes nothing.
    """
    if id(value) in parents:
        return "..."
    inner = partial(_outline, parents=(*parents, id(value)))
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, partial):
        return inner([value.func, value.args, value.keywords])
    if isinstance(value, Mapping):
        return sorted(ascii(inner(item)) for item in value.items())
    if isinstance(value, Set):
        return sorted(ascii(inner(item)) for item in value)
    if isinstance(value, list | tuple):
        return list(map(inner, value))
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, inner(value.co_consts)
    if inspect.ismethod(value):
        return inner([value.__func__, value.__self__])
    if inspect.isfunction(value) or inspect.isclass(value):
        if _is_library_code(value):
            return value.__module__, value.__qualname__, inner(getattr(value, "__wrapped__", None))
        if inspect.isfunction(value):
            return inner([value.__code__, value.__defaults__, value.__kwdefaults__, _constants_of(value)])
        members = {n: v for n, v in vars(value).items() if inspect.isfunction(v) or not n.startswith("_")}
        return inner([value.__bases__, members])
    if isinstance(value, staticmethod | classmethod | property):
        return inner(value.fget if isinstance(value, property) else value.__func__)
    if hasattr(value, "__array_interface__"):
        return value.tolist()
    if hasattr(value, "__dict__") and (not parents or callable(value) or not _is_library_code(type(value))):
        return inner([type(value), vars(value)])
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)


def _constants_of(function: Any) -> dict[str, Any]:
    """The outer variables that a function reads. Lists, dicts and sets are left out: they are often logs."""
    found = {name: function.__globals__.get(name) for name in _names_in(function.__code__)}
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    found |= zip(function.__code__.co_freevars, cells, strict=True)
    return {n: v for n, v in found.items() if v is not None and not isinstance(v, list | dict | set)}


def _names_in(code: CodeType) -> Iterator[str]:
    """The global names that some code reads, with those of its nested functions and comprehensions."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
