"""Open a command's output safely: it is never left half written, and never replaces an input."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import count
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from evocoref.cli.common import warn
from evocoref.errors import EvocorefError

Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")]

_INPUT_ARGUMENTS = "inputs gold corpus dev key response labels alias model add slang partial".split()
_JSON = ("json", "jsonlines", "brackets")
_FORMATS_OF = {  # the formats that each file extension may hold
    **{name: (name,) for name in ("csv", "parquet", "html", "conllu", "graphml")},
    **dict.fromkeys(("json", "jsonl", "ndjson"), _JSON),
    **dict.fromkeys(("xlsx", "xls", "tsv", "gz", "zip"), ()),
    "jsonlines": ("jsonlines", *_JSON),
    "htm": ("html",),
    "txt": ("text", "brackets", "penman"),
}


def _check_extension(path: Path, to: str) -> None:
    expected = _FORMATS_OF.get(path.suffix[1:].lower(), (to,))
    if to not in expected:
        fix = f"If you meant {expected[0]}, add --to {expected[0]}" if expected else "Rename it"
        warn(f"{path} is written as {to}, which is not what {path.suffix} says. {fix}")


@contextmanager
def output_file(path: Path | None, to: str, scratch: Path | None = None) -> Iterator[IO[str]]:
    """Yield standard output, or a file that appears only once it is closed.

    After bad input the results so far are kept: in `path`, or beside it if that would replace a file.
    """
    from evocoref.storage.files import atomic_write

    if path is None or str(path) == "-":
        yield sys.stdout
        return
    if path.is_dir():
        raise EvocorefError(f"{path} is a folder, and -o names a file")
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        with path.open("w", encoding="utf-8", newline="") as device:
            yield device
        return
    _check_extension(path, to)
    fault: BaseException | None = None
    beside = None
    with atomic_write(path, instead=lambda: beside, scratch=scratch) as file:
        try:
            yield file
        except (EvocorefError, KeyboardInterrupt) as error:
            if not file.tell():
                raise
            fault, beside = error, _free_name(path) if path.exists() else None
    if fault:
        warn(f"The results up to the fault are in {beside or path}")
        raise fault


def _free_name(path: Path) -> Path:
    names = (f"{path.stem}.incomplete{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
    return next(free for name in names if not (free := path.with_name(name)).exists())


def protecting_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Make a command refuse to write over any file that another of its arguments names."""

    @wraps(command)
    def guarded(**values: Any) -> None:
        from evocoref.runtime.guards import refuse_overwriting

        given = [
            path
            for name in _INPUT_ARGUMENTS
            if (value := values.get(name))
            for path in (value if isinstance(value, list) else [value])
        ]
        if graphs := values.get("graphs"):
            from evocoref.resolving.user_graphs import graph_paths

            given += graph_paths(graphs)
        if "text" in values and values["text"] is None and not values.get("inputs"):
            given.append("-")
        # A run's plot is not an input of `plot`, which reads only its history.
        runs = [run / "history.csv" for run in values.get("runs") or ()]
        refuse_overwriting([values.get("output") or Path("-")], [*map(Path, given), *runs])
        command(**values)

    return guarded
