"""The input flags that the commands share.

A command declares `skip_bad: inputs.SkipBad = False`, `format: inputs.Format = None`,
`text_column: inputs.TextColumn = None` and so on, and then reads inside
`with inputs.reading(skip_bad, format, text=text_column, id=id_column, ...) as options:`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evocoref.cli.common import err
from evocoref.errors import InputError
from evocoref.runtime.terminal import printable

if TYPE_CHECKING:
    from evocoref.formats import ReadOptions


MAX_SKIPS_SHOWN = 20


def _flag(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, show_default=False, rich_help_panel="Input")


SkipBad = Annotated[
    bool, _flag("--skip-bad", "Carry on past faulty posts, threads and files, and count them.")
]
Format = Annotated[
    str | None,
    _flag(
        "--format",
        "Force a reader: conllu, conll2012, conllua, jsonlines, json, csv, text, or a plugin's.",
        "NAME",
    ),
]
TextColumn = Annotated[str | None, _flag("--text-column", "The column or key with the text.", "NAME")]
IdColumn = Annotated[str | None, _flag("--id-column", "The column or key with a post's id.", "NAME")]
ParentColumn = Annotated[str | None, _flag("--parent-column", "The column or key with parent ids.", "NAME")]
AuthorColumn = Annotated[str | None, _flag("--author-column", "The column or key with the author.", "NAME")]
ThreadColumn = Annotated[str | None, _flag("--thread-column", "The column or key with thread ids.", "NAME")]
PostsKey = Annotated[
    str | None, _flag("--posts-key", "In JSON, the key that lists posts or replies.", "NAME")
]
Include = Annotated[
    list[str] | None, _flag("--include", "Read only matching files of a folder or ZIP archive.", "PATTERN")
]
Exclude = Annotated[list[str] | None, _flag("--exclude", "Leave out matching files or folders.", "PATTERN")]
LangColumn = Annotated[str | None, _flag("--lang-column", "The column or key with the language.", "NAME")]


@contextmanager
def reading(
    skip_bad: bool = False,
    format: str | None = None,
    posts_key: str | None = None,
    include: list[str] | None = None,
    exclude: list[str] | None = None,
    **columns: str | None,
) -> Iterator["ReadOptions"]:
    """Provide options for `read_documents`. Print each skipped fault, and at the end the counts."""
    from evocoref.formats import ReadOptions

    def show(fault: InputError) -> None:
        if len(options.skipped) <= MAX_SKIPS_SHOWN:
            err.print(printable(f"Skipped {fault}"), style="yellow", soft_wrap=True)

    chosen = {field: name for field, name in columns.items() if name}
    options = ReadOptions(
        skip_bad,
        format,
        chosen,
        on_skip=show,
        posts_key=posts_key,
        include=include or (),
        exclude=exclude or (),
    )
    yield options
    if count := len(options.skipped):
        shown = f"; the first {MAX_SKIPS_SHOWN} are shown" if count > MAX_SKIPS_SHOWN else ""
        err.print(
            f"Skipped {count:,} {'fault' if count == 1 else 'faults'} in the input{shown}.", style="yellow"
        )
    if (tally := options.tally).formats or tally.left_out or tally.detected:
        err.print(printable(str(tally)), soft_wrap=True)
