"""Reading labelled corpora, parsing them, and casting votes on them."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.evolution import Labelled
from evocoref.evolution.settings import BY_NAMES
from evocoref.formats import ReadOptions, read_documents
from evocoref.formats.corpora.anchoring import anchor_marks
from evocoref.formats.corpora.heads import assign_heads
from evocoref.formats.entries import language_of
from evocoref.frontends import load_parser
from evocoref.resolving.batches import batches
from evocoref.resolving.detection import detect_language
from evocoref.resolving.linker import without_labels
from evocoref.resolving.voter import Voter
from evocoref.training.answers import answers_for, join_answers
from evocoref.training.caches import ballots as ballot_cache
from evocoref.training.caches.parses import parse_all
from evocoref.training.genes import with_useful_genes
from evocoref.training.name_answers import name_answers
from evocoref.voting.ballots import concatenate

Paths = Sequence[str | PathLike[str]]

log = logging.getLogger("evocoref")


def read_gold(paths: Paths, lang: str | None, options: ReadOptions | None = None) -> list[Document]:
    """Read the labelled documents of one language: `lang`, or else the one that the files name."""
    documents = list(read_documents(list(map(Path, paths)), gold=True, options=options))
    where = ", ".join(map(str, paths))
    if not any(_has_links(document) for document in documents):
        raise InputError(
            where,
            None,
            "no coreference labels, or no chain of two mentions. Give CorefUD or CoNLL-2012 files, or mark "
            "the text as in [Ana]{1} ... [she]{1}; `evocoref resolve --to brackets` writes a draft",
        )
    named = Counter(document.lang for document in documents if document.lang)
    if lang is None:
        if len(named) > 1:
            raise InputError(where, None, f"it mixes {', '.join(named)}. Add --lang, such as es or en")
        detected = options.tally.detected if options else Counter[str]()
        [(lang, _)] = (named or Counter(detect_language(d, detected) for d in documents)).most_common(1)
    kept = [document for document in documents if document.lang in (None, lang, language_of(lang))]
    if not any(map(_has_links, kept)):
        raise InputError(where, None, f"its labelled documents are in {', '.join(named)}, not in {lang}")
    if len(kept) < len(documents):
        log.warning("%s: left out %d documents that are not in %s", where, len(documents) - len(kept), lang)
    for document in kept:
        document.lang = lang
    return kept


def parse_gold(
    documents: Sequence[Document],
    *,
    parser: str = "spacy",
    slang: Path | None = None,
    reparse: bool = False,
    entities: bool = False,
    **workers: Any,
) -> None:
    """Parse documents of one language in place, and align their labels with the words."""
    if parsing := registry.any_language(documents[0].lang or "").parsing:
        parse_all(documents, load_parser(parsing, parser, slang), reparse, entities, **workers)
        for document in documents:
            anchor_marks(document)
            assign_heads(document)


def load_gold(paths: Paths, lang: str | None = None, **parsing: Any) -> list[Document]:
    """Read and parse documents with their gold chains. `parsing` goes to `parse_gold`."""
    documents = read_gold(paths, lang)
    parse_gold(documents, **parsing)
    return documents


def labelled(gold: Sequence[Document], voter: Voter, cache: bool = True) -> Labelled:
    """Cast a voter's ballots on parsed documents, and align the gold labels with them."""
    path = ballot_cache.cache_path(gold, voter) if cache else None
    if path and (found := ballot_cache.read(path)):
        return found
    parts = []
    pending: list[Document] = []  # a batch without any mention joins the next
    for batch in batches(gold):
        pending += batch
        graph = voter.graph(list(map(without_labels, pending)))
        if graph.profiles:
            ballots, names = voter.ballots(graph), name_answers(graph, pending, voter.language.rewriter)
            parts.append(Labelled(ballots, replace(answers_for(graph, pending), **names)))
            pending = []
    if not parts:
        raise EvocorefError(
            f"no mention was found in {gold[0].source}. Is --lang {voter.language.code} right?"
        )
    found = join_labelled(parts)
    if path:
        ballot_cache.write(path, found)
    return found


def join_labelled(parts: Sequence[Labelled]) -> Labelled:
    return Labelled(
        concatenate([part.ballots for part in parts]), join_answers([part.answers for part in parts])
    )


def check_trainable(data: Labelled, documents: Sequence[Document], fitness: str = "") -> None:
    """Refuse training data that has no link to learn, or no name if the fitness needs names."""
    if not data.answers.anaphoric.any():
        cause = "no labelled link in the training documents joins mentions that were detected"
        raise InputError(documents[0].source, None, f"{cause}. Check --lang, or label more")
    if fitness in BY_NAMES and not (data.answers.nameable is not None and data.answers.nameable.any()):
        cause = "no labelled pronoun in the training documents has a name or a noun phrase in its chain"
        raise InputError(documents[0].source, None, f"{cause}. Choose another --fitness")


def load_labelled(
    paths: Paths, lang: str | None = None, heuristics: str = "paper", **parsing: Any
) -> Labelled:
    """Load a corpus for `evolution.search`, under a set of votes that needs no network."""
    documents = read_gold(paths, lang)
    language = registry.language(documents[0].lang or "")
    votes = registry.vote_set(language.code, heuristics)
    parse_gold(documents, entities=votes.semantic, **parsing)
    return with_useful_genes(labelled(documents, Voter(language, votes)), votes)


def _has_links(document: Document) -> bool:
    marks = Counter(mark.chain for mark in document.marks)
    return any(len(chain.mentions) > 1 for chain in document.chains) or any(n > 1 for n in marks.values())
