"""Resolutions, or the hits of a search in their threads, as one offline page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import IO, Any

from evocoref.errors import EvocorefError, InputError
from evocoref.reports.explanation import TOP_VOTES
from evocoref.reports.pages import fault_in_words, template, without_folders
from evocoref.reports.thread_view import Record, ThreadView
from evocoref.resolution import Resolution, Vote
from evocoref.runtime.terminal import printable
from evocoref.search import Entity, Hit, Query
from evocoref.search.listing import entities_among
from evocoref.search.names import ThreadNames, names_in

SOURCES_SHOWN = 3


def write_thread_page(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    _write(((resolution, []) for resolution in resolutions), file, getattr(resolutions, "skipped", ()))


def write_hit_page(
    query: Query, hits: Iterable[Hit], file: IO[str], skipped: Sequence[InputError] = ()
) -> Counter[str]:
    """Write the hits in their threads, and return their count by their match."""
    matches: Counter[str] = Counter()

    def threads() -> Iterator[tuple[Resolution, list[Hit]]]:
        for resolution, group in groupby(hits, lambda hit: hit.resolution):
            found = list(group)
            matches.update(hit.match for hit in found)
            yield resolution, found

    _write(threads(), file, skipped, ", ".join([query.text, *query.aliases]))
    return matches


def entity_record(entity: Entity) -> Record:
    texts = {"name": printable(entity.name), "aliases": list(map(printable, entity.aliases))}
    return entity.to_json() | texts | {"key": entity.key}


def sources_in_words(sources: Iterable[str]) -> str:
    names = list(dict.fromkeys(without_folders(source) for source in sources if source))
    more = f" and {len(names) - SOURCES_SHOWN:,} more" if names[SOURCES_SHOWN:] else ""
    return printable(", ".join(names[:SOURCES_SHOWN]) + more)


def _write(
    threads: Iterable[tuple[Resolution, list[Hit]]],
    file: IO[str],
    skipped: Sequence[InputError],
    query: str = "",
) -> None:
    page: Any = template("threads.html").module
    content, fault = _Content(), "the run was stopped"
    file.write(page.opening(query))
    try:
        for resolution, hits in threads:
            file.write(page.thread(content.add(resolution, hits)))
        fault = ""
    except EvocorefError as error:
        fault = fault_in_words(error)
        raise
    finally:
        ending = {"fault": printable(fault), "skipped": len(skipped), "query": printable(query)}
        file.write(page.closing(content.record() | ending))


class _Content:
    """Collects the data that a page's threads share. Each vote is stored once, and referred to by number."""

    def __init__(self) -> None:
        self._votes: dict[Vote, int] = {}
        self._phrases: dict[str, str] = {}
        self._names: list[ThreadNames] = []
        self._sources: dict[str, None] = {}
        self._models: dict[str, None] = {}
        self._posts = 0

    def add(self, resolution: Resolution, hits: list[Hit]) -> Record:
        def cite(vote: Vote) -> int:
            if vote.gene not in self._phrases:
                self._phrases[vote.gene] = printable(resolution.in_words(vote.gene))
            return self._votes.setdefault(vote, len(self._votes))

        view, names = ThreadView(resolution), names_in(resolution)
        record = view.record(names)
        for mention, number in view.numbers.items():
            record["mentions"][number]["why"] = view.why(mention, cite)
        for hit in hits:
            record["posts"][view.place_of(hit.index)]["hit"] = printable(hit.reason), hit.confidence
        self._names.append(names)
        self._sources[resolution.document.source] = self._models[resolution.model] = None
        self._posts += len(resolution.document.posts)
        return record

    def record(self) -> Record:
        genes = {gene: number for number, gene in enumerate(self._phrases)}
        entities = entities_among(self._names)
        return {
            "genes": list(self._phrases.items()),
            "votes": [(genes[gene], score) for gene, score in self._votes],
            "topVotes": TOP_VOTES,
            "entities": [entity_record(entity) | {"members": entity.members} for entity in entities],
            "source": sources_in_words(self._sources),
            "model": printable(", ".join(filter(None, self._models))),
            "posts": self._posts,
            "threads": len(self._names),
        }
