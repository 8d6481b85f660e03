"""Groups of flags that several commands share, each declared once as a dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any

import typer


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each dataclass parameter as flags, and hand the command the dataclass."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation, inspect.signature(parameter.annotation).parameters  # type: ignore[arg-type]
            parameters += groups[name][1].values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def gathered(**values: Any) -> None:
        made = {name: group(**{f: values.pop(f) for f in fields}) for name, (group, fields) in groups.items()}  # type: ignore[operator]
        command(**values, **made)

    flat = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    gathered.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return gathered


def flag(panel: str, help: str, *names: str, **more: Any) -> Any:
    """Declare an option that --help lists under the heading `panel`."""
    return typer.Option(*names, help=help, rich_help_panel=panel, **more)
