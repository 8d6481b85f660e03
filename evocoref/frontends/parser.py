"""The base class of the parsers: choosing what to parse, masking it, and mapping the result back."""

import hashlib
import json
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from evocoref.document import Document, Sentence, Word
from evocoref.frontends.masking import Edit, Kind, Masker, passages
from evocoref.frontends.named_entities import tag_entities
from evocoref.frontends.settings import Parsing
from evocoref.frontends.slang import read_slang
from evocoref.frontends.trees import mend_entities, reorder
from evocoref.frontends.unmasking import Masked, add_leaves, annotate_from_edit
from evocoref.runtime.batching import batches_of

VERSION = 3  # increase it when parses change, so that cached ones are not used
_BATCH_CHARACTERS = 20_000
_TREEBANK_ESCAPES = {  # of the Penn Treebank and OntoNotes
    **dict(zip("-LRB- -RRB- -LSB- -RSB- -LCB- -RCB-".split(), "()[]{}", strict=True)),
    **{f"/{mark}": mark for mark in ".?-"},
}


class _Passage(NamedTuple):
    document: Document
    post: int
    masked: Masked
    subject: Edit | None  # an opening handle, kept in the parse only if it comes out as the subject


class Parser(ABC):
    """Parses documents into Universal Dependencies. It holds no model, so it is cheap to pickle."""

    def __init__(self, parsing: Parsing, model: str = "", slang: Path | None = None) -> None:
        self.parsing, self.model = parsing, model
        self._slang = read_slang(parsing.slang, slang)

    @abstractmethod
    def _identity(self) -> str:
        """Name the library and the model, with their versions."""

    @abstractmethod
    def _parse_texts(self, texts: list[str]) -> Iterable[list[Sentence]]:
        """Parse each text into sentences. The words of a multiword token all have its span."""

    @abstractmethod
    def _parse_words(self, sentences: list[Sentence]) -> Iterable[list[Word]]:
        """Parse tokenized sentences. Return a new `Word` for each given one."""

    @cached_property
    def key(self) -> str:
        """The key under which parses are cached. It changes whenever they might."""
        slang = hashlib.sha256(json.dumps(self._slang, sort_keys=True).encode()).hexdigest()[:16]
        return f"{self.parsing.lang}-{VERSION}.{self.parsing.version}-{self._identity()}-{slang}"

    def parse(self, documents: list[Document], reparse: bool = False) -> None:
        """Parse raw posts and sentences without trees, in place. With `reparse`, replace trees too."""
        masker = Masker(self.parsing, self._slang)
        raw = [document for document in documents if not document.sentences]
        given = [s for s in _text_sentences(documents) if reparse or not s.parsed]
        for sentences in batches_of(given, _length, _BATCH_CHARACTERS):
            self._parse_given(sentences, masker)
        found = (passage for document in raw for passage in self._passages(document, masker))
        for batch in batches_of(found, lambda passage: len(passage.masked.source), _BATCH_CHARACTERS):
            for passage, sentences in zip(batch, self._parse_passages(batch), strict=True):
                for sentence in sentences:
                    sentence.post = passage.post
                passage.document.sentences += sentences

    def add_entities(self, documents: list[Document]) -> None:
        """Find the named entities of parsed documents that have none, with the language's spaCy model."""
        untagged = [d for d in documents if not any(word.entity for s in d.sentences for word in s.words)]
        for sentences in batches_of(_text_sentences(untagged), _length, _BATCH_CHARACTERS):
            tag_entities(sentences, self.parsing)

    def _passages(self, document: Document, masker: Masker) -> Iterator[_Passage]:
        authors = {post.id: post.author for post in document.posts}
        known = {_account(author) for author in authors.values() if author}
        for number, post in enumerate(document.posts):
            for start, end in passages(post.text):
                text = post.text[start:end]
                edits = masker.edits(text)
                subject = masker.possible_subject(text, edits)
                # Platforms open a reply with the handles of those replied to.
                if subject and post.parent is not None:
                    first = not text[: subject.start].strip()
                    if _account(text[subject.start : subject.end]) in known or (
                        first and not authors.get(post.parent)
                    ):
                        subject = None
                if subject:
                    subject.text = self.parsing.stand_in
                yield _Passage(document, number, Masked(text, edits, start), subject)

    def _parse_passages(self, batch: list[_Passage]) -> list[list[Sentence]]:
        results = self._parse_masked([passage.masked for passage in batch])
        again = {}
        for number, (_, _, masked, subject) in enumerate(batch):
            if subject and not _is_subject(results[number], masked.offset + subject.start):
                subject.text = ""
                again[number] = Masked(masked.source, masked.edits, masked.offset)
        for number, sentences in zip(again, self._parse_masked(list(again.values())), strict=True):
            results[number] = sentences
        return results

    def _parse_masked(self, copies: list[Masked]) -> list[list[Sentence]]:
        texts = [copy.text for copy in copies if copy.text]
        parses = iter(self._parse_texts(texts) if texts else ())
        return [copy.restore(next(parses) if copy.text else []) for copy in copies]

    def _parse_given(self, sentences: list[Sentence], masker: Masker) -> None:
        copies = [_GivenWords(sentence, masker) for sentence in sentences]
        pending = [copy.plain for copy in copies if copy.plain.words]
        trees = iter(self._parse_words(pending) if pending else ())
        for copy in copies:
            copy.restore(next(trees) if copy.plain.words else [])


class _GivenWords:
    """A tokenized sentence, and `plain`, a masked copy for the parser that holds only the word forms."""

    def __init__(self, sentence: Sentence, masker: Masker) -> None:
        self.sentence = sentence
        forms = [_TREEBANK_ESCAPES.get(word.form, word.form) for word in sentence.words]
        starts = list(accumulate((len(form) + 1 for form in forms), initial=0))
        text = " ".join(forms)
        fixed = {i for token in sentence.tokens for i in range(token.first, token.last + 1)}
        edits = masker.edits(text)
        if subject := masker.possible_subject(text, edits):
            subject.text = masker.parsing.stand_in
        self.edits: dict[int, Edit] = {}
        for edit in reversed(edits):
            index = bisect_right(starts, edit.start) - 1
            start, end = edit.start - starts[index], edit.end - starts[index]
            if edit.kind is Kind.SPELLING:
                forms[index] = forms[index][:start] + edit.text + forms[index][end:]
            elif (start, end) == (0, len(forms[index])) and index not in fixed and " " not in edit.text:
                forms[index], self.edits[index] = edit.text, edit
        self.excluded = [index for index in sorted(self.edits) if not forms[index]]
        self.kept = [index for index in range(len(forms)) if forms[index] or index not in self.edits]
        words = [
            Word(form or "_", word.start, word.end) for form, word in zip(forms, sentence.words, strict=True)
        ]
        self.plain = Sentence(sentence.post, words, tokens=sentence.tokens)
        if self.excluded:
            reorder(self.plain, self.kept)

    def restore(self, tree: list[Word]) -> None:
        """Copy the parse of `plain` into the sentence, and attach the words that were left out."""
        words = self.sentence.words
        for new, index in zip(tree, self.kept, strict=True):
            new.form, new.start, new.end = words[index].form, words[index].start, words[index].end
            new.norm = _TREEBANK_ESCAPES.get(new.form, new.norm)
            if index in self.edits:
                annotate_from_edit(new, self.edits[index])
        if self.excluded:
            add_leaves(
                tree,
                [(Word(words[i].form, words[i].start, words[i].end), self.edits[i]) for i in self.excluded],
            )
            whole, order = Sentence(0, tree), self.kept + self.excluded
            reorder(whole, sorted(range(len(order)), key=order.__getitem__))
            tree = whole.words
        for new, old in zip(tree, words, strict=True):
            new.misc = old.misc
        mend_entities(tree)
        words[:] = tree


def _text_sentences(documents: list[Document]) -> Iterator[Sentence]:
    return (s for document in documents for s in document.sentences if s.words and s.graph is None)


def _length(sentence: Sentence) -> int:
    return 5 * len(sentence.words)


def _account(handle: str) -> str:
    return handle.lower().lstrip("@/").removeprefix("u/").partition("@")[0]


def _is_subject(sentences: list[Sentence], start: int) -> bool:
    """Whether the word at this offset is the only subject of a verb that agrees with it."""
    words = sentences[0].words
    index = next((i for i, word in enumerate(words) if word.start == start), None)
    if index is None or not words[index].deprel.startswith("nsubj"):
        return False
    head = words[index].head
    clause = [word for i, word in enumerate(words) if i != index and head in (i, word.head)]
    if any(word.deprel.startswith("nsubj") and word.head == head for word in clause):
        return False
    verbs = [word for word in clause if word is words[head] or word.deprel.startswith(("aux", "cop"))]
    finite = next((word.feats for word in verbs if word.feats.get("VerbForm") == "Fin"), None)
    if finite is None or finite.get("Mood") == "Imp" or finite.get("Person", "3") != "3":
        return False
    return finite.get("Number") != "Plur" or any(w.head == index and w.deprel == "conj" for w in words)
