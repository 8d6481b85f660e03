"""Search a whole export: for the query's words first, and then for the names that are joined to them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, overload

from evocoref.document import Document, Mention
from evocoref.errors import EvocorefError
from evocoref.formats.frames import Frame, is_frame
from evocoref.resolution import Detail, Resolution
from evocoref.resolving.calibration import checked_confidence
from evocoref.resolving.resolver import DataFrame, Resolver, load
from evocoref.search.disk_list import DiskList, disk_list
from evocoref.search.hits import Hit, hits_in
from evocoref.search.joining import join
from evocoref.search.listing import refuse_frame_options
from evocoref.search.names import Spelling, spellings_of
from evocoref.search.query import Query, holds_any_word

# Resolves those of the skipped threads that hold one of some words.
Skipped = Callable[[set[str]], Iterable[Resolution]]

_FRAME_COLUMNS = {"match": str, "reason": str, "resolved": str, "confidence": float, "sentence": str}


@overload
def search(query: str | Query, resolutions: DataFrame, *args: Any, **options: Any) -> Any: ...


@overload
def search(
    query: str | Query, resolutions: Iterable[Resolution], *args: Any, **options: Any
) -> Iterator[Hit]: ...


def search(  # type: ignore[misc]
    query: str | Query,
    resolutions: Any,
    min_confidence: float | None = None,
    *,
    replies: bool = False,
    resolver: Resolver | None = None,
    columns: Mapping[str, str] | None = None,
) -> Any:
    """Yield a `Hit` for each post that names a thing, or is likely enough to refer to it.

    With `replies`, the direct replies to those posts are hits too. A pandas or Polars frame of posts gives
    the frame of its hits. It is resolved by `resolver`, or by the default one, and `columns` is as in `pipe`.
    """
    searcher = Searcher(
        Query(query) if isinstance(query, str) else query,
        min_confidence,
        replies,
    )
    if not is_frame(resolutions):
        refuse_frame_options(resolver, columns)
        return searcher.hits(resolutions)
    frame = Frame(resolutions, columns or {}, "posts")
    hits = searcher.hits((resolver or load()).pipe(frame.documents(), detail=Detail.NAMING))
    return frame.with_rows(((hit.thread, hit.post, hit.to_json()) for hit in hits), _FRAME_COLUMNS)


@dataclass(frozen=True)
class Searcher:
    query: Query
    min_confidence: float | None = None  # None for the default of each thread's language
    replies: bool = False

    def __post_init__(self) -> None:
        checked_confidence(self.min_confidence, 0)

    def hits(
        self, resolutions: Iterable[Resolution], skipped: Skipped | None = None, by_thread: bool = False
    ) -> Iterator[Hit]:
        """Yield each thread's hits as it comes, and at the end those that only other threads' names reveal.

        With `by_thread` all hits wait for the end, so that each thread's come together. If the input ends in
        an error, the hits before it are yielded before it is raised.
        """
        spellings: list[list[Spelling]] = []
        searched: list[tuple[set[str] | None, set[int]]] = []  # each thread's aliases and hits so far
        fault = None
        with disk_list() as stored:

            def store(resolution: Resolution) -> dict[Mention, Spelling]:
                stored.append(resolution)
                spelled = spellings_of(resolution)
                spellings.append(list(spelled.values()))
                searched.append((None, set()))
                return spelled

            try:
                for resolution in resolutions:
                    spelled = store(resolution)
                    if not by_thread:
                        [aliases] = aliases_of(self.query, spellings[-1:])
                        hits = self.hits_in(resolution, aliases, spelled)
                        searched[-1] = aliases, {hit.index for hit in hits}
                        yield from hits
            except EvocorefError as error:
                fault = error
            joined, known = aliases_of(self.query, spellings), set[str]()
            # A new name may lead to a skipped thread, and that thread to another name.
            while skipped and not fault and (words := _words_of(spellings, joined) - known):
                known |= words
                for resolution in skipped(words):
                    store(resolution)
                joined = aliases_of(self.query, spellings)
            for number, (aliases, (used, given)) in enumerate(zip(joined, searched, strict=True)):
                if used is None or aliases - used:
                    yield from (
                        hit for hit in self.hits_in(stored[number], aliases) if hit.index not in given
                    )
        if fault:
            raise fault

    def hits_in(
        self, resolution: Resolution, aliases: set[str], spelled: Mapping[Mention, Spelling] | None = None
    ) -> list[Hit]:
        """Return one thread's hits, given its part of `aliases_of` and, if known, its `spellings_of`."""
        spelled = spelled or (spellings_of(resolution) if aliases else {})
        joined = {mention: spelling.text for mention, spelling in spelled.items() if spelling.key in aliases}
        return hits_in(resolution, self.query, joined, self.min_confidence, self.replies)


class ThreadFilter:
    """Holds back the threads that lack the query's words. Most of an export does, and needs no parse."""

    def __init__(self, query: Query, skipped: DiskList | list[Document]) -> None:
        self._query, self._skipped, self._recalled = query, skipped, set[int]()

    def admits(self, document: Document) -> bool:
        if not (admitted := self._query.may_match(document)):
            self._skipped.append(document)
        return admitted

    def recall(
        self, resolve: Callable[[Iterable[Document]], Iterable[Resolution]], words: set[str]
    ) -> Iterable[Resolution]:
        """Resolve the threads that are still held back and hold one of some words."""
        holds = holds_any_word(words)
        numbers = [
            n for n in range(len(self._skipped)) if n not in self._recalled and holds(self._skipped[n])
        ]
        self._recalled.update(numbers)
        return resolve(self._skipped[number] for number in numbers) if numbers else ()


def aliases_of(query: Query, threads: Sequence[Sequence[Spelling]]) -> list[set[str]]:
    """For each thread, return the keys of its spellings that are joined to the query.

    Each of the query's names stands for the entity that it most often spells. If it spells none, it stands
    for the person whose name most often holds it.
    """
    distinct = {(s.text, s.form == "name" and s.sort == "person") for thread in threads for s in thread}
    matches = {
        (text, is_person): [(name, True) for name in query.names_in(text)]
        or [(name, False) for name in query.names_in(text, whole=False) if is_person]
        for text, is_person in distinct
    }
    if not any(matches.values()):
        return [set() for _ in threads]
    joined = join(threads)
    uses: defaultdict[tuple[int, bool], Counter[str]] = defaultdict(Counter)
    for thread, entities in zip(threads, joined, strict=True):
        for s in thread:
            for match in matches[s.text, s.form == "name" and s.sort == "person"]:
                uses[match][entities[s.key]] += 1
    counts = [count for (name, whole), count in uses.items() if whole or (name, True) not in uses]
    wanted = {entity for count in counts for entity, n in count.items() if n == count.most_common(1)[0][1]}
    return [{key for key, entity in entities.items() if entity in wanted} for entities in joined]


def _words_of(threads: Sequence[Sequence[Spelling]], aliases: Sequence[set[str]]) -> set[str]:
    """Return words of which a thread must hold one, if it is to hold a name that can be joined to these."""
    words: set[str] = set()
    for thread, keys in zip(threads, aliases, strict=True):
        for spelling in (spelling for spelling in thread if spelling.key in keys):
            parts = spelling.words.split()
            if spelling.form == "name" and spelling.sort == "person":
                words.update(part for part in parts if part[1:])
            elif parts:
                words.update(("".join(parts), max((spelling.singular or spelling.words).split(), key=len)))
    return words
