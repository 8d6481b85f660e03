"""One running review: the operations that the page calls, and the background work behind them.

One background thread reads the export and resolves each thread once, in short steps. A request applies
answers to the stored resolutions, which needs no model.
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
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.corpora.standoff import ReferentLabel, Span, cuts_word, texts_of
from evocoref.linguistics.anaphors import is_nominal
from evocoref.reports.page_hits import pronoun_rows
from evocoref.reports.pages import fault_in_words
from evocoref.reports.thread_page import sources_in_words
from evocoref.reports.thread_view import Record, ThreadView, mention_id
from evocoref.reports.why import Why
from evocoref.resolution import Detail, Resolution
from evocoref.resolving.corrections import Corrections, correct, warn_of_unplaced
from evocoref.resolving.resolver import Resolver
from evocoref.review.export import Export
from evocoref.review.given_answers import GivenAnswer, answers_on
from evocoref.review.labels import Answer, LabelsFile, Replacing
from evocoref.review.questions import WORTH_ASKING, questions_in, span_of
from evocoref.review.store import Store
from evocoref.runtime.terminal import printable
from evocoref.search.listing import entities_among
from evocoref.search.names import names_in

STEP_CHARACTERS = 12_000  # a few seconds' work, which is how long Retrain may have to wait
THREADS_AT_ONCE = 500

log = logging.getLogger("evocoref")


class Session:
    def __init__(self, export: Export, labels: LabelsFile, workers: dict[str, Any]) -> None:
        """`workers` go to `Resolver.pipe`."""
        self.export, self.labels, self.workers = export, labels, workers
        self._answers = labels.corrections()  # as last read; a bad file is refused before the store is opened
        self.store = Store(export.key)
        self._worker, self._lock = ThreadPoolExecutor(1), threading.RLock()
        self._applied: Corrections | None = None  # the answers that the store's views hold
        self._given: dict[tuple[int, str], list[GivenAnswer]] = {}  # by thread and the digest of its answers
        self._fault, self._closed, self._grouping = "", False, False
        self._read: Record = {}  # the counts of the input, and "fault" once it is read
        self._steps: Iterator[None] = iter(())
        self._corrected = lru_cache(maxsize=4)(self._load_corrected)

    def start(self) -> None:
        self.labels.create()
        self._read = self.store.note("read") or {"posts": 0, "threads": 0}
        self.store.on_damage = lambda: self.submit(self._start_again)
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
            if not self._closed:
                return self._worker.submit(reported)
        refused: Future = Future()
        refused.set_exception(EvocorefError("the model was changed meanwhile. Try again"))
        return refused

    def status(self) -> Record:
        fault = self._fault or self._read.get("fault", "")
        try:
            self.apply_new_answers()
        except EvocorefError as error:
            fault = fault_in_words(error)
        resolved, models = self.store.progress()
        given = self.given_answers()
        return self._read | {
            "source": sources_in_words(map(str, self.export.paths)),
            "model": printable(", ".join(models)),
            "busy": "fault" not in self._read or resolved < self._read["posts"],
            "fault": printable(fault),
            "resolved": resolved,
            "changes": self.store.changes,
            "answers": sum(not answer.llm for answer in given),
            "llmAnswers": sum(bool(answer.llm) for answer in given),
            "worthAsking": self.store.count_questions(WORTH_ASKING),
            "grouped": self.store.note("grouped") is not False,
        }

    def question(self, skipped: Sequence[Any]) -> tuple[Record | None, str] | None:
        """Return the best question that was not skipped: its thread's view, and its anaphor's id."""
        self.apply_new_answers()
        with self._lock:
            best = (found for found in self.store.questions(len(skipped) + 1) if list(found) not in skipped)
            return next(((self.store.view(number), anaphor) for number, anaphor in best), None)

    def answer(self, number: int, anaphor: Span, answer: Answer, replacing: Replacing = ...) -> Answer:
        """Save an answer to the labels file, and return the answer that it replaces."""
        document = self.document(number)
        texts = texts_of(document)
        if not all(p in texts and end <= len(texts[p]) for p, _, end in (anaphor, *(answer or ()))):
            raise EvocorefError("these words are not in this thread. Reload the page")
        if anaphor in (answer or ()):
            raise EvocorefError("a word cannot name itself. Choose other words")
        if replacing is ... and any(cuts_word(texts[post], start, end) for post, start, end in answer or ()):
            raise EvocorefError("this is only part of a word. Select whole words")
        self.apply_new_answers()
        earlier = self.labels.save(document, anaphor, answer, replacing)
        self.apply_new_answers()
        return earlier

    def given_answers(self) -> list[GivenAnswer]:
        """Return the answers that apply to this export. The thread that was answered last comes first."""
        with self._lock:
            return [answer for answers in self._given.values() for answer in answers]

    def document(self, number: int) -> Document:
        if (document := self.store.document(number)) is None:
            raise EvocorefError("there is no such thread. Reload the page")
        return document

    def resolution(self, number: int) -> Resolution:
        """Return a thread's resolution, with its answers applied."""
        with self._lock:
            return self._corrected(number, _digest(self._answers.get(self.document(number).id, [])))

    def why(self, number: int, wanted: str) -> Record:
        """Explain the mention with some id."""
        resolution = self.resolution(number)
        if not (mention := next((m for m in resolution.mentions if mention_id(m) == wanted), None)):
            return {"note": "An answer has changed this thread. Reload the page to see it."}
        return Why(resolution).record(
            mention, lambda vote: ((vote.gene, printable(resolution.in_words(vote.gene))), vote.score)
        )

    def entities(self, words: str, count: int) -> list[Record]:
        """Return the entities as last counted, and start a recount if threads have changed since."""
        with self._lock:
            if self.store.note("grouped") is False and not self._grouping and not self.store.unresolved():
                self._grouping = True
                self.submit(self.count_entities)
        return self.store.entities(words, count)

    def apply_new_answers(self) -> None:
        """Update each thread whose answers have changed, in this page or in the file."""
        with self._lock:
            try:
                self._answers = self.labels.corrections()
            except InputError as error:
                cause = "this line is not an answer. Mend it or delete it, and the review will go on"
                raise (InputError(error.source, error.line, cause) if error.line else error) from error
            if self._answers is self._applied:
                return
            applied, given = self.store.answers_applied(), {}
            latest_first = sorted(self._answers, key=lambda thread: -self._answers[thread][-1].line)
            for thread in dict.fromkeys([*latest_first, *applied]):
                if (number := self.store.number_of(thread)) is not None:
                    key = number, _digest(self._answers.get(thread, []))
                    given[key] = self._given.get(key) or answers_on(
                        number, self.document(number), self._answers
                    )
                    if key[1] != applied.get(thread, "") and self.store.is_resolved(number):
                        self._save_view(number, self.resolution(number))
            self._applied, self._given = self._answers, given

    def _with_answers(self, resolution: Resolution) -> Resolution:
        referents = self._answers.get(resolution.document.id)
        if not referents or resolution.naming is None:
            return resolution
        rewriter = registry.any_language(resolution.document.lang or "").rewriter
        return correct(resolution, referents, rewriter, self.export.settings.min_confidence)

    def _load_corrected(self, number: int, digest: str) -> Resolution:
        """Return a stored resolution with the answers applied. `digest` is only part of the cache key."""
        if (resolution := self.store.resolution(number)) is None:
            raise EvocorefError("this thread is not resolved yet. Reload the page")
        return self._with_answers(resolution)

    def _save_view(self, number: int, resolution: Resolution) -> None:
        document = resolution.document
        view = ThreadView(resolution, (m for m in resolution.mentions if is_nominal(document, m)))
        record: Record = view.record() | {"number": number, "ids": [post.id for post in document.posts]}
        for mention in view.mentions:
            entry = record["mentions"][mention_id(mention)]
            entry["span"] = span_of(document, mention)
            if entry.get("plain") and mention.kind == "name":  # a name in no chain can be corrected too
                del entry["plain"]
        queue = {mention_id(q.anaphor): q.priority for q in questions_in(resolution) if q.priority}
        digest, pronouns = _digest(self._answers.get(document.id, [])), list(pronoun_rows(number, resolution))
        self.store.save_view(number, resolution, digest, record, names_in(resolution), pronouns, queue)

    # All that follows runs in the background thread.

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.export.settings)

    def count_entities(self) -> None:
        changes, names = self.store.changes, self.store.names(self.store.resolved())
        self.store.save_entities(entities_among(list(names.values())), list(names), changes)
        self._grouping = False

    def _start_resolving(self) -> None:
        self._steps = self._resolve_export()
        self.submit(self._step)

    def _start_again(self) -> None:
        """Read and resolve the export from the start, after the store was found damaged."""
        self._read, self._fault = {"posts": 0, "threads": 0}, ""
        self._start_resolving()

    def _step(self) -> None:
        """Take one step, and queue the next behind any other work that has come in."""
        for _ in islice(self._steps, 1):
            self.submit(self._step)

    def _resolve_export(self) -> Iterator[None]:
        if "fault" not in self._read:
            yield from self._read_export()
        with self._lock:
            self._applied = None  # the threads of some answers may only now be known
        warn_of_unplaced(self._answers, lambda thread: self.store.number_of(thread) is not None)
        numbers, done, recount_at = self.store.unresolved(), 0, 1
        if numbers:  # otherwise no model is loaded
            documents = map(self.document, numbers)
            for batch in self.resolver.in_batches(
                documents, Detail.VOTES, None, STEP_CHARACTERS, **self.workers
            ):
                for resolution in batch:
                    self.store.save_resolution(numbers[done], resolution)
                    with self._lock:
                        self._save_view(numbers[done], self._with_answers(resolution))
                    done += 1
                if done >= recount_at:
                    recount_at = 3 * done
                    self.count_entities()
                yield
        if self.store.note("grouped") is False:
            self.count_entities()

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


def _digest(referents: Sequence[ReferentLabel]) -> str:
    parts = [(label.anaphors, label.names, label.digests, label.llm) for label in referents]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest() if parts else ""
