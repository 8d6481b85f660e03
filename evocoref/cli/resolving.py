"""The flags and the input loop shared by `resolve`, `search` and the other commands that resolve."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evocoref.cli import inputs
from evocoref.cli.common import err
from evocoref.cli.flags import flag
from evocoref.errors import EvocorefError, InputError
from evocoref.resolution import Detail, Resolution
from evocoref.runtime.terminal import printable

if TYPE_CHECKING:
    from evocoref.document import Document
    from evocoref.formats import ReadOptions
    from evocoref.resolving.journal import Journal
    from evocoref.resolving.resolver import Resolver
    from evocoref.resolving.settings import ResolverSettings


Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[INPUT]...", help="Files or folders; - is standard input.", show_default=False),
]
Text = Annotated[str | None, typer.Option(help="A text to resolve, in place of files.")]
Labels = Annotated[
    Path | None,
    typer.Option(help="Your answers from `evocoref review`, which overrule the model.", metavar="FILE"),
]
ParserName = Annotated[str, flag("Parsing", "spacy, stanza or udpipe, each with an optional :MODEL.")]
Reparse = Annotated[bool, flag("Parsing", "Replace the input's trees, and keep its words.", "--reparse")]
Slang = Annotated[Path | None, flag("Parsing", "More slang: a TSV of slang and standard forms.")]
Graphs = Annotated[list[Path] | None, flag("Parsing", "Aligned AMRs of the text, for a hybrid model.")]
Add = Annotated[
    list[Path] | None,
    flag("Model", "A Python file of your heuristics, or FILE:NAME for one.", metavar="FILE"),
]
Off = Annotated[list[str] | None, flag("Model", "A heuristic to switch off.", metavar="NAME")]
Partial = Annotated[
    list[Path] | None,
    flag("Input", "One of the labelled inputs that marks only some mentions.", metavar="FILE"),
]
MinConfidence = Annotated[
    float | None,
    typer.Option(
        help="Rewrite a word only if its name has at least this confidence. Default: 0.7.", metavar="P"
    ),
]
Jobs = Annotated[int, flag("Workers", "How many workers.", min=1)]
ResolvingJobs = Annotated[
    int | None,
    flag("Workers", "How many workers; by default one for each core, where that is faster.", min=1),
]
Scheduler = Annotated[str | None, flag("Workers", "A Dask scheduler's address.", metavar="ADDRESS")]


@dataclass
class Reading:
    """The flags that say how input files are read."""

    skip_bad: inputs.SkipBad = False
    format: inputs.Format = None
    text_column: inputs.TextColumn = None
    id_column: inputs.IdColumn = None
    parent_column: inputs.ParentColumn = None
    author_column: inputs.AuthorColumn = None
    thread_column: inputs.ThreadColumn = None
    lang_column: inputs.LangColumn = None
    posts_key: inputs.PostsKey = None
    include: inputs.Include = None
    exclude: inputs.Exclude = None

    def options(self) -> AbstractContextManager["ReadOptions"]:
        columns = {k.removesuffix("_column"): v for k, v in vars(self).items() if k.endswith("_column")}
        return inputs.reading(
            self.skip_bad, self.format, self.posts_key, self.include, self.exclude, **columns
        )


@dataclass
class Resolving:
    """The flags for `ResolverSettings`, under the same names, and those for the workers."""

    lang: Annotated[
        str | None, flag("Model", "The language of input that names none; else it is detected.")
    ] = None
    force_lang: Annotated[bool, flag("Model", "Ignore the input's language tags.", "--force-lang")] = False
    model: Annotated[
        str | None,
        flag("Model", "hybrid (default), large, plain or rules; a name like en; or a path."),
    ] = None
    add: Add = None
    off: Off = None
    parser: ParserName = "spacy"
    reparse: Reparse = False
    slang: Slang = None
    graphs: Graphs = None
    jobs: ResolvingJobs = None
    backend: Annotated[str, flag("Workers", "processes or dask.")] = "processes"
    scheduler: Scheduler = None

    @property
    def workers(self) -> dict[str, Any]:
        return {"jobs": self.jobs, "backend": self.backend, "scheduler": self.scheduler}

    @property
    def model_flags(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self.workers}

    def settings(self, **more: Any) -> "ResolverSettings":
        from evocoref.resolving.settings import ResolverSettings

        return ResolverSettings.from_user(**self.model_flags, **more)

    @contextmanager
    def resolver(self, **more: Any) -> Iterator["Resolver"]:
        """Yield a resolver, and at the end report the threads for which it had no model."""
        from evocoref.resolving.resolver import Resolver

        resolver = Resolver(self.settings(**more))
        yield resolver
        if passed := resolver.passed_through:
            counts = ", ".join(f"{count:,} in {lang}" for lang, count in passed.most_common())
            threads = "thread" if passed.total() == 1 else "threads"
            message = f"Passed through {passed.total():,} {threads} in a language without a model: {counts}."
            hint = "If those tags are wrong, add --lang and --force-lang."
            err.print(printable(f"{message} {hint}"), style="yellow", soft_wrap=True)


@dataclass
class Stream:
    """Resolutions as they are made, with the input errors that --skip-bad has skipped so far."""

    resolutions: Iterator[Resolution]
    skipped: list[InputError]

    def __iter__(self) -> Iterator[Resolution]:
        return self.resolutions

    def begin(self) -> None:
        """Wait for the first result, so that no header is written if a model cannot be opened."""
        self.resolutions = chain(list(islice(self.resolutions, 1)), self.resolutions)


@contextmanager
def resolutions(
    paths: list[Path] | None,
    text: str | None,
    resolving: Resolving,
    reading: Reading,
    detail: Detail,
    wanted: "Callable[[Document], bool] | None" = None,
    journal: "Journal | None" = None,
    **settings: Any,
) -> Iterator[Stream]:
    """Resolve a text, files or standard input. Only the documents that are `wanted` are resolved."""
    from evocoref.formats import documents_from, read_documents
    from evocoref.resolving.corrections import checking_answers

    if text is not None and paths:
        raise EvocorefError("give either --text or files, not both")
    if text is None and not paths and sys.stdin.isatty():
        raise EvocorefError("there is no input. Name files, give --text, or pipe some in")
    with reading.options() as options, resolving.resolver(**settings) as resolver:
        documents = read_documents(paths or ["-"], options=options) if text is None else documents_from(text)
        documents = checking_answers(documents, resolver.corrections)
        options.tally.detected = resolver.detected
        if text is not None:
            options.tally.posts = options.tally.threads = 1
        batches = resolver.in_batches(filter(wanted, documents), detail, journal, **resolving.workers)
        yield Stream(_with_progress(batches), options.skipped)


def _with_progress(batches: Iterable[list[Resolution]]) -> Iterator[Resolution]:
    """Yield each resolution, and print the progress now and then, in whole lines that mix with results."""
    began, last_printed, posts = monotonic(), None, 0
    for batch in batches:
        last_printed = last_printed or monotonic()  # the first batch has waited for the models to load
        yield from batch
        posts += sum(len(resolution.document.posts) for resolution in batch)
        if (now := monotonic()) - last_printed >= max(10, (now - began) / 10):
            last_printed = now
            err.print(f"Posts resolved after {now - began:,.0f} s: {posts:,}")
