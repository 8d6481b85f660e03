"""Decide the language of each document, and so which model resolves it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.entries import language_of
from evocoref.resolving.batches import batches
from evocoref.resolving.detection import detect_language, languages_in, tagged_language
from evocoref.resolving.loading import Models


class Router:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._input_languages: Counter[str] = Counter()  # the threads of the present input, by language
        self.detected: Counter[str] = Counter()  # the threads that named no language, by the one found

    def route(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield each document with its language. The first batch shows which languages to expect."""
        documents, first = iter(documents), list[Document]()

        def remember(document: Document) -> Document:
            first.append(document)
            return document

        try:
            if self._models.lang is None:
                self._input_languages = languages_in(next(batches(map(remember, documents)), []))
        except EvocorefError:
            yield from map(self.with_language, first)  # what was read before bad input is still resolved
            raise
        yield from map(self.with_language, first)
        yield from map(self.with_language, documents)

    def with_language(self, document: Document) -> Document:
        """Return a document with the language in which it will be resolved, and load that model."""
        default, is_graph = self._models.lang, registry.is_graph_language(document.lang)
        lang = default if self._models.settings.force_lang and not is_graph else document.lang or default
        if default and lang == language_of(default):  # a model may know "nb" as "no"
            lang = default
        if lang is None or not (default or tagged_language(document)):
            lang = detect_language(document, self._input_languages)
            self.detected[lang] += 1
        if not is_graph and registry.is_graph_language(lang):
            cause = "this is text, and the model is for semantic graphs. Choose another"
        elif self._models.linker(lang) is None and (is_graph or lang == default):
            cause = f"no model for {lang} is shipped. Train one, and give it as --model"
        else:
            return document if lang == document.lang else replace(document, lang=lang)
        raise InputError(document.source or "the input", None, cause)
