"""Loading each spaCy pipeline once per process, and reading its word frequencies and lemmas."""

import gc
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from evocoref.errors import EvocorefError
from evocoref.frontends.downloads import SpacyModel, download_model, find_model, installed_folder

if TYPE_CHECKING:
    from spacy.language import Language

UNKNOWN_RANK = 10_000_000
RARE_RANK = 100_000  # of a word that the model has seen, and that is on no list of common ones
MAX_LEXEMES = 60_000
_pipelines: "dict[SpacyModel | str, Language]" = {}


def model_folder(model: SpacyModel | str) -> Path:
    """Find the folder of a pinned model, fetching it if needed, or of a model that the user names."""
    if isinstance(model, SpacyModel):
        return find_model(model) or download_model(model)
    folder = installed_folder(model) or Path(model)
    if not (folder / "config.cfg").is_file():
        raise EvocorefError(
            f"{model} is neither an installed spaCy model nor a folder holding one. "
            f"Check the name, or run: python -m spacy download {folder.name}"
        )
    return folder


def load_pipeline(model: SpacyModel | str) -> "Language":
    """Return the process's copy of a pipeline. Keep no reference to it: `renew_pipeline` may replace it."""
    if model not in _pipelines:
        _pipelines[model] = _load(model)
    return _pipelines[model]


def renew_pipeline(model: SpacyModel | str) -> "Language":
    """Return the pipeline, reloading it to free memory if its vocabulary has grown too large.

    spaCy keeps every word that it meets, in its vocabulary and in its tokenizer's and lemmatizer's caches.
    Memory zones free only the first of these, and make spaCy analyse common words again in every batch.
    """
    if model in _pipelines and len(_pipelines[model].vocab) > MAX_LEXEMES:
        del _pipelines[model]
        gc.collect()
    return load_pipeline(model)


def _load(model: SpacyModel | str) -> "Language":
    import spacy

    folder = model_folder(model)
    try:
        nlp = spacy.load(folder, exclude=["senter"])
    except ImportError as error:  # the tokenizers of Japanese and Chinese are separate packages
        raise EvocorefError(f"The spaCy model in {folder} needs another package: {error}") from error
    except (OSError, ValueError, EOFError) as error:
        raise EvocorefError(
            f"The spaCy model in {folder} cannot be loaded: {error}\nRemove that folder and fetch it again."
        ) from error
    lookups = getattr(dict(nlp.pipeline).get("lemmatizer"), "lookups", ())
    if "lemma_index" in lookups:
        index = lookups.get_table("lemma_index")  # type: ignore[union-attr]
        for pos, lemmas in list(index.items()):
            index[pos] = frozenset(lemmas)  # spaCy searches these lists for every new word
    return nlp


class Vocabulary:
    """The word frequencies and lemma tables of a language's spaCy model, loaded on first use."""

    def __init__(self, model: SpacyModel) -> None:
        self.model = model

    @cached_property
    def _ranks(self) -> tuple[Callable[[str], int], Sequence[int], Sequence[int]]:
        """The hash function, the known words' hashes in order, and their ranks."""
        from spacy.strings import get_string_id

        keys = np.fromiter(load_pipeline(self.model).vocab.vectors.keys(), dtype=np.uint64)
        order = keys.argsort()
        return get_string_id, keys[order].data, order.data

    @cached_property
    def _listed_ranks(self) -> dict[str, int]:
        from wordfreq import iter_wordlist

        return {word: rank for rank, word in enumerate(iter_wordlist(self.model.frequencies, "small"))}

    def rank(self, word: str) -> int:
        """Return a word's frequency rank: 0 for the commonest, and UNKNOWN_RANK for an unknown one."""
        if not self.model.sha256:
            return UNKNOWN_RANK
        hash_of, keys, ranks = self._ranks
        key = hash_of(word)
        place = bisect_left(keys, key)
        if place == len(keys) or keys[place] != key:
            return UNKNOWN_RANK
        return self._listed_ranks.get(word.lower(), RARE_RANK) if self.model.frequencies else ranks[place]

    def table(self, name: str) -> Any:
        """One of the lemmatizer's tables, such as "lemma_index"."""
        lemmatizer: Any = load_pipeline(self.model).get_pipe("lemmatizer")
        return lemmatizer.lookups.get_table(name)


@cache
def vocabulary_of(model: SpacyModel) -> Vocabulary:
    return Vocabulary(model)
