"""Make a hit of each post of one thread that is about a thing."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from evocoref import registry
from evocoref.document import Chain, Mention, Post
from evocoref.language import Language
from evocoref.resolution import Resolution
from evocoref.search.evidence import Evidence, find_evidence
from evocoref.search.query import Query

REASONS = 3  # in the one-line reason; JSON lists them all
COLUMNS = (
    "thread",
    "id",
    "parent",
    "author",
    "match",
    "reason",
    "text",
    "resolved",
    "confidence",
    "sentence",
)


@dataclass(slots=True)
class Hit:
    """A post that is about the thing. The fields up to `sentence` are the columns of `--to csv`."""

    thread: str
    id: str
    parent: str | None
    author: str | None
    match: str  # that of the strongest evidence
    reason: str
    text: str
    resolved: str  # with the thing named wherever the wording allows
    confidence: float
    sentence: str  # the part of `resolved` that is about the thing
    evidence: list[Evidence] = field(repr=False)  # the strongest first
    resolution: Resolution = field(repr=False, compare=False)
    index: int = field(repr=False)  # into the document's posts

    @property
    def post(self) -> Post:
        return self.resolution.document.posts[self.index]

    def to_json(self) -> dict[str, Any]:
        columns = {column: getattr(self, column) for column in COLUMNS}
        return columns | {"evidence": [evidence._asdict() for evidence in self.evidence]}


def hits_in(
    resolution: Resolution,
    query: Query,
    aliases: Mapping[Mention, str],
    min_confidence: float | None,
    replies: bool,
) -> list[Hit]:
    """Return one thread's hits. `aliases` has the mentions that are joined to the query, with their names."""
    document = resolution.document
    if min_confidence is None:
        language = registry.any_language(document.lang or "") if resolution.model else Language
        min_confidence = language.search_confidence
    found = find_evidence(query, resolution, aliases, min_confidence)
    if not found.by_post:
        return []
    by_post = {
        index: sorted(evidence, key=lambda item: -item.confidence)
        for index, evidence in found.by_post.items()
    }
    if replies:
        confidences = {document.posts[index].id: items[0].confidence for index, items in by_post.items()}
        for index, post in enumerate(document.posts):
            if post.parent in confidences and index not in by_post:
                by_post[index] = [
                    Evidence("reply", "", None, None, query.text, post.parent, confidences[post.parent])
                ]
    named = _with_thing_named(resolution, found.sources)
    sentences = defaultdict(list)
    for number, sentence in enumerate(document.sentences):
        if sentence.words:
            sentences[sentence.post].append(number)
    hits = []
    for index, evidence in sorted(by_post.items()):
        post, resolved = document.posts[index], named.resolved_posts[index]
        reasons = list(dict.fromkeys(item.in_words(post.id) for item in evidence))
        hit = Hit(
            thread=document.id,
            id=post.id,
            parent=post.parent,
            author=post.author,
            match=evidence[0].match,
            reason="; ".join(reasons[:REASONS] + ["…"] * (len(reasons) > REASONS)),
            text=post.text,
            resolved=resolved,
            confidence=evidence[0].confidence,
            sentence=_sentences_with(evidence, sentences[index], named) or resolved,
            evidence=evidence,
            resolution=resolution,
            index=index,
        )
        hits.append(hit)
    return hits


def _with_thing_named(resolution: Resolution, sources: Mapping[Mention, Mention]) -> Resolution:
    """Return a copy whose text names each mention that was found by its source, where a rewrite is safe."""
    if not sources or not resolution.model:
        return resolution
    found = defaultdict(set)
    for mention, source in sources.items():
        found[source].add(mention)
    chain_of = resolution.chain_of
    chains = list(resolution.chains)  # if two chains hold a mention, the later one names it
    for source, mentions in found.items():
        others = frozenset(chain_of[source].mentions if source in chain_of else [source]).difference(sources)
        in_order = sorted(mentions | others, key=lambda mention: mention.order)
        chains.append(Chain(in_order, named_by=source, doubtful=others - {source}))
    rewriter = registry.any_language(resolution.document.lang or "").rewriter
    edits = rewriter.rewrite(replace(resolution.document, chains=chains), resolution.rewrite)
    return replace(resolution, edits=edits)


def _sentences_with(evidence: list[Evidence], sentences: list[int], resolution: Resolution) -> str:
    """Return the resolved text of those of a post's sentences that hold some evidence."""
    starts = [resolution.document.sentence_span(number)[0] for number in sentences]
    offsets = (item.start for item in evidence if item.start is not None and sentences)
    places = {max(bisect_right(starts, offset) - 1, 0) for offset in offsets}
    return " ".join(resolution.resolved_sentence(sentences[place]) for place in sorted(places))
