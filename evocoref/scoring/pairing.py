"""Pairing gold documents (the key) with predicted ones (the response)."""

from dataclasses import replace
from itertools import zip_longest

from evocoref.document import Document, Sentence
from evocoref.errors import EvocorefError
from evocoref.formats.corpora.heads import assign_heads

_FIX = "Score a response that was made from the key's words, as by: evocoref resolve KEY --to conllu"


def pair_documents(key: list[Document], response: list[Document]) -> list[tuple[Document, Document]]:
    """Pair documents by id if both sides have the same ids, else in order, and check their words.

    A mention whose head is unknown takes it from the other side's tree.
    """
    by_id = {document.id: document for document in response}
    key_ids = {document.id for document in key}
    if len(key) != len(response):
        lacking = [f"The response lacks {document.id}. " for document in key if document.id not in by_id]
        lacking += [f"The key lacks {name}. " for name in by_id if name not in key_ids]
        counts = f"the key has {len(key)} documents and the response has {len(response)}"
        raise EvocorefError(f"{counts}. {''.join(lacking[:1])}{_FIX}")
    if key_ids == by_id.keys() and len(by_id) == len(key):
        response = [by_id[document.id] for document in key]
    pairs = list(zip(key, response, strict=True))
    for gold, found in pairs:
        if not found.sentences and [p.text for p in found.posts] == [p.text for p in gold.posts]:
            continue  # the key's text with no marks, which was never parsed
        if difference := _first_mismatch(gold.sentences, found.sentences):
            place = f"document {found.id} of {found.source} does not line up with {gold.id} of {gold.source}"
            raise EvocorefError(f"{place}: {difference}. {_FIX}")
        assign_heads(replace(gold, sentences=found.sentences))
        assign_heads(replace(found, sentences=gold.sentences))
    return pairs


def _first_mismatch(key: list[Sentence], response: list[Sentence]) -> str | None:
    for number, (gold, found) in enumerate(zip(key, response, strict=False), 1):
        forms = zip_longest((word.form for word in gold.words), (word.form for word in found.words))
        for position, pair in enumerate(forms, 1):
            if pair[0] != pair[1]:
                expected, actual = ("missing" if form is None else repr(form) for form in pair)
                word = f"word {position} of sentence {gold.id or number}"
                return f"{word} is {expected} in the key and {actual} in the response"
    if len(key) != len(response):
        return f"the key has {len(key)} sentences and the response has {len(response)}"
    return None
