"""Find the posts that refer to a thing, by its name or through a chain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from evocoref.document import Document, Mention, Post
from evocoref.formats.writers.records import shown
from evocoref.resolution import Resolution
from evocoref.resolving.calibration import checked_confidence
from evocoref.resolving.namer import Namer
from evocoref.search.query import Query, Term, text_terms, word_terms

REASONS = 3  # in the one-line reason; JSON lists them all
MIN_CONFIDENCE = 0.2  # lower than for a rewrite, since each hit shows its confidence and can be checked
_SIGNS = {"": "name", "#": "hashtag", "@": "handle"}


class Evidence(NamedTuple):
    """Words of a post that refer to the thing."""

    match: str  # name, hashtag, handle or chain
    text: str
    start: int | None  # None for a node of a graph
    end: int | None
    refers_to: str = ""  # for a chain, its mention that names the thing
    named_in: str = ""  # and that mention's post
    confidence: float = 1.0


@dataclass(slots=True)
class Hit:
    resolution: Resolution
    index: int  # into the document's posts
    evidence: list[Evidence]  # by name first

    @property
    def post(self) -> Post:
        return self.resolution.document.posts[self.index]

    @property
    def confidence(self) -> float:
        """The highest confidence among the evidence."""
        return max(evidence.confidence for evidence in self.evidence)

    @property
    def reason(self) -> str:
        reasons = dict.fromkeys(
            f'"{e.text}" refers to "{e.refers_to}"'
            + (f" in post {e.named_in}" if e.named_in != self.post.id else "")
            if e.match == "chain"
            else f'{e.match} "{e.text}"'
            for e in self.evidence
        )
        return "; ".join(list(reasons)[:REASONS]) + ("; …" if len(reasons) > REASONS else "")

    def to_json(self) -> dict[str, Any]:
        return {
            "thread": self.resolution.document.id,
            "id": self.post.id,
            "parent": self.post.parent,
            "author": self.post.author,
            "match": self.evidence[0].match,
            "confidence": self.confidence,
            "reason": self.reason,
            "text": self.post.text,
            "resolved": self.resolution.resolved_posts[self.index],
            "evidence": [evidence._asdict() for evidence in self.evidence],
        }


def search(
    query: str | Query, resolutions: Iterable[Resolution], min_confidence: float | None = None
) -> Iterator[Hit]:
    """Yield each post that holds the query's words, or a mention that is likely enough to refer to them."""
    threshold = checked_confidence(min_confidence, MIN_CONFIDENCE)
    query = Query(query) if isinstance(query, str) else query
    for resolution in resolutions:
        document = resolution.document
        matches = _find_matches(query, document)
        evidence = defaultdict(list)
        for index, terms in matches.items():
            text = document.posts[index].text
            evidence[index] = [
                Evidence(_SIGNS[t.sign], " ".join(text[t.start : t.end].split()), t.start, t.end)
                for t in terms
            ]
        written = {
            (index, offset)
            for index, terms in matches.items()
            for t in terms
            for offset in range(t.start, t.end)
        }
        for index, found in _through_links(query, resolution, written):
            if found.confidence >= threshold:
                evidence[index].append(found)
        yield from (Hit(resolution, index, evidence[index]) for index in sorted(evidence))


def _find_matches(query: Query, document: Document) -> dict[int, list[Term]]:
    """Find where the query's words are written, in each post that has them."""
    found: dict[int, dict[int, Term]] = defaultdict(dict)
    parsed = ((sentence.post, word_terms(sentence.words)) for sentence in document.sentences)
    raw = enumerate(text_terms(post.text) for post in document.posts)
    for source in (parsed, raw):
        for index, terms in source:
            found[index].update((term.end, term) for term in query.find(terms))
    return {index: [terms[end] for end in sorted(terms)] for index, terms in found.items() if terms}


def _through_links(
    query: Query, resolution: Resolution, written: set[tuple[int, int]]
) -> Iterator[tuple[int, Evidence]]:
    """Yield the mentions that may refer to the query. Every likely link counts, not only the chosen one."""
    document = resolution.document
    chained = [mention for chain in resolution.chains for mention in chain.mentions]
    sources = {
        mention: shown(document, mention)
        for mention in resolution.mentions or chained
        if _is_named_by_query(document, mention, written)
    }
    chain_sources: dict[Mention, Mention] = {}
    for chain in resolution.chains:
        # A graph's chain, and an author's chain of "I" and "you", are named only by their label.
        unwritten = chain.mentions[0].variable or chain.label.startswith("@")
        source = next((mention for mention in chain.mentions if mention in sources), None)
        if source is None and unwritten and any(query.find(text_terms(chain.label))):
            source = chain.mentions[0]
            sources[source] = chain.label
            yield _evidence(document, source, source, chain.label, 1.0)
        if source:
            chain_sources |= dict.fromkeys(chain.mentions, source)
    if not sources:
        return
    if resolution.naming:
        confidences = Namer(document, resolution.naming, resolution.answers).referring_to(sources)
    else:  # a plugin's resolver may give chains alone
        confidences = {mention: 1.0 for mention in chain_sources if mention not in sources}
    first = min(sources, key=lambda mention: mention.order)
    for mention, confidence in confidences.items():
        source = chain_sources.get(mention, first)
        yield _evidence(document, mention, source, sources[source], confidence)


def _evidence(
    document: Document, mention: Mention, source: Mention, name: str, confidence: float
) -> tuple[int, Evidence]:
    start, end = (None, None) if mention.variable else document.span(mention)
    found = Evidence(
        "chain", shown(document, mention), start, end, name, document.post_of(source).id, confidence
    )
    return document.sentences[mention.sentence].post, found


def _is_named_by_query(document: Document, mention: Mention, written: set[tuple[int, int]]) -> bool:
    """Whether the query covers a mention's head or its proper name: "salud" is not "la ministra de salud"."""
    sentence = document.sentences[mention.sentence]
    words, head = sentence.words, mention.head
    hit = [index for index in mention.words if (sentence.post, words[index].start) in written]
    if not hit or head in hit:
        return bool(hit)
    governed = {words[index].head for index in mention.words if words[index].deprel == "case"}
    name_words = {head}
    for index in mention.words:  # the parts of a name follow their head, so one pass finds them
        word = words[index]
        relation, person = word.deprel.partition(":")[0], word.entity.endswith("person")
        part = (relation in ("flat", "appos") and (person or index not in governed)) or (
            relation == "compound" and person and word.head == head and words[head].entity.endswith("person")
        )
        if part and word.head in name_words:
            name_words.add(index)
    return not name_words.isdisjoint(hit)
