"""Parses of training documents, kept on disk so that each is parsed once."""

import gzip
import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import IO, Any

from evocoref.document import Document, Sentence, Token, Word
from evocoref.frontends import Parser
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import without_labels
from evocoref.runtime.parallel import spread
from evocoref.storage.cache import Cache

FORMAT_VERSION = 1
PARSES = Cache("parses", ".json.gz", 10**9, "bytes", sharded=True)
_WORD = attrgetter(*Word.__slots__)


def content_key(document: Document) -> str:
    """A digest of all that a parser or a heuristic may read. Labels are no part of it."""
    sentences = [(s.post, list(map(_WORD, s.words)), s.tokens, s.graph) for s in document.sentences]
    return hashlib.sha256(ascii((document.posts, sentences)).encode()).hexdigest()


def parse_all(
    documents: Sequence[Document], parser: Parser, reparse: bool, entities: bool, **workers: Any
) -> None:
    """Give each document its trees and, if asked, its named entities. `workers` are those of `spread`."""
    pending, paths = [], []
    for document in documents:
        parsed = not reparse and document.sentences and all(s.parsed for s in document.sentences)
        if parsed and not (entities and not any(w.entity for s in document.sentences for w in s.words)):
            continue
        key = f"{FORMAT_VERSION} {parser.key} {reparse} {entities and bool(parsed)} {content_key(document)}"
        path = PARSES.path(hashlib.sha256(key.encode()).hexdigest())
        if sentences := PARSES.read(path, _decode):
            _restore(document, sentences)
        else:
            pending.append(document)
            paths.append(path)
    if pending:
        logging.getLogger("evocoref").info("Parsing %s documents", f"{len(pending):,}")
    work = partial(_parse, parser, reparse, entities)
    parses = (
        parse for batch in spread(work, batches(map(without_labels, pending)), **workers) for parse in batch
    )
    for document, path, sentences in zip(pending, paths, parses, strict=True):
        PARSES.write(path, partial(_encode, sentences))
        _restore(document, sentences)


def _parse(parser: Parser, reparse: bool, entities: bool, documents: list[Document]) -> list[list[Sentence]]:
    parser.parse(documents, reparse)
    if entities:
        parser.add_entities(documents)
    return [document.sentences for document in documents]


def _restore(document: Document, parsed: list[Sentence]) -> None:
    if document.sentences:
        parsed = [replace(old, words=new.words) for old, new in zip(document.sentences, parsed, strict=True)]
    document.sentences = parsed


def _decode(file: IO[bytes]) -> list[Sentence]:
    return [
        Sentence(post, [Word(*word) for word in words], tokens=[Token(*token) for token in tokens])
        for post, words, tokens in json.loads(gzip.decompress(file.read()))
    ]


def _encode(sentences: list[Sentence], file: IO[bytes]) -> None:
    rows = [(s.post, list(map(_WORD, s.words)), s.tokens) for s in sentences]
    file.write(gzip.compress(json.dumps(rows).encode(), compresslevel=1))
