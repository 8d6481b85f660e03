"""The flags and the loop that `resolve`, `explain`, `search` and `evaluate` share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from evocoref.cli import inputs
from evocoref.cli.common import err
from evocoref.cli.flags import flag
from evocoref.errors import EvocorefError
from evocoref.runtime.terminal import printable

if TYPE_CHECKING:
    from evocoref.document import Document
    from evocoref.formats import ReadOptions
    from evocoref.resolution import Resolution
    from evocoref.resolving.resolver import Resolver


Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[INPUT]...", help="Files or folders; - is standard input.", show_default=False),
]
Text = Annotated[str | None, typer.Option(help="A text to resolve, in place of files.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")]
ParserName = Annotated[str, flag("Parsing", "spacy, stanza or udpipe, each with an optional :MODEL.")]
Reparse = Annotated[bool, flag("Parsing", "Replace the input's trees, and keep its words.", "--reparse")]
Slang = Annotated[Path | None, flag("Parsing", "More slang: a TSV of slang and standard forms.")]
Graphs = Annotated[list[Path] | None, flag("Parsing", "Aligned AMRs of the text, for a hybrid model.")]
Add = Annotated[list[Path] | None, flag("Model", "A Python file of your own heuristics.", metavar="FILE")]
Off = Annotated[list[str] | None, flag("Model", "A heuristic to switch off.", metavar="NAME")]
Partial = Annotated[
    list[Path] | None,
    flag("Input", "One of the labelled inputs that marks only some mentions.", metavar="FILE"),
]
MinConfidence = Annotated[
    float | None,
    typer.Option(
        help="Leave a word as it is if its name is less sure than this; 0.7 unless given.", metavar="P"
    ),
]
Jobs = Annotated[int, flag("Workers", "How many workers.", min=1)]
Scheduler = Annotated[str | None, flag("Workers", "A Dask scheduler's address.", metavar="ADDRESS")]


@dataclass
class Reading:
    skip_bad: inputs.SkipBad = False
    format: inputs.Format = None
    text_column: inputs.TextColumn = None
    id_column: inputs.IdColumn = None
    parent_column: inputs.ParentColumn = None
    author_column: inputs.AuthorColumn = None
    thread_column: inputs.ThreadColumn = None
    lang_column: inputs.LangColumn = None

    def options(self) -> AbstractContextManager["ReadOptions"]:
        columns = {k.removesuffix("_column"): v for k, v in vars(self).items() if k.endswith("_column")}
        return inputs.reading(self.skip_bad, self.format, **columns)


@dataclass
class Resolving:
    lang: Annotated[str | None, flag("Model", "The language of input that names none.")] = None
    force_lang: Annotated[bool, flag("Model", "Ignore the input's own language tags.", "--force-lang")] = (
        False
    )
    model: Annotated[
        str | None, flag("Model", "A shipped model, a run folder, or a model or rules file.")
    ] = None
    add: Add = None
    off: Off = None
    parser: ParserName = "spacy"
    reparse: Reparse = False
    slang: Slang = None
    graphs: Graphs = None
    jobs: Jobs = 1
    backend: Annotated[str, flag("Workers", "processes or dask.")] = "processes"
    scheduler: Scheduler = None

    @property
    def workers(self) -> dict[str, Any]:
        return {"jobs": self.jobs, "backend": self.backend, "scheduler": self.scheduler}

    @contextmanager
    def resolver(self, min_confidence: float | None = None) -> Iterator["Resolver"]:
        """The resolver. What it passed through is counted at the end."""
        from evocoref.resolving.resolver import load

        resolver = load(
            self.model,
            lang=self.lang,
            force_lang=self.force_lang,
            parser=self.parser,
            reparse=self.reparse,
            slang=self.slang,
            add=self.add or (),
            off=self.off or (),
            graphs=self.graphs or (),
            min_confidence=min_confidence,
        )
        yield resolver
        if passed := resolver.passed_through:
            counts = ", ".join(f"{count:,} in {lang}" for lang, count in passed.most_common())
            threads = "thread" if passed.total() == 1 else "threads"
            message = f"Passed through {passed.total():,} {threads} in a language without a model: {counts}."
            hint = "If those tags are wrong, add --lang and --force-lang."
            err.print(printable(f"{message} {hint}"), style="yellow", soft_wrap=True)


@contextmanager
def resolutions(
    paths: list[Path] | None,
    text: str | None,
    resolving: Resolving,
    reading: Reading,
    wanted: "Callable[[Document], bool] | None" = None,
    min_confidence: float | None = None,
) -> Iterator[Iterator["Resolution"]]:
    """The resolutions of a text, of files, or of standard input, as they come."""
    from evocoref.formats import documents_from, read_documents

    if text is not None and paths:
        raise EvocorefError("give either --text or files, not both")
    if text is None and not paths and sys.stdin.isatty():
        raise EvocorefError("there is no input. Name files, give --text, or pipe some in")
    with reading.options() as options, resolving.resolver(min_confidence) as resolver:
        documents = read_documents(paths or ["-"], options=options) if text is None else documents_from(text)
        chosen = (document for document in documents if wanted is None or wanted(document))
        yield _with_progress(resolver.pipe(chosen, **resolving.workers))


def _with_progress(stream: Iterable["Resolution"]) -> Iterator["Resolution"]:
    """Say how far it has got every few seconds, in whole lines, which mix safely with results."""
    from time import monotonic

    began, said, posts = monotonic(), None, 0
    for resolution in stream:
        said = said or monotonic()  # the first result has waited for the models to load
        yield resolution
        posts += len(resolution.document.posts)
        if (now := monotonic()) - said >= max(10, (now - began) / 10):
            said = now
            err.print(f"Posts resolved after {now - began:,.0f} s: {posts:,}")


@contextmanager
def output_file(path: Path | None) -> Iterator[IO[str]]:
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
