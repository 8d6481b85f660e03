"""The resolver: it sends each document to the model of its language, a batch at a time."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, overload

from evocoref import registry
from evocoref.document import Document, Post
from evocoref.errors import EvocorefError, InputError
from evocoref.formats import documents_from
from evocoref.formats.columns import SYNONYMS
from evocoref.formats.corpora.standoff import Referent
from evocoref.formats.entries import language_of
from evocoref.formats.frames import Frame, is_frame
from evocoref.formats.inputs import documents_in
from evocoref.frontends import load_parser
from evocoref.model import Model, find_model, open_model
from evocoref.resolution import Resolution
from evocoref.resolving.batches import batches
from evocoref.resolving.calibration import MIN_CONFIDENCE, checked_confidence
from evocoref.resolving.corrections import read_corrections
from evocoref.resolving.detection import detect_language, foreign_posts, languages_in, tagged_language
from evocoref.resolving.journal import Batches, Journal, Results
from evocoref.resolving.linker import Linker, VoteLinker, without_labels
from evocoref.resolving.voter import Voter
from evocoref.runtime import capacity
from evocoref.runtime.garbage import less_collection
from evocoref.runtime.parallel import spread
from evocoref.voting.heuristics import heuristic_of
from evocoref.voting.mistakes import warn_once

Posts = str | Iterable[Mapping[str, Any] | Post]
KINDS = ("plain", "rules", "hybrid")
DEFAULT_KIND = "hybrid"
FEW_BATCHES = 3  # so many do not repay the start of a worker
TRIAL_CHARACTERS = 2000
WORKER_BYTES = {"plain": 600 * 10**6, "hybrid": 10**9, "large": 2500 * 10**6}


class DataFrame(Protocol):
    @property
    def columns(self) -> Any: ...


@dataclass(frozen=True)
class ResolverConfig:
    """All that a worker process needs to build the same resolver."""

    model: Path | None = None
    lang: str | None = None
    force_lang: bool = False
    parser: str = "spacy"
    reparse: bool = False
    slang: Path | None = None
    add: tuple[Path, ...] = ()
    off: tuple[str, ...] = ()
    graphs: tuple[Path, ...] = ()
    min_confidence: float = MIN_CONFIDENCE
    kind: str = DEFAULT_KIND  # of the shipped model that each language gets, unless `model` is for it
    labels: Path | None = None
    labels_saved: int = 0  # when; a worker that outlives a run must not keep the earlier answers


class Resolver:
    """Get one from `evocoref.load`.

    A document in the model's language, or in none, goes to the model. One in another language goes to that
    language's shipped model or, if it has none, is passed through and counted in `passed_through`.
    """

    def __init__(self, recipe: ResolverConfig) -> None:
        self._config = config = recipe
        self._linkers: dict[str, Linker | None] = {}
        self.passed_through: Counter[str] = Counter()
        self.detected: Counter[str] = Counter()  # the threads that named no language, by the one found
        self._export: Counter[str] = Counter()  # the threads of the present input, by language
        self._corrections = read_corrections(config.labels) if config.labels else {}
        self._model_names: dict[str, str] = {}
        self.lang = config.lang
        if config.model:
            lang = self._open(config.model, config)
            if config.lang not in (None, lang):
                raise InputError(config.model, None, f"this model is for {lang}, but --lang is {config.lang}")
            self.lang = lang
        elif config.lang:
            registry.language(config.lang)
        elif config.force_lang:
            raise EvocorefError("--force-lang needs --lang or --model")

    def __reduce__(self) -> tuple[Any, ...]:
        return Resolver, (self._config,)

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
    ) -> Any:
        """Resolve texts, posts, lists of posts or documents as they come, in order: one result a thread.

        A pandas or Polars frame gives a frame, whose `rows` are "posts" or "mentions". `columns` names the
        fields that are not found by themselves, as in {"text": "tweet_body"}. With `jobs=None`, a long
        input gets a worker for each core, as far as memory allows.
        """
        if unknown := (columns or {}).keys() - SYNONYMS.keys():
            raise EvocorefError(f"columns has no field {min(unknown)!r}. It has: {', '.join(SYNONYMS)}")
        if is_frame(inputs):
            frame = Frame(inputs, columns or {}, rows)
            return frame.with_results(self._stream(frame.documents(), jobs, backend, scheduler))
        if rows != "posts":
            raise EvocorefError("rows shapes a frame, and these inputs are none")
        alone = isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable)
        return self._stream(
            documents_in([inputs] if alone else inputs, columns or {}), jobs, backend, scheduler
        )

    def _stream(
        self,
        given: Iterable[Document],
        jobs: int | None,
        backend: str,
        scheduler: str | None,
        journal: Journal | None = None,
    ) -> Iterator[Resolution]:
        errors: list[EvocorefError] = []

        def documents() -> Iterator[Document]:
            try:
                yield from map(self._with_language, self._surveyed(given))
            except EvocorefError as error:
                errors.append(error)  # what was read before it is still resolved

        resolve = partial(self._resolve_batches, jobs=jobs, backend=backend, scheduler=scheduler)
        waiting = batches(documents())
        for batch in journal.results(waiting, resolve, self._adopt) if journal else resolve(waiting):
            for resolution in batch:
                lang = resolution.document.lang or ""
                if self._linker(lang) is None:
                    self.passed_through[lang] += 1
                resolution.model = self._model_names.get(lang, "")
                yield resolution
        if errors:
            raise errors[0]

    def _resolve_batches(
        self, waiting: Batches, jobs: int | None, backend: str, scheduler: str | None
    ) -> Results:
        if jobs is None:
            jobs, waiting = self._choose_jobs(waiting) if backend == "processes" else (1, waiting)
        remote = backend == "dask" or (jobs > 1 and backend == "processes")
        work = partial(_resolve_in_worker, self._config) if remote else self._resolve
        # spaCy's models are not safe to share between threads.
        for batch in spread(work, waiting, jobs if remote else min(jobs, 1), backend, scheduler):
            if remote:
                self._adopt(batch)
            yield batch

    def _choose_jobs(self, waiting: Batches) -> tuple[int, Batches]:
        """How many workers the input repays and the machine holds, with the batches that were looked at."""
        config, cores = self._config, capacity.usable_cores()
        files = filter(None, (config.model, config.slang, config.labels, *config.add, *config.graphs))
        if cores == 1 or not all(path.is_file() or path.is_dir() for path in files):
            return 1, waiting  # a worker could not read a pipe again
        ahead = list(islice(waiting, max(cores, FEW_BATCHES + 1)))
        waiting = chain(ahead, waiting)
        if len(ahead) <= FEW_BATCHES:
            return 1, waiting
        documents = list(chain.from_iterable(ahead))
        groups = {
            lang: group for lang, group in _by_language(documents, documents).items() if self._linker(lang)
        }
        # A trial fetches each model once, rather than in every worker, and shows where its network runs.
        for group in groups.values():
            by_length = sorted(group, key=lambda document: sum(len(post.text) for post in document.posts))
            self._resolve(next(batches(by_length[len(group) // 2 :], TRIAL_CHARACTERS)))
        if not groups or capacity.uses_gpu():
            return 1, waiting
        room = capacity.free_memory() // sum(map(self._worker_bytes, groups))
        return max(1, min(cores, len(ahead), room)), waiting

    def _worker_bytes(self, lang: str) -> int:
        if self._model_names[lang].endswith("-large"):
            return WORKER_BYTES["large"]
        linker = self._linker(lang)
        return WORKER_BYTES[
            "plain" if isinstance(linker, VoteLinker) and not linker.voter.network else "hybrid"
        ]

    def _adopt(self, batch: list[Resolution]) -> None:
        """Give their callbacks to results that come from a worker or a journal."""
        for lang, group in _by_language(batch, [resolution.document for resolution in batch]).items():
            if isinstance(linker := self._linker(lang), VoteLinker):
                linker.adopt(group)

    def _correct(self, thread: str, referents: list[Referent]) -> None:
        """Replace a thread's answers, in this process."""
        self._corrections[thread] = referents

    def _surveyed(self, given: Iterable[Document]) -> Iterator[Document]:
        """The documents, once the first batch has shown which languages the input is in."""
        documents, first = iter(given), list[Document]()

        def noted(document: Document) -> Document:
            first.append(document)
            return document

        try:
            if self.lang is None:
                self._export = languages_in(next(batches(map(noted, documents)), []))
        except EvocorefError:
            yield from first
            raise
        yield from first
        yield from documents

    def _with_language(self, document: Document) -> Document:
        is_graph = registry.is_graph_language(document.lang)
        lang = self.lang if self._config.force_lang and not is_graph else document.lang or self.lang
        place = document.source or "the input"
        if self.lang and lang == language_of(self.lang):  # a model may know "nb" as "no"
            lang = self.lang
        if lang is None or not (self.lang or tagged_language(document)):
            lang = detect_language(document, self._export)
            self.detected[lang] += 1
        if not is_graph and registry.is_graph_language(lang):
            raise InputError(
                place, None, "this is text, and the model is for semantic graphs. Choose another"
            )
        if self._linker(lang) is None and (is_graph or lang == self.lang):
            raise InputError(
                place, None, f"no model for {lang} is shipped. Train one, and give it as --model"
            )
        return document if lang == document.lang else replace(document, lang=lang)

    def _linker(self, lang: str) -> Linker | None:
        if lang not in self._linkers:
            path = None
            if lang in registry.installed(registry.LANGUAGES):
                try:
                    models = registry.language(lang).models
                    path = models.get(f"{lang}-{self._config.kind}", models.get(lang))
                except EvocorefError as error:
                    logging.getLogger("evocoref").warning("%s", error)
            config = self._config
            if self.lang not in (None, lang):  # these flags were meant for the other language
                config = ResolverConfig(
                    parser=config.parser.partition(":")[0],
                    reparse=config.reparse,
                    min_confidence=config.min_confidence,
                )
            self._linkers[lang] = self._linkers[self._open(path, config)] if path else None
        return self._linkers[lang]

    def _open(self, path: Path, config: ResolverConfig) -> str:
        """Take a model into use, and give its language."""
        lang, linker = _open(path, config)
        if isinstance(linker, VoteLinker) and linker.parser:
            linker = replace(linker, corrections=self._corrections)
        self._linkers[lang] = linker
        self._model_names[lang] = (path.absolute().parent if path.name == "model.json" else path).name
        return lang

    @less_collection()
    def _resolve(self, documents: list[Document]) -> list[Resolution]:
        resolved: dict[int, Resolution] = {}
        for lang, numbers in _by_language(range(len(documents)), documents).items():
            group = [documents[number] for number in numbers]
            linker = self._linker(lang)
            if linker:
                found = linker.pipe([self._without_foreign_words(document) for document in group])
            else:
                found = [Resolution(without_labels(document)) for document in group]
            for document, resolution in zip(group, found, strict=True):
                resolution.document.posts = document.posts
            resolved.update(zip(numbers, found, strict=True))
        return [resolved[number] for number in range(len(documents))]

    def _without_foreign_words(self, document: Document) -> Document:
        """A copy whose posts in another language are blank, so that the wrong grammar never reads them."""
        is_corpus = document.labelled or document.marks or document.sentences
        if is_corpus or self._config.force_lang or len(document.posts) == 1:
            return document
        foreign = foreign_posts(document)
        posts = [replace(post, text="") if n in foreign else post for n, post in enumerate(document.posts)]
        return replace(document, posts=posts)


def load(
    model: str | PathLike[str] | None = None,
    *,
    lang: str | None = None,
    force_lang: bool = False,
    parser: str = "spacy",
    reparse: bool = False,
    slang: str | PathLike[str] | None = None,
    add: Sequence[str | PathLike[str]] = (),
    off: Sequence[str] = (),
    graphs: Sequence[str | PathLike[str]] = (),
    min_confidence: float | None = None,
    labels: str | PathLike[str] | None = None,
) -> Resolver:
    """A resolver with a shipped model such as "es", a run folder or a `model.json`.

    "plain", "rules" and the default, "hybrid", give each language that kind of shipped model, or its
    plain one if it has no other. The other arguments are the flags of `evocoref resolve`.
    """
    return Resolver(
        configure(model, lang, force_lang, parser, reparse, slang, add, off, graphs, min_confidence, labels)
    )


def configure(
    model: str | PathLike[str] | None,
    lang: str | None,
    force_lang: bool,
    parser: str,
    reparse: bool,
    slang: str | PathLike[str] | None,
    add: Sequence[str | PathLike[str]],
    off: Sequence[str],
    graphs: Sequence[str | PathLike[str]],
    min_confidence: float | None,
    labels: str | PathLike[str] | None,
) -> ResolverConfig:
    """What `load` would build, without opening a model."""
    path, kind = _model_and_kind(model)
    return ResolverConfig(
        model=path,
        kind=kind,
        lang=lang,
        force_lang=force_lang,
        parser=parser,
        reparse=reparse,
        slang=Path(slang) if slang else None,
        add=tuple(map(Path, _several(add))),
        off=_several(off),
        graphs=tuple(map(Path, _several(graphs))),
        min_confidence=checked_confidence(min_confidence, MIN_CONFIDENCE),
        labels=Path(labels) if labels else None,
        labels_saved=Path(labels).stat().st_mtime_ns if labels and Path(labels).exists() else 0,
    )


def _model_and_kind(model: str | PathLike[str] | None) -> tuple[Path | None, str]:
    """The model that is named, if any, and the kind of shipped model for the other languages.

    Beside a shipped model they get its kind. Beside a user's model they get the default.
    """
    if model is None or (model in KINDS and not Path(model, "model.json").exists()):
        return None, str(model or DEFAULT_KIND)
    path = find_model(model)
    is_shipped = isinstance(model, str) and not path.is_relative_to(model)
    return path, (str(model).partition("-")[2] or "plain") if is_shipped else DEFAULT_KIND


def _several(given: Any) -> tuple[Any, ...]:
    """One name or path stands for a list of it, and not for its letters."""
    return (given,) if isinstance(given, str | PathLike) else tuple(given)


def _open(path: Path, config: ResolverConfig) -> tuple[str, Linker]:
    model = open_model(path)
    if not isinstance(model, Model):
        kind, lang = model["resolver"], model.get("lang")
        if kind not in registry.installed(registry.RESOLVERS):
            raise InputError(path, None, f"no installed plugin opens a model of the kind {kind!r}")
        if not isinstance(lang, str):
            raise InputError(path, None, '"lang" is missing or is no str. Train the model again')
        return lang, registry.plugin(registry.RESOLVERS, kind)(path.parent)
    language, votes = model.language(), model.vote_set(config.add, config.off)
    _warn_of_unweighted(model, config)
    network = votes.network.load((model.path or path).parent) if votes.network else None
    voter = Voter(language, votes, network, model.first_pass)
    parser = load_parser(language.parsing, config.parser, config.slang) if language.parsing else None
    graphs = voter.own_graphs(config.graphs)
    return model.lang, VoteLinker(model, voter, parser, config.reparse, graphs, config.min_confidence)


def _warn_of_unweighted(model: Model, config: ResolverConfig) -> None:
    asked = (own.feature.split(".") for rule in model.rules.values() for own in rule.conditions)
    used = {*map(heuristic_of, model.weights), *config.off, *(own[1] for own in asked if own[0] == "own")}
    for path in config.add:
        if idle := [own.name for own in registry.heuristics_in_file(path) if own.name not in used]:
            warn_once(
                f"{path}: the model has no weight for {', '.join(idle)}, so it casts no vote. "
                "To give it one: evocoref evolve LABELS --init MODEL --add FILE"
            )


def _by_language(items: Iterable[Any], documents: Sequence[Document]) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    for item, document in zip(items, documents, strict=True):
        groups.setdefault(document.lang or "", []).append(item)
    return groups


_cached_resolver = lru_cache(maxsize=2)(Resolver)


def _resolve_in_worker(config: ResolverConfig, documents: list[Document]) -> list[Resolution]:
    resolver = _cached_resolver(config)
    resolutions = resolver._resolve(documents)
    for resolution in resolutions:
        if isinstance(resolver._linker(resolution.document.lang or ""), VoteLinker):
            # These are too large to send back. `VoteLinker.adopt` restores them.
            resolution.decide = resolution.rewrite = resolution.referring_to = None
            resolution.probabilities = resolution.in_words = None
    return resolutions
