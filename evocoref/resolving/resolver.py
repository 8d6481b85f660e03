"""`load` and `Resolver`: the entry to resolving, for texts, posts, documents and frames."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from os import PathLike
from typing import Any, Protocol, overload

from evocoref.document import Document, Post
from evocoref.errors import EvocorefError
from evocoref.formats import documents_from
from evocoref.formats.columns import SYNONYMS
from evocoref.formats.corpora.standoff import read_labels
from evocoref.formats.frames import Frame, is_frame
from evocoref.formats.inputs import documents_in
from evocoref.resolution import Detail, Resolution
from evocoref.resolving.batches import batches
from evocoref.resolving.corrections import by_thread
from evocoref.resolving.journal import Journal
from evocoref.resolving.loading import Models
from evocoref.resolving.routing import Router
from evocoref.resolving.settings import ResolverSettings
from evocoref.resolving.user_graphs import GraphCounts
from evocoref.resolving.workers import BatchResolver

Posts = str | Iterable[Mapping[str, Any] | Post]


class DataFrame(Protocol):
    @property
    def columns(self) -> Any: ...


class Resolver:
    """Resolves each document with the model of its language. Get one from `evocoref.load`.

    A document in a language without a model is passed through unchanged, and counted in `passed_through`.
    """

    def __init__(self, settings: ResolverSettings) -> None:
        self.corrections = by_thread(read_labels(settings.labels)) if settings.labels else {}
        self.models = Models(settings)
        self.router = Router(self.models)
        self.lang, self.detected = self.models.lang, self.router.detected
        self.passed_through: Counter[str] = Counter()
        self.graph_counts = GraphCounts() if settings.graphs else None

    def __call__(self, thread: Posts | Document) -> Resolution:
        """Resolve a text, or the posts of one thread."""
        if is_frame(thread) or not isinstance(thread, Iterable | Document | Post):
            fix = "For a frame, use resolver.pipe(frame)" if is_frame(thread) else "Give a text or posts"
            raise EvocorefError(f"a {type(thread).__name__} is not one thread. {fix}")
        documents = [thread] if isinstance(thread, Document) else documents_from(thread)
        if len(documents) != 1:
            raise EvocorefError(
                f"these posts make {len(documents)} threads, not one. For several, use resolver.pipe([posts])"
            )
        return next(self.pipe(documents))

    @overload
    def pipe(self, inputs: DataFrame, **options: Any) -> Any: ...

    @overload
    def pipe(self, inputs: Iterable[Posts | Post | Document], **options: Any) -> Iterator[Resolution]: ...

    def pipe(  # type: ignore[misc]
        self,
        inputs: Any,
        *,
        jobs: int | None = 1,
        backend: str = "processes",
        scheduler: str | None = None,
        columns: Mapping[str, str] | None = None,
        rows: str = "posts",
        detail: Detail = Detail.VOTES,
    ) -> Any:
        """Resolve texts, posts, lists of posts or documents as they come, in order: one result a thread.

        A pandas or Polars frame gives a frame, whose `rows` are "posts", "sentences" or "mentions".
        `columns` names the fields that are not found by themselves, as in {"text": "tweet_body"}. With
        `jobs=None`, a long input gets a worker for each core, as far as memory allows. A lower `detail`
        saves time and memory.
        """

        def resolve(documents: Iterable[Document], detail: Detail) -> Iterator[Resolution]:
            for batch in self.in_batches(documents, detail, jobs=jobs, backend=backend, scheduler=scheduler):
                yield from batch

        if unknown := (columns or {}).keys() - SYNONYMS.keys():
            raise EvocorefError(f"columns has no field {min(unknown)!r}. It has: {', '.join(SYNONYMS)}")
        if is_frame(inputs):
            frame = Frame(inputs, columns or {}, rows)
            return frame.with_results(resolve(frame.documents(), Detail.CHAINS))
        if rows != "posts":
            raise EvocorefError("rows applies only to a frame, and these inputs are not one")
        single = isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable)
        return resolve(documents_in([inputs] if single else inputs, columns or {}), detail)

    def in_batches(
        self,
        documents: Iterable[Document],
        detail: Detail,
        journal: Journal | None = None,
        batch_characters: int | None = None,
        **workers: Any,
    ) -> Iterator[list[Resolution]]:
        """Resolve documents, and yield the results a batch at a time. `workers` are as in `pipe`.

        If the input ends in an error, the documents before it are resolved before it is raised.
        """
        errors: list[EvocorefError] = []

        def until_error() -> Iterator[Document]:
            try:
                yield from self.router.route(documents)
            except EvocorefError as error:
                errors.append(error)

        pending = batches(until_error(), batch_characters)
        resolve: Callable = partial(
            BatchResolver(self.models, self.corrections, detail).resolve_all, **workers
        )
        for batch in journal.results(pending, resolve) if journal else resolve(pending):
            self.passed_through.update(result.document.lang or "" for result in batch if not result.model)
            if self.graph_counts:
                self.graph_counts.add(result.document for result in batch)
            yield batch
        if errors:
            raise errors[0]


def load(model: str | PathLike[str] | None = None, **settings: Any) -> Resolver:
    """Return a resolver with a shipped model such as "es", a run folder, a `model.json` or a rules file.

    "plain", "rules", "hybrid" (the default) and "large" give each language that kind of shipped model.
    The keywords are the flags of `evocoref resolve`.
    """
    return Resolver(ResolverSettings.from_user(model, **settings))


# So that `help(load)` lists the keywords.
load.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        parameter
        for name, parameter in inspect.signature(ResolverSettings).parameters.items()
        if name not in ("kind", "retrained")
    ]
)
