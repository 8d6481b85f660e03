"""Choose each language's model, and load it on first use."""

import logging
from pathlib import Path
from typing import Any

from evocoref import registry
from evocoref.errors import EvocorefError, InputError
from evocoref.frontends import load_parser
from evocoref.model import Model, open_model
from evocoref.resolving.linker import Linker, VoteLinker
from evocoref.resolving.settings import ResolverSettings
from evocoref.resolving.voter import Voter
from evocoref.voting.heuristics import heuristic_of
from evocoref.voting.mistakes import warn_once


class Models:
    """The model of each language. A copy that is sent to another process loads them again there."""

    def __init__(self, settings: ResolverSettings) -> None:
        self.settings = settings
        self.lang = settings.lang  # of input that names no language
        self._paths: dict[str, Path | None] = dict(settings.retrained)
        self._linkers: dict[str, Linker] = {}
        if settings.model:
            lang, linker = _load(settings.model, settings)
            if settings.lang not in (None, lang):
                cause = f"this model is for {lang}, but --lang is {settings.lang}"
                raise InputError(settings.model, None, cause)
            self.lang = lang
            if lang not in self._paths:
                self._paths[lang], self._linkers[lang] = settings.model, linker
        elif settings.lang:
            registry.language(settings.lang)  # refuses an unknown language
            self._path(settings.lang)
        elif settings.force_lang:
            raise EvocorefError("--force-lang needs --lang or --model")

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_linkers": {}}

    def linker(self, lang: str) -> Linker | None:
        """Return a language's loaded model, or None if it has none."""
        if lang not in self._linkers and (path := self._path(lang)):
            settings = self.settings if self.lang in (None, lang) else self.settings.for_other_languages()
            self._linkers[lang] = _load(path, settings)[1]
        return self._linkers.get(lang)

    def name(self, lang: str) -> str:
        """Return the name of a language's model, or "" if it has none."""
        path = self._path(lang)
        return (path.absolute().parent if path.name == "model.json" else path).name if path else ""

    def _path(self, lang: str) -> Path | None:
        if lang not in self._paths:
            self._paths[lang] = _shipped_model(lang, self.settings.kind)
        return self._paths[lang]


def _shipped_model(lang: str, kind: str) -> Path | None:
    """Find a language's model of a kind. Its plain model stands in for any kind but "large"."""
    try:
        models = registry.language(lang).models if lang in registry.installed(registry.LANGUAGES) else {}
    except EvocorefError as error:  # a broken plugin must not stop the other languages
        logging.getLogger("evocoref").warning("%s", error)
        return None
    if kind == "large" and models and f"{lang}-large" not in models:
        raise EvocorefError(
            f"there is no large model for the language {lang}, which has only {', '.join(models)}. "
            "Choose another --model or, if the language is wrong, add --lang and --force-lang"
        )
    return models.get(f"{lang}-{kind}", models.get(lang))


def _load(path: Path, settings: ResolverSettings) -> tuple[str, Linker]:
    """Load the model in a file, and return its language with it."""
    model = open_model(path)
    if not isinstance(model, Model):
        kind, lang = model["resolver"], model.get("lang")
        if kind not in registry.installed(registry.RESOLVERS):
            raise InputError(path, None, f"no installed plugin opens a model of the kind {kind!r}")
        if not isinstance(lang, str):
            raise InputError(path, None, '"lang" is missing or is not a string. Train the model again')
        return lang, registry.plugin(registry.RESOLVERS, kind)(path.parent)
    language, votes = model.language(), model.vote_set(settings.add, settings.off)
    _warn_of_unweighted_heuristics(model, settings)
    folder = (model.path or path).parent
    network = votes.network.load(folder) if votes.network else None
    voter = Voter(language, votes, network, model.first_pass)
    parser = load_parser(language.parsing, settings.parser, settings.slang) if language.parsing else None
    any_lang = not (settings.lang or settings.model)
    graphs = voter.user_graphs(settings.graphs, folder, settings.write_graphs, any_lang)
    return model.lang, VoteLinker(
        model, voter, parser, settings.reparse, graphs, settings.min_confidence, settings.rewrite
    )


def _warn_of_unweighted_heuristics(model: Model, settings: ResolverSettings) -> None:
    features = (
        condition.feature.split(".") for rule in model.rules.values() for condition in rule.conditions
    )
    read_by_rules = (parts[1] for parts in features if parts[0] == "own")  # the prefix of a user's heuristic
    used = {*map(heuristic_of, model.weights), *settings.off, *read_by_rules}
    for path in settings.add:
        if unused := [h.name for h in registry.added_heuristics(path) if h.name not in used]:
            warn_once(
                f"{path}: the model has no weight for {', '.join(unused)}, so it casts no vote. "
                "To give it one: evocoref evolve LABELS --init MODEL --add FILE"
            )
