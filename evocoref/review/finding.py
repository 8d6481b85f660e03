"""Find a review's posts: by words, exactly as `evocoref search` does, or by an entity of its list."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from evocoref.document import Document
from evocoref.reports.page_hits import PageHit, entity_hits
from evocoref.resolution import Resolution
from evocoref.review.session import Session
from evocoref.runtime.terminal import printable
from evocoref.search import Query
from evocoref.search.searching import Searcher, ThreadFilter

Rows = dict[tuple[int, int], dict[str, Any]]  # the columns of `search --to csv`, by thread and post


class Finder:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._documents: dict[int, Document] = {}  # those that are resolved, which every search reads
        self._search = lru_cache(maxsize=8)(self._run_search)

    def hits(self, words: str, entity: str) -> list[PageHit]:
        store = self._session.store
        if entity:
            found = store.entity(entity)
            return entity_hits([found], store.names({thread for thread, _ in found.members}))[0]
        rows = sorted(self.rows(words).items())
        return [PageHit(*place, printable(row["reason"]), row["confidence"]) for place, row in rows]

    def rows(self, words: str) -> Rows:
        return self._search(words, self._session.store.changes)

    def _run_search(self, words: str, changes: int) -> Rows:
        """Search the resolved threads. `changes` is only part of the cache key."""
        query, session = Query(words), self._session
        documents = {n: self._documents.get(n) or session.document(n) for n in session.store.resolved()}
        self._documents, numbers = documents, {id(document): n for n, document in documents.items()}

        def resolve(threads: Iterable[Document]) -> Iterator[Resolution]:
            for thread in threads:
                number = numbers[id(thread)]
                resolution = session.resolution(number)
                # Two files may use one id, and a hit must lead back to its own thread.
                yield replace(resolution, document=replace(resolution.document, source=str(number)))

        threads = ThreadFilter(query, [])
        admitted = resolve(filter(threads.admits, documents.values()))
        hits = Searcher(query).hits(admitted, partial(threads.recall, resolve), by_thread=True)
        return {(int(hit.resolution.document.source), hit.index): hit.to_json() for hit in hits}
