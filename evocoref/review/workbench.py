"""One review: what the page asks for, and the work behind it.

Requests only read the store and save answers. One worker holds the model, and does all else in small steps.
"""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from evocoref.document import Document, Mention
from evocoref.errors import EvocorefError
from evocoref.formats.corpora.standoff import ReferentLabel, Span, mismatch, texts_of, upgraded
from evocoref.reports.explanation import TOP_VOTES, in_words
from evocoref.reports.pages import fault_in_words
from evocoref.reports.thread_page import sources_in_words
from evocoref.reports.thread_view import Record, ThreadView
from evocoref.resolution import Resolution
from evocoref.resolving.batches import batches
from evocoref.resolving.corrections import Corrections, warn_of_unplaced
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
QUIET_SECONDS = 1.0  # left to the page as it opens, before the model is loaded

log = logging.getLogger("evocoref")


class Workbench:
    def __init__(self, export: Export, labels: LabelsFile, workers: dict[str, Any] | None = None) -> None:
        """`workers` go to `Resolver.pipe`."""
        self.export, self.labels, self._workers = export, labels, workers or {}
        labels.corrections()
        self.store = Store(export.key)
        self._worker, self._lock = ThreadPoolExecutor(1), threading.RLock()
        self._known: Corrections | None = None
        self._fitting: dict[tuple[int, str], int] = {}  # how many answers fit, by thread and their digest
        self._answer_count = 0
        self._stale: set[int] = set()  # threads whose results lack an answer
        self._fault, self._closed, self._grouping = "", False, False
        self._read = self.store.about("read") or {"posts": 0, "threads": 0}
        self._resolution = lru_cache(maxsize=4)(self._resolve)

    def start(self) -> None:
        self.labels.create()
        self.notice_answers()
        self.submit(self._step, self._first_pass())

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._worker.shutdown(cancel_futures=True)
        self.store.close()

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future:
        """Have the worker do it. A failure is shown on the page."""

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
        self.notice_answers()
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
            "grouped": self.store.about("grouped") is not False,
            "topVotes": TOP_VOTES,
        }

    def question(self, skipped: Sequence[str]) -> tuple[Record | None, str] | None:
        """The best one that the user has not skipped: its thread's view, and its anaphor's key."""
        self.notice_answers()
        with self._lock:
            best = self.store.questions(len(skipped) + 1, self._stale)
            return next(((self.store.view(n), key) for n, key in best if key not in skipped), None)

    def answer(self, number: int, anaphor: Span, answer: Answer) -> Answer:
        """It is on disk when this returns. Gives the earlier answer."""
        document = self.document(number)
        lengths = {post.id: len(post.text) for post in document.posts}
        if not all(
            0 <= start <= end <= lengths.get(post, -1) for post, start, end in (anaphor, *(answer or ()))
        ):
            raise EvocorefError("these words are not in this thread. Reload the page")
        if anaphor in (answer or ()):
            raise EvocorefError("a word cannot name itself. Choose other words")
        earlier = self.labels.save(document, anaphor, answer)
        self.notice_answers()
        return earlier

    def document(self, number: int) -> Document:
        if (document := self.store.document(number)) is None:
            raise EvocorefError("there is no such thread. Reload the page")
        return document

    def why(self, number: int, key: str) -> list[Any]:
        def work() -> list[Any]:
            resolution = self._resolution(number, self._digest(thread))
            view = _view(resolution)[0]
            mention = next((own for own in view.numbers if _key(number, resolution, own) == key), None)
            if mention is None:
                return ["An answer has changed this thread. Search again to see it."]
            return view.why(
                mention, lambda vote: ((vote.gene, printable(in_words(resolution, vote.gene))), vote.score)
            )

        thread = self.document(number).id
        return self.submit(work).result()

    def entities(self, words: str, count: int) -> list[Record]:
        """As they were last counted. If threads have changed since, they are counted again meanwhile."""
        with self._lock:
            if self.store.about("grouped") is False and not self._grouping and not self.store.unresolved():
                self._grouping = True
                self.submit(self._group)
        return self.store.entities(words, count)

    def notice_answers(self) -> None:
        """Have each thread resolved again whose answers have changed, in this page or anywhere else."""
        with self._lock:
            if (corrections := self.labels.corrections()) is self._known:
                return
            self._known, applied = corrections, self.store.answers_applied()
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
                if digest != applied.get(thread, "") and number not in self._stale:
                    self._stale.add(number)
                    self.submit(self._refresh, number, thread)
            self._answer_count = count

    # All that follows runs in the worker.

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.export.config)

    def _digest(self, thread: str) -> str:
        """Bring the resolver up to date with a thread's answers, and give their digest."""
        referents = self.labels.corrections().get(thread, [])
        self.resolver._correct(thread, referents)
        return _digest(referents)

    def _resolve(self, number: int, digest: str) -> Resolution:
        return self.resolver(self.document(number))

    def _refresh(self, number: int, thread: str) -> None:
        try:
            digest = self._digest(thread)
            self._save(number, self._resolution(number, digest), digest)
        finally:
            with self._lock:
                self._stale.discard(number)
                self._known = None  # it may have been answered again meanwhile
        self.notice_answers()

    def _step(self, steps: Iterator[None]) -> None:
        for _ in islice(steps, 1):
            self.submit(self._step, steps)

    def _first_pass(self) -> Iterator[None]:
        if "fault" not in self._read:
            yield from self._reading()
        self._known = None
        warn_of_unplaced(self.labels.corrections(), lambda thread: self.store.number_of(thread) is not None)
        numbers, done, regroup_at = self.store.unresolved(), 0, 1
        documents = map(self.document, numbers)
        in_parallel = self._workers.get("jobs", 1) > 1
        for part in [documents] if in_parallel else batches(documents, STEP_CHARACTERS):
            for resolution in self.resolver.pipe(part, **self._workers):
                if resolution.document.id in self.labels.corrections():
                    self._refresh(numbers[done], resolution.document.id)
                else:
                    self._save(numbers[done], resolution, "")
                done += 1
                if in_parallel:
                    yield
            if done >= regroup_at:
                regroup_at = 3 * done
                self._group()
            yield
        if self.store.about("grouped") is False:
            self._group()
        yield
        if not numbers and (first := self.store.document(0)):
            time.sleep(QUIET_SECONDS)
            self.resolver(
                Document("", first.posts[:1], first.lang)
            )  # so that the first answer finds it loaded

    def _reading(self) -> Iterator[None]:
        read, waiting, fault = self._read, [], ""
        try:
            for number, document in enumerate(self.export.documents()):
                waiting.append((number, document))
                read["posts"], read["threads"] = read["posts"] + len(document.posts), number + 1
                if len(waiting) == THREADS_AT_ONCE:
                    self.store.add_threads(waiting)
                    waiting = []
                    yield
        except EvocorefError as error:
            log.warning("%s", error)
            fault = f"Incomplete: the input was not read to its end. {fault_in_words(error)}"
        self.store.add_threads(waiting)
        self._read = read | {"fault": fault, "skipped": len(self.export.options.skipped)}
        self.store.note("read", self._read)

    def _save(self, number: int, resolution: Resolution, digest: str) -> None:
        (view, questions), names, document = _view(resolution), names_in(resolution), resolution.document
        record: Record = view.record(names) | {
            "number": number,
            "ids": [document.posts[i].id for i in view.order],
        }
        for mention, index in view.numbers.items():
            record["mentions"][index] |= {
                "key": _key(number, resolution, mention),
                "span": span_of(document, mention),
            }
        for anaphor, options, _ in questions:
            rows = [(name and view.numbers[name], round(chance, 3)) for name, chance in options]
            record["mentions"][view.numbers[anaphor]]["options"] = rows
        worths = [(_key(number, resolution, own.anaphor), own.worth) for own in questions if own.worth]
        with self._lock:
            self.store.save(number, (document.id, digest, resolution.model), record, names, worths)

    def _group(self) -> None:
        names = self.store.names()
        self.store.save_entities(entities_among(list(names.values())), list(names))
        self._grouping = False


def _view(resolution: Resolution) -> tuple[ThreadView, list[Question]]:
    questions = list(questions_in(resolution))
    names = (name for own in questions for name, _ in own.options if name)
    return ThreadView(resolution, [own.anaphor for own in questions], names), questions


def _key(number: int, resolution: Resolution, mention: Mention) -> str:
    """Names a mention, whatever the answers do to its thread."""
    return json.dumps([number, *span_of(resolution.document, mention), mention.head])


def _digest(referents: Sequence[ReferentLabel]) -> str:
    spans = [(referent.anaphors, referent.names, referent.digests) for referent in referents]
    return hashlib.sha256(json.dumps(spans).encode()).hexdigest() if spans else ""
