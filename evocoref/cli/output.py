"""Where a command's results go."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated

import typer

from evocoref.cli.common import err
from evocoref.errors import EvocorefError
from evocoref.runtime.terminal import printable

Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")]

_JSON = ("json", "jsonlines", "brackets")
_FORMATS_OF = {  # an extension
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
        warning = f"{path} is written as {to}, which is not what {path.suffix} says. {fix}"
        err.print(printable(warning), style="yellow", soft_wrap=True)


@contextmanager
def output_file(path: Path | None, to: str) -> Iterator[IO[str]]:
    """Standard output, or a file that appears only once it is closed.

    After bad input the results so far are kept: in `path`, or beside it if that would replace a file.
    """
    from evocoref.runtime.files import atomic_write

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
    fault = None
    draft = path.with_name(f"{path.stem}.incomplete{path.suffix}")
    with atomic_write(draft) as file:
        try:
            yield file
        except (EvocorefError, KeyboardInterrupt) as error:
            if not file.tell():
                raise
            fault = error
    kept = draft if fault and path.exists() else draft.replace(path)
    if fault:
        err.print(printable(f"The results up to the fault are in {kept}"), style="yellow", soft_wrap=True)
        raise fault
