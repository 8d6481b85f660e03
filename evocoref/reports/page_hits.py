"""What the filters of a page find, as the rows that `browsing.js` counts and draws."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evocoref import registry
from evocoref.formats.writers.records import shown
from evocoref.linguistics.anaphors import is_nominal, needs_name
from evocoref.reports.thread_view import Record, without_empty_values
from evocoref.resolution import Resolution
from evocoref.runtime.terminal import printable
from evocoref.search import Entity
from evocoref.search.evidence import DEICTIC, Evidence, naming_words
from evocoref.search.listing import MIN_CONFIDENCE
from evocoref.search.names import ThreadNames
from evocoref.search.query import Term, text_terms, word_terms


class PageHit(NamedTuple):
    thread: int  # its number in the page
    post: int  # its index in the thread
    reason: str
    confidence: float


class PronounRow(NamedTuple):
    thread: int
    post: int
    word: str
    sex: str  # that of "he" or "she"
    confidence: float  # in its name; 0 if it has none


def entity_record(entity: Entity) -> Record:
    texts = {"name": printable(entity.name), "aliases": list(map(printable, entity.aliases))}
    spellings = [_spaced(text_terms(text)) for text in (entity.name, *entity.aliases)]
    return entity.to_json() | texts | {"key": entity.key, "sex": entity.sex, "spellings": spellings}


def entity_hits(entities: Sequence[Entity], threads: Mapping[int, ThreadNames]) -> list[list[PageHit]]:
    """For each entity, list the posts that name it or refer to it, each with its surest reason."""
    owners = {member: number for number, entity in enumerate(entities) for member in entity.members}
    best: list[dict[tuple[int, int], tuple[float, bool]]] = [{} for _ in entities]
    for thread, names in threads.items():
        for post, key, how, confidence in names.references:
            if confidence >= MIN_CONFIDENCE and (owner := owners.get((thread, key))) is not None:
                found = confidence, how == "written"
                best[owner][thread, post] = max(best[owner].get((thread, post), found), found)

    def reason(name: str, confidence: float, is_written: bool) -> str:
        if is_written:
            return f'names "{name}"'
        return Evidence("chain", "", None, None, name, confidence=confidence).in_words("")

    return [
        [
            PageHit(*place, printable(reason(entity.name, *how)), how[0])
            for place, how in sorted(posts.items())
        ]
        for entity, posts in zip(entities, best, strict=True)
    ]


def pronoun_rows(thread: int, resolution: Resolution) -> Iterator[PronounRow]:
    """Yield each anaphor that has a name, and each "he" or "she" that lacks one and has no answer."""
    document = resolution.document
    sexes = {f.mention: f.sex for f in (resolution.naming.features if resolution.naming else ())}
    named = {m: p for c in resolution.chains if c.named_by or c.members for m, p in c.confidences.items()}
    for mention in resolution.mentions:
        sex = sexes.get(mention, "")
        if needs_name(document, mention) and (
            mention in named or (sex and mention not in resolution.answers)
        ):
            post, word = document.sentences[mention.sentence].post, printable(shown(document, mention))
            yield PronounRow(thread, post, word, sex, named.get(mention, 0.0))


def search_index(resolution: Resolution) -> Record:
    """Return what an offline page needs to search one thread: the terms of its posts, and of its chains."""
    document = resolution.document
    parsed = defaultdict[int, list[Term]](list)
    for sentence in document.sentences:
        parsed[sentence.post] += word_terms(sentence.words)
    posts = []
    for index, post in enumerate(document.posts):
        readings = text_terms(post.text), parsed[index]
        tags = defaultdict(list)
        for reading, terms in enumerate(readings):
            for term in terms:
                if term.sign:
                    tags[reading, term.start].append(term)
        posts.append([" | ".join(dict.fromkeys(map(_spaced, texts))) for texts in (readings, tags.values())])
    return without_empty_values(posts=posts, chains=list(_chain_references(resolution)))


def _chain_references(resolution: Resolution) -> Iterator[list[Any]]:
    """For each chain, yield the terms and the naming words of its phrases, and the posts that refer to it."""
    document = resolution.document
    least = registry.any_language(document.lang or "").search_confidence if resolution.model else 1
    kinds = {
        f.mention: f.attributes.get("type") for f in (resolution.naming.features if resolution.naming else ())
    }
    for chain in resolution.chains:
        names, references = {}, []
        for mention in chain.mentions if chain.named_by else ():
            confidence, sentence = chain.confidences.get(mention, 1.0), document.sentences[mention.sentence]
            if confidence < least or kinds.get(mention) in DEICTIC:
                continue
            if is_nominal(document, mention):
                parts = mention.words, naming_words(document, mention)
                words, naming = (word_terms(sentence.words[index] for index in part) for part in parts)
                names[_spaced(words)] = [term.text for term in naming]
            if mention != chain.named_by and (mention.kind != "name" or mention in resolution.answers):
                found = Evidence("chain", shown(document, mention), None, None, chain.label, "", confidence)
                references.append([sentence.post, printable(found.in_words("")), confidence])
        if names and references:
            yield [list(names.items()), references]


def _spaced(terms: Sequence[Term]) -> str:
    return " ".join(term.text for term in terms)
