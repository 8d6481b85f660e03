"""Finds the constants that a pairwise heuristic compares attributes with, so that mistakes can be reported.

A pairwise heuristic gets plain strings and numbers, which cannot check a comparison as `Labels` do. Its
bytecode is read instead. That needs no source file, and covers branches that have not run yet.
"""

import dis
import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import FunctionType
from typing import NamedTuple

_MENTION = object()  # a parameter, which is taken to be a profile
_UNKNOWN = object()


class _AttributeRead(NamedTuple):
    attribute: str


@lru_cache(maxsize=256)
def comparisons_in(heuristic: Callable[..., object]) -> list[tuple[str, object]]:
    """Each (attribute, constant) compared by ==, != or `in`, in a heuristic or its helpers in that file."""
    first = inspect.unwrap(heuristic)
    functions = [first] if isinstance(first, FunctionType) else []
    found: list[tuple[str, object]] = []
    for function in functions:
        outer = _outer_names(function)
        found += _comparisons(function, outer)
        for helper in outer.values():
            same_file = isinstance(helper, FunctionType) and helper.__globals__ is function.__globals__
            if same_file and helper not in functions:
                functions.append(helper)  # type: ignore[arg-type]
    return found


def _outer_names(function: FunctionType) -> dict[str, object]:
    """The globals and the enclosing variables that a function uses."""
    with suppress(ValueError):  # an enclosing variable has no value yet
        used = inspect.getclosurevars(function)
        return {**used.globals, **used.nonlocals}
    return {}


def _comparisons(function: FunctionType, outer: dict[str, object]) -> Iterator[tuple[str, object]]:
    """The comparisons in one function, found by tracking what each instruction loads."""
    code = function.__code__
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    assignments = Counter(name for step in steps if step.opname.startswith("STORE_") for name in _names(step))
    variables = outer | dict.fromkeys(code.co_varnames[: code.co_argcount], _MENTION)
    operands: list[object] = []  # the top of Python's stack, as far as it is certain
    for step in steps:
        if step.is_jump_target:
            operands.clear()
        if step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            operands.append(step.argval)
        elif step.opname.startswith(("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL")):
            operands += [variables.get(name, _UNKNOWN) for name in _names(step)]
        elif step.opname == "LOAD_ATTR" and operands:
            operands[-1] = _AttributeRead(step.argval) if operands[-1] is _MENTION else _UNKNOWN
        else:
            if step.opname in ("STORE_FAST", "STORE_DEREF"):
                certain = operands and assignments[step.argval] == 1 and step.argval not in variables
                variables[step.argval] = operands[-1] if certain else _UNKNOWN
            elif len(operands) >= 2:
                yield from _compared(step, *operands[-2:])
            operands.clear()


def _names(step: dis.Instruction) -> tuple[str, ...]:
    """The variables that an instruction names. From Python 3.13 there may be two."""
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)


def _compared(step: dis.Instruction, left: object, right: object) -> Iterator[tuple[str, object]]:
    pairs = []
    if step.opname == "COMPARE_OP" and step.argval in ("==", "!="):
        pairs = [(left, right), (right, left)]
    elif step.opname == "CONTAINS_OP" and type(right) in (tuple, list, set, frozenset):
        pairs = [(left, member) for member in right]  # type: ignore[attr-defined]
    for read, constant in pairs:
        if isinstance(read, _AttributeRead) and isinstance(constant, str | int | float):
            yield read.attribute, constant
