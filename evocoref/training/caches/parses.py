"""Parses of training documents, kept on disk so that each is parsed once."""

import gzip
import hashlib
import json
import logging
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from evocoref.document import Document, Sentence, Token, Word
from evocoref.frontends import Parser
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import without_labels
from evocoref.runtime.parallel import parallel_map
from evocoref.runtime.private_caches import private_cache, private_write

FORMAT_VERSION = 1
_WORD = attrgetter(*Word.__slots__)


def content_key(document: Document) -> str:
    """A digest of all that a parser or a heuristic may read. Labels are no part of it."""
    sentences = [(s.post, list(map(_WORD, s.words)), s.tokens, s.graph) for s in document.sentences]
    return hashlib.sha256(ascii((document.posts, sentences)).encode()).hexdigest()


def parse_all(
    documents: Sequence[Document], parser: Parser, reparse: bool, entities: bool, **workers: Any
) -> None:
    """Give each document its trees and, if asked, its named entities. `workers` go to `parallel_map`."""
    pending, paths = [], []
    for document in documents:
        parsed = not reparse and document.sentences and all(s.parsed for s in document.sentences)
        if parsed and not (entities and not any(w.entity for s in document.sentences for w in s.words)):
            continue
        key = f"{FORMAT_VERSION} {parser.key} {reparse} {entities and bool(parsed)} {content_key(document)}"
        digest = hashlib.sha256(key.encode()).hexdigest()
        path = private_cache("parses") / digest[:2] / f"{digest}.json.gz"
        if sentences := _read(path):
            _restore(document, sentences)
        else:
            pending.append(document)
            paths.append(path)
    if pending:
        logging.getLogger("evocoref").info("Parsing %s documents", f"{len(pending):,}")
    work = partial(_parse, parser, reparse, entities)
    parses = (
        parse
        for batch in parallel_map(work, batches(map(without_labels, pending)), **workers)
        for parse in batch
    )
    for document, path, sentences in zip(pending, paths, parses, strict=True):
        _write(path, sentences)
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


def _read(path: Path) -> list[Sentence] | None:
    try:
        rows = json.loads(gzip.decompress(path.read_bytes()))
        return [
            Sentence(post, [Word(*w) for w in words], tokens=[Token(*t) for t in tokens])
            for post, words, tokens in rows
        ]
    except (OSError, EOFError, ValueError, TypeError, zlib.error):
        return None  # absent or damaged: parse again


def _write(path: Path, sentences: list[Sentence]) -> None:
    rows = [(s.post, list(map(_WORD, s.words)), s.tokens) for s in sentences]
    try:
        with private_write(path) as file:
            file.write(gzip.compress(json.dumps(rows).encode(), compresslevel=1))
    except OSError as error:
        logging.getLogger("evocoref").debug("%s is not cached: %s", path, error)
