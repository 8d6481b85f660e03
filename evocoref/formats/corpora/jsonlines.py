"""Reading and writing JSON Lines of `sentences` or `tokens` with their `clusters`, as in fastcoref.

A cluster is a list of [first, last] spans, which count words from 0 through the document and include both.
"""

import re
import reprlib
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Any

from evocoref.document import Document, Sentence, Word
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.corpora import turns
from evocoref.formats.corpora.detokenising import detokenise
from evocoref.formats.corpora.entities import MAX_NESTING
from evocoref.formats.corpora.word_spans import Span, WordIndex, chain_of
from evocoref.formats.entries import BadRecord, language_of, name_of, text_of
from evocoref.formats.json_values import Value

NO_SPEAKER = "-"
_INDEX = re.compile(r"\d{1,9}(\.0)?")  # a program that uses floats writes 4 as 4.0
_STOP = re.compile(r"[.!?…]+")
_CLOSING = re.compile(r"[.!?…)\]”»]+|''")


def is_corpus_record(value: Any) -> bool:
    """Say whether a JSON value is a document of this format. A post may have `tokens` too."""
    keys = value.keys() if isinstance(value, dict) else set()
    return bool(keys & {"sentences", "tokens"} and keys & {"clusters", "doc_key"})


def read_jsonlines(values: Iterable[Value], source: str) -> Iterator[Document | InputError]:
    """Yield a document for each record. One without a `doc_key` is named after the file and its number."""
    for count, value in enumerate(values, 1):
        if isinstance(value, InputError):
            yield value
            continue
        line, record = value
        try:
            yield _document(record, turns.default_name(source, count), source, line)
        except BadRecord as fault:
            yield InputError(source, line, str(fault))


def jsonlines_record(document: Document) -> dict[str, Any]:
    """Convert a document. Spans must be unbroken, so a gap is filled and a dropped subject is left out."""
    if any(sentence.graph and not sentence.parsed for sentence in document.sentences):
        raise EvocorefError(f"jsonlines cannot hold the graph nodes of {document.id}: use --to json")
    sentences = [sentence for sentence in document.sentences if sentence.words]
    starts = [0, *accumulate(len(sentence.words) for sentence in document.sentences)]
    authors = [post.author or NO_SPEAKER for post in document.posts]
    clusters = []
    for chain in document.chains:
        spans = [
            [starts[mention.sentence] + mention.words[0], starts[mention.sentence] + mention.words[-1]]
            for mention in chain.mentions
            if mention.words
        ]
        if len(spans) > 1 or len(spans) == len(chain.mentions):
            clusters.append(spans)
    return {
        "doc_key": document.id,
        "lang": document.lang,
        "sentences": [[word.form for word in sentence.words] for sentence in sentences],
        "speakers": [[authors[sentence.post]] * len(sentence.words) for sentence in sentences],
        "clusters": clusters,
    }


def _document(record: Any, name: str, source: str, line: int) -> Document:
    if not isinstance(record, dict) or not record.keys() & {"sentences", "tokens"}:
        raise BadRecord('a document is an object with "sentences" or "tokens", and "clusters"')
    if "subtoken_map" in record:
        raise BadRecord('"subtoken_map" shows that these are word pieces. Give whole words')
    forms, lengths = _words(record)
    clusters = _clusters(record.get("clusters") or [], len(forms))
    speakers = _speakers(record.get("speakers") or [], len(forms), lengths)
    inside = {at for cluster in clusters for first, last in cluster for at in range(first + 1, last + 1)}
    starts = {0, len(forms), *(_sentence_starts(forms, inside) if lengths is None else accumulate(lengths))}
    for at in range(1, len(forms)):
        if speakers[at] != speakers[at - 1] and at not in starts:
            if at in inside:
                raise BadRecord(f"at word {at}, {turns.split_mention_cause(speakers[at - 1], speakers[at])}")
            starts.add(at)
    spoken = [
        turns.Turn(Sentence(0, [Word(form, 0, 0) for form in forms[start:end]]), line, speakers[start])
        for start, end in pairwise(sorted(starts))
    ]
    detokenise(spoken)
    sentences = [turn.sentence for turn in spoken]
    index = WordIndex(sentences)
    return Document(
        id=name_of(record.get("doc_key")) or name,
        posts=turns.build_posts(spoken, source),
        lang=language_of(record.get("lang")),
        sentences=sentences,
        chains=[chain_of(index.mention([span]) for span in cluster) for cluster in clusters if cluster],
        source=source,
    )


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, list) for item in value)


def _words(record: dict[str, Any]) -> tuple[list[str], list[int] | None]:
    """Return the words, and the length of each sentence if the record has sentences."""
    key = "tokens" if record.get("tokens") and not record.get("sentences") else "sentences"
    given: Any = record.get(key, record.get("tokens"))
    nested = _is_nested(given)
    if nested or (key == "tokens" and isinstance(given, list)):
        words = [word for sentence in given for word in sentence] if nested else given
        if all(isinstance(word, str) for word in words):
            return list(map(text_of, words)), list(map(len, given)) if nested else None
    example = '[["Hi", "."], ["Bye"]]' if key == "sentences" else '["Hi", "."]'
    raise BadRecord(f'"{key}" must be like {example}, but is {reprlib.repr(given)[:60]}')


def _clusters(given: Any, count: int) -> list[list[Span]]:
    if not _is_nested(given):
        raise BadRecord('"clusters" must be lists of spans, like [[[0, 1], [5, 5]]]')
    clusters = [[_span(span, count) for span in cluster] for cluster in given]
    if sum(last - first + 1 for cluster in clusters for first, last in cluster) > MAX_NESTING * count:
        raise BadRecord(f"the spans overlap past the limit of {MAX_NESTING} for each word")
    return clusters


def _span(given: Any, count: int) -> Span:
    if not (isinstance(given, list) and len(given) == 2 and all(_INDEX.fullmatch(str(at)) for at in given)):
        shown = reprlib.repr(given)[:60].replace("'", "")
        raise BadRecord(f"a span is two word numbers, [first, last], but this is {shown}")
    first, last = (int(float(index)) for index in given)
    if not first <= last < count:
        raise BadRecord(
            f"the span [{first}, {last}] does not fit the document's {count} words. "
            "Count words from 0 through the document, and give the first and the last"
        )
    return first, last


def _speakers(given: Any, count: int, lengths: list[int] | None) -> list[str | None]:
    """Return each word's speaker, from a name for each word or for each sentence."""
    if not isinstance(given, list):
        raise BadRecord('"speakers" must be a list, with a name for each word')
    if _is_nested(given):
        given = [name for sentence in given for name in sentence]
    elif lengths and len(given) == len(lengths) != count:
        given = [name for name, length in zip(given, lengths, strict=True) for _ in range(length)]
    if given and len(given) != count:
        raise BadRecord(f'there are {len(given)} "speakers" for {count} words. Give one for each word')
    names = turns.unified_spellings([text_of(name) for name in given] or [""] * count)
    return [None if name in (NO_SPEAKER, "_", "") else name for name in names]


def _sentence_starts(forms: list[str], inside: set[int]) -> Iterator[int]:
    """Cut flat tokens after each full stop and its closing marks, but never inside a mention."""
    stopped = quoting = False
    for index, form in enumerate(forms):
        if stopped and not (_CLOSING.fullmatch(form) or (quoting and form == '"')):
            stopped = False
            if index not in inside:
                yield index
        stopped = stopped or bool(_STOP.fullmatch(form))
        quoting ^= form == '"'
