"""The spaCy front end."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from evocoref.document import ROOT, Sentence, Word
from evocoref.errors import EvocorefError
from evocoref.frontends.downloads import find_model
from evocoref.frontends.parser import Parser
from evocoref.frontends.settings import Parsing
from evocoref.frontends.spacy_docs import sentence_doc, surface_forms, with_sentence_starts
from evocoref.frontends.trees import (
    entity_tag,
    features,
    keep_one_root,
    mend_entities,
    merge_words,
    split_tokens,
)
from evocoref.frontends.unmasking import divide_token_span
from evocoref.frontends.vocabulary import model_folder, renew_pipeline, vocabulary_of

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_COLUMNS: list[int | str] = [*"IDX LENGTH LEMMA POS TAG MORPH HEAD DEP ENT_IOB ENT_TYPE".split()]
_SHORT_TEXT_TOKENS = 60
_STOPS = frozenset(".!?…")
_BEGINS = 3  # spaCy's code for B in ENT_IOB
_labels: dict[tuple[int, ...], tuple[str, str, dict[str, str], str, str]] = {}


class SpacyParser(Parser):
    """Parses with spaCy. `model` is an installed package or a folder; by default, the pinned model."""

    def _identity(self) -> str:
        pinned = self.parsing.spacy
        if not self.model:
            folder = find_model(pinned)
            return f"spacy:{folder.name if folder else f'{pinned.name}-{pinned.version}'}"
        meta = model_folder(self.model) / "meta.json"
        return f"spacy:{self.model}-{json.loads(meta.read_bytes()).get('version')}-{meta.stat().st_mtime_ns}"

    def _parse_texts(self, texts: list[str]) -> Iterator[list[Sentence]]:
        nlp = renew_pipeline(self.model or self.parsing.spacy)
        docs = nlp.pipe([_tokenized(nlp, text) for text in texts], batch_size=len(texts))
        for text, doc in zip(texts, docs, strict=True):
            yield _sentences(doc, text, self.parsing)

    def _parse_words(self, sentences: list[Sentence]) -> Iterator[list[Word]]:
        parsing, vocabulary = self.parsing, vocabulary_of(self.parsing.spacy)
        inputs = [surface_forms(sentence, parsing) for sentence in sentences]
        nlp = renew_pipeline(self.model or parsing.spacy)
        docs = nlp.pipe([sentence_doc(nlp, forms) for forms, _ in inputs], batch_size=len(inputs))
        for (forms, given), doc in zip(inputs, docs, strict=True):
            words = _words(doc, " ".join(forms))
            keep_one_root(words)
            if parsing.convert:
                parsing.convert(words, vocabulary)
            if parsing.split and given:
                words, _ = split_tokens(words, parsing.split(words, given, vocabulary))
            yield words


def sentences_from_doc(doc: "Doc", parsing: Parsing) -> list[Sentence]:
    """Convert a parsed Doc to the sentences of one post whose text is `doc.text`. Nothing is masked."""
    sentences = _sentences(doc, doc.text, parsing)
    for sentence in sentences:
        for token in sentence.tokens:
            parts = sentence.words[token.first : token.last + 1]
            divide_token_span(parts, parts[0].start, parts[0].end)
    return sentences


def _tokenized(nlp: "Language", text: str) -> "Doc":
    """Tokenize a text. The parser splits short posts into too many sentences, so there a word in lower
    case may begin a sentence only after final punctuation."""
    doc = nlp.make_doc(text)
    if len(doc) > _SHORT_TEXT_TOKENS:
        return doc
    starts = [
        -1 if text[at].islower() and _STOPS.isdisjoint(text[max(at - 3, 0) : at]) else 0
        for at in doc.to_array("IDX").tolist()
    ]
    return with_sentence_starts(doc, [1, *starts[1:]])


def _words(doc: "Doc", text: str) -> list[Word]:
    """Convert all of a Doc's tokens to words, with heads that index the Doc."""
    if len(doc) and not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
        raise EvocorefError(
            "This spaCy pipeline gives no trees or no parts of speech: use one with a tagger and a parser."
        )
    strings, words = doc.vocab.strings, []
    for index, row in enumerate(doc.to_array(_COLUMNS).tolist()):
        start, length, lemma, pos, tag, morph, head, dep, iob, label = row
        key = pos, tag, morph, dep, iob, label
        if key not in _labels:
            entity = entity_tag(iob == _BEGINS, strings[label]) if label else ""
            xpos = strings[tag] if strings[tag] != strings[pos] else ""
            _labels[key] = (
                strings[pos] or "X",
                xpos,
                features(strings[morph]),
                strings[dep].lower() or "dep",
                entity,
            )
        upos, xpos, feats, deprel, entity = _labels[key]
        form = text[start : start + length]
        head = (index + head) % 2**64 if head else ROOT  # spaCy gives the offset to the head as a uint64
        lemma = strings[lemma] or form
        words.append(Word(form, start, start + length, lemma, upos, feats, head, deprel, entity, "", xpos))
    return words


def _sentences(doc: "Doc", text: str, parsing: Parsing) -> list[Sentence]:
    all_words, vocabulary = _words(doc, text), vocabulary_of(parsing.spacy)
    sentences, first, reach = [], 0, 0
    # A sentence ends at a word that no dependency arc passes over, whatever boundaries the Doc declares.
    farthest = list(range(len(all_words)))
    for index, word in enumerate(all_words):
        if word.head != ROOT:
            left, right = (index, word.head) if index < word.head else (word.head, index)
            farthest[left] = max(farthest[left], right)
    for index, right in enumerate(farthest):
        reach = max(reach, right)
        if reach > index:
            continue
        sentence = Sentence(0, all_words[first : index + 1])
        for word in sentence.words:
            if word.head != ROOT:
                word.head -= first
        first = index + 1
        _drop_spaces(sentence)
        if not sentence.words:
            continue
        keep_one_root(sentence.words)
        if parsing.convert:
            parsing.convert(sentence.words, vocabulary)
        if parsing.split:
            splits = parsing.split(sentence.words, None, vocabulary)
            sentence.words, sentence.tokens = split_tokens(sentence.words, splits)
        mend_entities(sentence.words)  # last, since a supposed name may have turned out to be a verb
        sentences.append(sentence)
    return sentences


def _drop_spaces(sentence: Sentence) -> None:
    words = sentence.words
    spaces = {index: word.head for index, word in enumerate(words) if word.form.isspace()}
    for index in spaces:
        while spaces[index] in spaces:
            spaces[index] = spaces[spaces[index]]
    if spaces:
        merge_words(sentence, spaces)
