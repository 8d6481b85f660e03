"""Resolve batches of documents, in this process or in several, and choose how many."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from evocoref.document import Document
from evocoref.resolution import Detail, Resolution
from evocoref.resolving.batches import Batches, batches
from evocoref.resolving.corrections import Corrections, correct
from evocoref.resolving.detection import foreign_posts
from evocoref.resolving.linker import VoteLinker, without_labels
from evocoref.resolving.loading import Models
from evocoref.resolving.user_graphs import GraphSource
from evocoref.runtime import capacity
from evocoref.runtime.garbage import less_collection
from evocoref.runtime.parallel import parallel_map

FEW_BATCHES = 3  # up to this many are resolved faster than workers can start
TRIAL_CHARACTERS = 2000
WORKER_BYTES = {"plain": 600 * 10**6, "hybrid": 10**9, "large": 2500 * 10**6}


@dataclass(frozen=True)
class BatchResolver:
    """Does all the work on a batch that needs a model. Each worker process gets a copy."""

    models: Models
    corrections: Corrections
    detail: Detail

    def resolve_all(
        self, pending: Batches, jobs: int | None = 1, backend: str = "processes", scheduler: str | None = None
    ) -> Iterator[list[Resolution]]:
        """Resolve batches in order. With `jobs=None`, use as many workers as save time."""
        if jobs is None:
            jobs, pending = self._choose_jobs(pending) if backend == "processes" else (1, pending)
        if backend == "threads":
            jobs = min(jobs, 1)  # spaCy's models are not safe to share between threads
        return parallel_map(self.resolve, pending, jobs, backend, scheduler)

    @less_collection()
    def resolve(self, documents: list[Document]) -> list[Resolution]:
        """Resolve one batch, whose documents each have a language."""
        results = {
            lang: self._resolve_language(lang, group) for lang, group in _by_language(documents).items()
        }
        return [next(results[document.lang or ""]) for document in documents]

    def _resolve_language(self, lang: str, documents: list[Document]) -> Iterator[Resolution]:
        linker = self.models.linker(lang)
        if linker is None:
            yield from (Resolution(without_labels(document)) for document in documents)
            return
        has_answers = any(document.id in self.corrections for document in documents)
        detail = max(self.detail, Detail.NAMING) if has_answers else self.detail
        results = linker.pipe(list(map(self._without_foreign_text, documents)), detail)
        for document, result in zip(documents, results, strict=True):
            result.document.posts, result.model = document.posts, self.models.name(lang)
            if document.id in self.corrections and isinstance(linker, VoteLinker) and linker.parser:
                rewriter, answers = linker.voter.language.rewriter, self.corrections[document.id]
                result = correct(result, answers, rewriter, linker.min_confidence, linker.rewrite)
            yield result

    def _without_foreign_text(self, document: Document) -> Document:
        """Blank the posts that are in another language, so that the wrong grammar never reads them."""
        is_corpus = document.labelled or document.marks or document.sentences
        if is_corpus or self.models.settings.force_lang or len(document.posts) == 1:
            return document
        foreign = foreign_posts(document)
        posts = [replace(post, text="") if n in foreign else post for n, post in enumerate(document.posts)]
        return replace(document, posts=posts)

    def _choose_jobs(self, pending: Batches) -> tuple[int, Batches]:
        """Return how many workers the input is worth and the machine can hold, and the batches again."""
        cores = capacity.usable_cores()
        if cores == 1 or not all(path.is_file() or path.is_dir() for path in self.models.settings.files):
            return 1, pending  # a worker could not read a pipe again
        if any(GraphSource.of(value).parser for value in self.models.settings.graphs):
            return 1, pending  # a graph parser takes gigabytes, and uses all the cores by itself
        ahead = list(islice(pending, max(cores, FEW_BATCHES + 1)))
        pending = chain(ahead, pending)
        if len(ahead) <= FEW_BATCHES:
            return 1, pending
        worker_bytes = 0
        for lang, group in _by_language(list(chain.from_iterable(ahead))).items():
            if linker := self.models.linker(lang):
                # A trial fetches the parser once, not in every worker, and shows where the network runs.
                group.sort(key=lambda document: sum(len(post.text) for post in document.posts))
                linker.pipe(next(batches(group[len(group) // 2 :], TRIAL_CHARACTERS)), Detail.CHAINS)
                kind = "plain" if isinstance(linker, VoteLinker) and not linker.voter.network else "hybrid"
                worker_bytes += WORKER_BYTES["large" if self.models.name(lang).endswith("-large") else kind]
        if not worker_bytes or capacity.uses_gpu():
            return 1, pending
        return max(1, min(cores, len(ahead), capacity.free_memory() // worker_bytes)), pending


def _by_language(documents: Sequence[Document]) -> dict[str, list[Document]]:
    groups = defaultdict(list)
    for document in documents:
        groups[document.lang or ""].append(document)
    return groups
