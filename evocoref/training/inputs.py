"""The inputs of a run: its documents, their language, and the model that it starts from."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.evolution import SearchSettings
from evocoref.formats import ReadOptions
from evocoref.formats.inputs import list_files
from evocoref.language import Language
from evocoref.linguistics.learned_grammar import LearnedGrammar
from evocoref.model import Model, find_model, open_model
from evocoref.training.corpus import parse_gold, read_gold
from evocoref.training.datasets.bundled import bundled_parses, bundled_threads
from evocoref.training.learning_grammar import learn_grammar
from evocoref.training.settings import RunSettings, split_weight
from evocoref.voting.ballots import Ballots

DEFAULT_LANG = "es"
HELD_OUT_SHARE = 0.2

log = logging.getLogger("evocoref")


@dataclass(frozen=True)
class RunInputs:
    language: Language
    init_path: Path | None
    init: Model | None  # None also where the path is that of a plugin's network
    train: list[Document]
    held_out: list[Document]

    @classmethod
    def read(cls, settings: RunSettings, seed: int, options: ReadOptions | None) -> "RunInputs":
        if settings.partial:
            options = replace(options or ReadOptions(), partial=settings.partial)
        _check_among_inputs(settings)
        init_path = find_model(settings.init) if settings.init else None
        init = _init_model(init_path, settings)
        lang = settings.lang or (init and init.lang) or (None if settings.corpus else DEFAULT_LANG)
        if lang:
            (registry.any_language if settings.corpus else registry.language)(lang)
        documents = read_gold(settings.corpus or _bundled(lang or DEFAULT_LANG, settings), lang, options)
        lang = documents[0].lang or ""
        parts = (
            (documents, read_gold(settings.dev, lang, options)) if settings.dev else _split(documents, seed)
        )
        return cls(init.language() if init else registry.any_language(lang), init_path, init, *parts)

    def parsed(self, settings: RunSettings, search: SearchSettings, entities: bool) -> "RunInputs":
        """Parse the documents in place. A language without a plugin then learns its grammar from them."""
        parse_gold(
            [*self.train, *self.held_out],
            parser=settings.parser,
            slang=Path(settings.slang) if settings.slang else None,
            reparse=settings.reparse,
            entities=entities,
            jobs=search.jobs,
            backend="dask" if search.backend == "dask" else "processes",  # a parser is not safe on threads
            scheduler=search.scheduler,
        )
        if self.init or not isinstance(self.language.grammar, LearnedGrammar):
            return self
        log.info("There is no plugin for %s, so its pronouns are learned from the labels", self.language.code)
        return replace(self, language=registry.any_language(self.language.code, learn_grammar(self.train)))


def mention_weights(settings: RunSettings, documents: list[Document], ballots: Ballots) -> NDArray:
    """How much each mention counts under --weight."""
    given = map(split_weight, settings.weight)
    by_file = {file.resolve(): weight for path, weight in given for file in list_files([path])}
    sources = {document.source for document in documents}
    by_source = {source: by_file.get(Path(source).resolve(), 1.0) for source in sources}
    weights = [by_source[document.source] for document in documents]
    counts = np.diff(ballots.documents)  # any last documents without a mention are not there
    return np.repeat(weights[: len(counts)], counts)


def trained_on(settings: RunSettings, documents: Sequence[Document], init: Model | None) -> dict[str, Any]:
    """Describe a model's training data, for model.json."""
    return {
        "corpus": ["/".join(Path(path).parts[-2:]) for path in settings.corpus] or ["bundled"],
        "documents": len(documents),
        "words": sum(len(sentence.words) for document in documents for sentence in document.sentences),
        "parser": settings.parser.partition(":")[0],
        "reparse": settings.reparse,
        "init": init and init.trained_on,
    }


def held_out_count(documents: int) -> int:
    """How many documents to hold out without --dev: a fifth, and at least one if there are two."""
    return max(round(HELD_OUT_SHARE * documents), int(documents > 1))


def _check_among_inputs(settings: RunSettings) -> None:
    corpus, dev = (
        {file.resolve() for file in list_files(paths)} for paths in (settings.corpus, settings.dev)
    )
    weighted = [split_weight(given)[0] for given in settings.weight]
    for flag, paths, inputs in (
        ("--partial", settings.partial, corpus | dev),
        ("--weight", weighted, corpus),
    ):
        for path in paths:
            if inputs.isdisjoint(file.resolve() for file in list_files([path])):
                raise InputError(path, None, f"{flag} names it, but it is no input. Give it as an input too")


def _init_model(path: Path | None, settings: RunSettings) -> Model | None:
    if path is None or not isinstance(model := open_model(path), Model):
        return None
    if settings.lang not in (None, model.lang):
        raise InputError(path, None, f"this model is for {model.lang}, but --lang is {settings.lang}")
    return model


def _bundled(lang: str, settings: RunSettings) -> list[Path]:
    needs_parsing = settings.parser != "spacy" or settings.slang
    return bundled_threads(lang) if needs_parsing else [bundled_parses(lang)]


def _split(documents: list[Document], seed: int) -> tuple[list[Document], list[Document]]:
    if len(documents) == 1:
        log.warning("With one document nothing is held out, so the scores are those on the training data")
    held = set(random.Random(seed).sample(range(len(documents)), held_out_count(len(documents))))
    train = [document for number, document in enumerate(documents) if number not in held]
    return train, [documents[number] for number in sorted(held)]
