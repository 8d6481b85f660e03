"""Resolutions, or the hits of a search in their threads, as one offline page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import IO, Any

from evocoref.errors import EvocorefError, InputError
from evocoref.reports.page_hits import (
    PageHit,
    PronounRow,
    entity_hits,
    entity_record,
    pronoun_rows,
    search_index,
)
from evocoref.reports.pages import fault_in_words, template, without_folders
from evocoref.reports.thread_view import Record, ThreadView, clickable_mentions, mention_id
from evocoref.reports.why import Why
from evocoref.resolution import Resolution, Vote
from evocoref.runtime.terminal import printable
from evocoref.search import Hit, Query
from evocoref.search.evidence import ALIAS_CONFIDENCE
from evocoref.search.listing import entities_among
from evocoref.search.names import ThreadNames, names_in
from evocoref.search.query import ARTICLES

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
        self._hits: list[PageHit] = []
        self._pronouns: list[PronounRow] = []
        self._posts = 0

    def add(self, resolution: Resolution, hits: list[Hit]) -> Record:
        def cite(vote: Vote) -> int:
            if vote.gene not in self._phrases:
                self._phrases[vote.gene] = printable(resolution.in_words(vote.gene))
            return self._votes.setdefault(vote, len(self._votes))

        why, names, number = Why(resolution), names_in(resolution), len(self._names)
        explained = {mention_id(m): why.record(m, cite) for m in clickable_mentions(resolution)}
        record = ThreadView(resolution, why.offered).record()
        record.update(why=explained, search=search_index(resolution))
        if posts := {hit.index for hit in hits}:  # a search's page shows only these, so it counts no others
            names = names._replace(references=[r for r in names.references if r.post in posts])
        self._hits += (PageHit(number, hit.index, printable(hit.reason), hit.confidence) for hit in hits)
        self._pronouns += pronoun_rows(number, resolution)
        self._names.append(names)
        self._sources[resolution.document.source] = self._models[resolution.model] = None
        self._posts += len(resolution.document.posts)
        return record

    def record(self) -> Record:
        genes = {gene: number for number, gene in enumerate(self._phrases)}
        entities = [entity for entity in entities_among(self._names) if entity.named or entity.referred]
        posts = entity_hits(entities, dict(enumerate(self._names)))
        return {
            "genes": list(self._phrases.items()),
            "votes": [(genes[gene], score) for gene, score in self._votes],
            "entities": [entity_record(e) | {"hits": hits} for e, hits in zip(entities, posts, strict=True)],
            "hits": self._hits,
            "articles": sorted(ARTICLES),
            "aliasConfidence": ALIAS_CONFIDENCE,
            "pronouns": self._pronouns,
            "source": sources_in_words(self._sources),
            "model": printable(", ".join(filter(None, self._models))),
            "posts": self._posts,
            "threads": len(self._names),
        }
