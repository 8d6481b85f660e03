"""One running review: the operations that the page calls, and the background work behind them.

Requests only read the store and save answers. One background thread does the rest in short steps. The model
resolves each thread once; answers are applied to the stored resolution.
"""

import hashlib
import json
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from evocoref import registry
from evocoref.document import Document, Mention
from evocoref.errors import EvocorefError
from evocoref.formats.corpora.standoff import ReferentLabel, Span, mismatch, texts_of, upgraded
from evocoref.reports.explanation import TOP_VOTES
from evocoref.reports.pages import fault_in_words
from evocoref.reports.thread_page import sources_in_words
from evocoref.reports.thread_view import Record, ThreadView
from evocoref.resolution import Detail, Resolution
from evocoref.resolving.corrections import Corrections, correct, warn_of_unplaced
from evocoref.resolving.resolver import Resolver
from evocoref.review.export import Export
from evocoref.review.labels import Answer, LabelsFile
from evocoref.review.questions import Question, questions_in, span_of
from evocoref.review.store import Store
from evocoref.runtime.terminal import printable
from evocoref.search.listing import entities_among
from evocoref.search.names import names_in

STEP_CHARACTERS = 12_000  # about a second's work, which is how long a request may have to wait
THREADS_AT_ONCE = 500

log = logging.getLogger("evocoref")


class Session:
    def __init__(self, export: Export, labels: LabelsFile, workers: dict[str, Any]) -> None:
        """`workers` go to `Resolver.pipe`."""
        self.export, self.labels, self.workers = export, labels, workers
        labels.corrections()  # refuses a bad labels file before the store is opened
        self.store = Store(export.key)
        self._worker, self._lock = ThreadPoolExecutor(1), threading.RLock()
        self._seen_answers: Corrections | None = None
        self._fitting: dict[tuple[int, str], int] = {}  # how many answers fit, by thread and their digest
        self._answer_count = 0
        self._stale: set[int] = set()  # threads whose views lack a new answer
        self._fault, self._closed, self._grouping = "", False, False
        self._read: Record = {}  # the counts of the input, and "fault" once it is read
        self._steps: Iterator[None] = iter(())
        self._corrected = lru_cache(maxsize=4)(self._load_corrected)

    def start(self) -> None:
        self.labels.create()
        self._read = self.store.note("read") or {"posts": 0, "threads": 0}
        self.store.on_damage = lambda: self.submit(self._start_again)
        self.apply_new_answers()
        self._start_resolving()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._worker.shutdown(cancel_futures=True)
        self.store.close()

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future:
        """Queue a call for the background thread. If it fails, the page shows the error."""

        def reported() -> Any:
            try:
                return work(*arguments)
            except Exception as error:
                self._fault = fault_in_words(error)
                log.warning("%s", error if isinstance(error, EvocorefError) else repr(error))
                raise

        with self._lock:
            return Future() if self._closed else self._worker.submit(reported)

    def status(self) -> Record:
        self.apply_new_answers()
        resolved, models = self.store.progress()
        return self._read | {
            "source": sources_in_words(map(str, self.export.paths)),
            "model": printable(", ".join(models)),
            "labels": printable(self.labels.path.name),
            "reading": "fault" not in self._read,
            "fault": printable(self._fault or self._read.get("fault", "")),
            "resolved": resolved,
            "answers": self._answer_count,
            "waiting": len(self._stale),
            "grouped": self.store.note("grouped") is not False,
            "topVotes": TOP_VOTES,
        }

    def question(self, skipped: Sequence[str]) -> tuple[Record | None, str] | None:
        """Return the best question that was not skipped: its thread's view, and its anaphor's key."""
        self.apply_new_answers()
        with self._lock:
            best = self.store.questions(len(skipped) + 1, self._stale)
            return next(((self.store.view(n), key) for n, key in best if key not in skipped), None)

    def answer(self, number: int, anaphor: Span, answer: Answer) -> Answer:
        """Save an answer to the labels file, and return the answer that it replaces."""
        document = self.document(number)
        lengths = {post.id: len(post.text) for post in document.posts}
        if not all(
            0 <= start <= end <= lengths.get(post, -1) for post, start, end in (anaphor, *(answer or ()))
        ):
            raise EvocorefError("these words are not in this thread. Reload the page")
        if anaphor in (answer or ()):
            raise EvocorefError("a word cannot name itself. Choose other words")
        earlier = self.labels.save(document, anaphor, answer)
        self.apply_new_answers()
        return earlier

    def document(self, number: int) -> Document:
        if (document := self.store.document(number)) is None:
            raise EvocorefError("there is no such thread. Reload the page")
        return document

    def why(self, number: int, key: str) -> list[Any]:
        """Return the options and votes of the mention that a key names."""

        def work() -> list[Any]:
            resolution = self._corrected(number, self._digest(thread))
            view = _view_and_questions(resolution)[0]
            mention = next((m for m in view.numbers if _key(number, resolution, m) == key), None)
            if mention is None:
                return ["An answer has changed this thread. Search again to see it."]
            return view.why(
                mention, lambda vote: ((vote.gene, printable(resolution.in_words(vote.gene))), vote.score)
            )

        thread = self.document(number).id
        return self.submit(work).result()

    def entities(self, words: str, count: int) -> list[Record]:
        """Return the entities as last counted, and start a recount if threads have changed since."""
        with self._lock:
            if self.store.note("grouped") is False and not self._grouping and not self.store.unresolved():
                self._grouping = True
                self.submit(self._count_entities)
        return self.store.entities(words, count)

    def apply_new_answers(self) -> None:
        """Queue an update of each thread whose answers have changed, in this page or in the file."""
        with self._lock:
            if (corrections := self.labels.corrections()) is self._seen_answers:
                return
            self._seen_answers, applied = corrections, self.store.answers_applied()
            count = 0
            for thread in corrections.keys() | applied.keys():
                if (number := self.store.number_of(thread)) is None:
                    continue
                digest = _digest(referents := corrections.get(thread, []))
                if (number, digest) not in self._fitting:
                    texts = texts_of(document := self.document(number))
                    self._fitting[number, digest] = sum(
                        len(r.anaphors) for r in upgraded(referents, document) if not mismatch(r, texts)
                    )
                count += self._fitting[number, digest]
                if (
                    digest != applied.get(thread, "")
                    and number not in self._stale
                    and self.store.is_resolved(number)
                ):
                    self._stale.add(number)
                    self.submit(self._refresh, number, thread)
            self._answer_count = count

    # All that follows runs in the background thread.

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.export.settings)

    def _start_resolving(self) -> None:
        self._steps = self._resolve_export()
        self.submit(self._step)

    def _start_again(self) -> None:
        """Read and resolve the export from the start, after the store was found damaged."""
        self._read, self._fault = {"posts": 0, "threads": 0}, ""
        self._start_resolving()

    def _step(self) -> None:
        """Take one step, and queue the next behind any requests that have come in."""
        for _ in islice(self._steps, 1):
            self.submit(self._step)

    def _resolve_export(self) -> Iterator[None]:
        if "fault" not in self._read:
            yield from self._read_export()
        self._seen_answers = None
        warn_of_unplaced(self.labels.corrections(), lambda thread: self.store.number_of(thread) is not None)
        numbers, done, recount_at = self.store.unresolved(), 0, 1
        if numbers:  # otherwise no model is loaded
            documents = map(self.document, numbers)
            for batch in self.resolver.in_batches(
                documents, Detail.VOTES, None, STEP_CHARACTERS, **self.workers
            ):
                for resolution in batch:
                    self.store.save_resolution(numbers[done], resolution)
                    digest = self._digest(resolution.document.id)
                    self._save_view(numbers[done], self._with_answers(resolution), digest)
                    done += 1
                if done >= recount_at:
                    recount_at = 3 * done
                    self._count_entities()
                yield
        if self.store.note("grouped") is False:
            self._count_entities()

    def _read_export(self) -> Iterator[None]:
        read, waiting, fault = self._read, [], ""
        try:
            for number, document in enumerate(self.export.documents()):
                waiting.append((number, document))
                read["posts"], read["threads"] = read["posts"] + len(document.posts), number + 1
                if len(waiting) == THREADS_AT_ONCE:
                    self.store.save_documents(waiting)
                    waiting = []
                    yield
        except EvocorefError as error:
            log.warning("%s", error)
            fault = f"Incomplete: the input was not read to its end. {fault_in_words(error)}"
        self.store.save_documents(waiting)
        self._read = read | {"fault": fault, "skipped": len(self.export.options.skipped)}
        self.store.save_note("read", self._read)

    def _digest(self, thread: str) -> str:
        return _digest(self.labels.corrections().get(thread, []))

    def _with_answers(self, resolution: Resolution) -> Resolution:
        referents = self.labels.corrections().get(resolution.document.id)
        if not referents or resolution.naming is None:
            return resolution
        rewriter = registry.any_language(resolution.document.lang or "").rewriter
        return correct(resolution, referents, rewriter, self.export.settings.min_confidence)

    def _load_corrected(self, number: int, digest: str) -> Resolution:
        """Return a stored resolution with the answers applied. `digest` is only part of the cache key."""
        if (resolution := self.store.resolution(number)) is None:
            raise EvocorefError("this thread is not resolved yet. Reload the page")
        return self._with_answers(resolution)

    def _refresh(self, number: int, thread: str) -> None:
        try:
            digest = self._digest(thread)
            self._save_view(number, self._corrected(number, digest), digest)
        finally:
            with self._lock:
                self._stale.discard(number)
                self._seen_answers = None
        self.apply_new_answers()

    def _save_view(self, number: int, resolution: Resolution, digest: str) -> None:
        view, questions = _view_and_questions(resolution)
        names, document = names_in(resolution), resolution.document
        record = view.record(names)
        record.update(number=number, ids=[document.posts[index].id for index in view.order])
        for mention, index in view.numbers.items():
            key = _key(number, resolution, mention)
            record["mentions"][index] |= {"key": key, "span": span_of(document, mention)}
        for anaphor, options, _ in questions:
            rows = [(name and view.numbers[name], round(chance, 3)) for name, chance in options]
            record["mentions"][view.numbers[anaphor]]["options"] = rows
        queue = {
            _key(number, resolution, anaphor): priority for anaphor, _, priority in questions if priority
        }
        with self._lock:
            self.store.save_view(number, resolution, digest, record, names, queue)
            if digest != self._digest(document.id):  # it was answered again meanwhile
                self._seen_answers = None

    def _count_entities(self) -> None:
        names = self.store.names()
        self.store.save_entities(entities_among(list(names.values())), list(names))
        self._grouping = False


def _view_and_questions(resolution: Resolution) -> tuple[ThreadView, list[Question]]:
    questions = list(questions_in(resolution))
    names = (name for question in questions for name, _ in question.options if name)
    return ThreadView(resolution, [question.anaphor for question in questions], names), questions


def _key(number: int, resolution: Resolution, mention: Mention) -> str:
    """Return an id for a mention that stays the same when answers change its thread."""
    return json.dumps([number, *span_of(resolution.document, mention), mention.head])


def _digest(referents: Sequence[ReferentLabel]) -> str:
    spans = [(referent.anaphors, referent.names, referent.digests) for referent in referents]
    return hashlib.sha256(json.dumps(spans).encode()).hexdigest() if spans else ""
