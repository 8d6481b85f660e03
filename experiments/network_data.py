"""Which documents train the shipped networks, and which are kept back to weigh their votes."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

from conversations import THREADS, TOPICS, labelled_threads
from real_corpora import CORPORA, split

from evocoref import Document
from evocoref.formats import ReadOptions
from evocoref.training.corpus import load_gold, parse_gold, read_gold
from evocoref.training.datasets.bundled import bundled_parses

KEPT_BACK_PERCENT = 8
# These mark only some kinds of entity. Adding other such corpora gained nothing beyond noise.
PARTIAL = [CORPORA / name / "train.conll.gz" for name in ("en_litbank", "en_gicoref")]


class Corpus(NamedTuple):
    name: str
    documents: list[Document]
    importance: float = 1.0
    scheme: str = ""  # as in `labelled_examples`
    every_name: bool = False


def is_kept_back(document_id: str) -> bool:
    return zlib.crc32(f"weighing {document_id}".encode()) % 100 < KEPT_BACK_PERCENT


def corpora(lang: str, part: str) -> Iterator[Corpus]:
    """The "train" or "dev" part of each corpus that both the networks and their weights learn from."""
    yield Corpus(
        "topics", load_gold(labelled_threads(TOPICS[lang], part), lang, entities=True), 2.0, every_name=True
    )
    yield Corpus("replies", load_gold(labelled_threads(THREADS[lang], part), lang, entities=True), 2.0)
    texts = load_gold([split(lang, part)], lang, entities=True, reparse=lang == "en")
    if lang == "en" and part == "train":  # users bring gold trees too
        texts += load_gold([split(lang, part)], lang, entities=True)
    yield Corpus("texts", texts)


def network_corpora(lang: str) -> Iterator[Corpus]:
    """All the labelled documents that a network is trained on."""
    for corpus in corpora(lang, "train"):
        yield corpus._replace(
            documents=[document for document in corpus.documents if not is_kept_back(document.id)]
        )
    yield Corpus("bundled", load_gold([bundled_parses(lang)], lang, entities=True))
    for path in PARTIAL if lang == "en" else ():
        documents = read_gold([path], lang, ReadOptions(partial=(str(path),)))
        parse_gold(documents, entities=True)
        yield Corpus(path.parent.name, documents, 0.3, scheme=path.parent.name)
