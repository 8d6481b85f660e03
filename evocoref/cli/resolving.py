"""The flags and the loop that `resolve`, `search` and the other commands that resolve share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evocoref.cli import inputs
from evocoref.cli.common import err
from evocoref.cli.flags import flag
from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.terminal import printable

if TYPE_CHECKING:
    from evocoref.document import Document
    from evocoref.formats import ReadOptions
    from evocoref.resolution import Resolution
    from evocoref.resolving.journal import Journal
    from evocoref.resolving.resolver import Resolver, ResolverConfig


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
ResolvingJobs = Annotated[
    int | None,
    flag("Workers", "How many workers; by default one for each core, where that is faster.", min=1),
]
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
    lang: Annotated[
        str | None, flag("Model", "The language of input that names none; else it is detected.")
    ] = None
    force_lang: Annotated[bool, flag("Model", "Ignore the input's own language tags.", "--force-lang")] = (
        False
    )
    model: Annotated[
        str | None,
        flag("Model", "hybrid, the default; plain or rules; a name such as en; a run folder or a file."),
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
        """For a command that reads votes. Workers send none back, so by default there is one process."""
        return {"jobs": self.jobs or 1, "backend": self.backend, "scheduler": self.scheduler}

    @property
    def all_workers(self) -> dict[str, Any]:
        """For a command that reads only chains. By default the resolver chooses how many."""
        return self.workers | {"jobs": self.jobs}

    def config(self, min_confidence: float | None = None, labels: Path | None = None) -> "ResolverConfig":
        from evocoref.resolving.resolver import configure

        parsing = self.parser, self.reparse, self.slang
        lists = self.add or (), self.off or (), self.graphs or ()
        return configure(self.model, self.lang, self.force_lang, *parsing, *lists, min_confidence, labels)

    @contextmanager
    def resolver(
        self, min_confidence: float | None = None, labels: Path | None = None
    ) -> Iterator["Resolver"]:
        """The resolver. What it passed through is counted at the end."""
        from evocoref.resolving.resolver import Resolver

        resolver = Resolver(self.config(min_confidence, labels))
        yield resolver
        if passed := resolver.passed_through:
            counts = ", ".join(f"{count:,} in {lang}" for lang, count in passed.most_common())
            threads = "thread" if passed.total() == 1 else "threads"
            message = f"Passed through {passed.total():,} {threads} in a language without a model: {counts}."
            hint = "If those tags are wrong, add --lang and --force-lang."
            err.print(printable(f"{message} {hint}"), style="yellow", soft_wrap=True)


@dataclass
class Stream:
    """Resolutions as they come, with the faults that were skipped on the way."""

    resolutions: Iterator["Resolution"]
    skipped: list[InputError]

    def __iter__(self) -> Iterator["Resolution"]:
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
    wanted: "Callable[[Document], bool] | None" = None,
    min_confidence: float | None = None,
    labels: Path | None = None,
    reads_votes: bool = True,
    journal: "Journal | None" = None,
) -> Iterator["Stream"]:
    """The resolutions of a text, of files, or of standard input, as they come."""
    from evocoref.formats import documents_from, read_documents
    from evocoref.resolving.corrections import checking_answers

    if text is not None and paths:
        raise EvocorefError("give either --text or files, not both")
    if text is None and not paths and sys.stdin.isatty():
        raise EvocorefError("there is no input. Name files, give --text, or pipe some in")
    with reading.options() as options, resolving.resolver(min_confidence, labels) as resolver:
        documents = read_documents(paths or ["-"], options=options) if text is None else documents_from(text)
        documents = checking_answers(documents, resolver._corrections)
        options.tally.detected = resolver.detected
        if text is not None:
            options.tally.posts = options.tally.threads = 1
        chosen = (document for document in documents if wanted is None or wanted(document))
        workers = resolving.workers if reads_votes else resolving.all_workers
        yield Stream(_with_progress(resolver._stream(chosen, **workers, journal=journal)), options.skipped)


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
