"""The flags and the input loop shared by `resolve`, `search` and the other commands that resolve."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evocoref.cli.common import err, note, warn
from evocoref.cli.flags import flag
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.resolution import Detail, Resolution
from evocoref.runtime.terminal import counted

if TYPE_CHECKING:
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
Graphs = Annotated[
    list[Path] | None, flag("Parsing", "AMRs of the text: a file of aligned ones, or PARSER:FOLDER.")
]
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
ResolvingJobs = Annotated[
    int | None,
    flag("Workers", "How many workers; by default one for each core, where that is faster.", min=1),
]
Scheduler = Annotated[str | None, flag("Workers", "A Dask scheduler's address.", metavar="ADDRESS")]
MAX_SKIPS_SHOWN = 20


def _column_flag(content: str) -> Any:
    return flag("Input", f"The column or key with {content}.", metavar="NAME")


@dataclass
class Reading:
    """The flags that say how input files are read."""

    skip_bad: Annotated[
        bool, flag("Input", "Carry on past faulty posts, threads and files, and count them.", "--skip-bad")
    ] = False
    format: Annotated[
        str | None,
        flag(
            "Input",
            "Force a reader: conllu, conll2012, conllua, jsonlines, json, csv, text, or a plugin's.",
            metavar="NAME",
        ),
    ] = None
    text_column: Annotated[str | None, _column_flag("the text")] = None
    id_column: Annotated[str | None, _column_flag("a post's id")] = None
    parent_column: Annotated[str | None, _column_flag("parent ids")] = None
    author_column: Annotated[str | None, _column_flag("the author")] = None
    thread_column: Annotated[str | None, _column_flag("thread ids")] = None
    lang_column: Annotated[str | None, _column_flag("the language")] = None
    posts_key: Annotated[
        str | None, flag("Input", "In JSON, the key that lists posts or replies.", metavar="NAME")
    ] = None
    include: Annotated[
        list[str] | None,
        flag("Input", "Read only matching files of a folder or ZIP archive.", metavar="PATTERN"),
    ] = None
    exclude: Annotated[
        list[str] | None, flag("Input", "Leave out matching files or folders.", metavar="PATTERN")
    ] = None

    @contextmanager
    def options(self) -> Iterator["ReadOptions"]:
        """Provide options for `read_documents`. Print each skipped fault, and at the end the counts."""
        from evocoref.formats import ReadOptions

        def show(fault: InputError) -> None:
            if len(options.skipped) <= MAX_SKIPS_SHOWN:
                warn(f"Skipped {fault}")

        columns = {k.removesuffix("_column"): v for k, v in vars(self).items() if k.endswith("_column") and v}
        options = ReadOptions(self.skip_bad, self.format, columns, show, posts_key=self.posts_key)
        options.include, options.exclude = self.include or (), self.exclude or ()
        yield options
        if count := len(options.skipped):
            shown = f"; the first {MAX_SKIPS_SHOWN} are shown" if count > MAX_SKIPS_SHOWN else ""
            warn(f"Skipped {counted(count, 'fault')} in the input{shown}.")
        if (tally := options.tally).formats or tally.left_out or tally.detected:
            note(str(tally))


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
        if resolver.graph_counts:
            resolver.graph_counts.report()
        if passed := resolver.passed_through:
            counts = ", ".join(f"{count:,} in {lang}" for lang, count in passed.most_common())
            threads = counted(passed.total(), "thread")
            hint = "If those tags are wrong, add --lang and --force-lang."
            warn(f"Passed through {threads} in a language without a model: {counts}. {hint}")


@dataclass
class Stream:
    """Resolutions as they are made, with the input errors that --skip-bad has skipped so far."""

    resolutions: Iterator[Resolution]
    skipped: list[InputError]
    resolve: "Callable[[Iterable[Document]], Iterator[Resolution]]"  # more documents, in the same way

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
    wanted: Callable[[Document], bool] | None = None,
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

        def resolve(documents: "Iterable[Document]") -> Iterator[Resolution]:
            return _with_progress(resolver.in_batches(documents, detail, journal, **resolving.workers))

        yield Stream(resolve(filter(wanted, documents)), options.skipped, resolve)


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
