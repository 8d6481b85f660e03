"""The word vectors of a language's spaCy model."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from evocoref.frontends.downloads import SpacyModel
from evocoref.frontends.settings import Parsing
from evocoref.frontends.vocabulary import load_pipeline


def word_vectors(parsing: Parsing) -> Callable[[Sequence[str]], NDArray[np.float32]]:
    """Return a function from words to unit vectors, with zeros for an unknown word."""
    return partial(_unit_vectors, parsing.spacy)


def _unit_vectors(model: SpacyModel, words: Sequence[str]) -> NDArray[np.float32]:
    from spacy.strings import get_string_id

    vectors = load_pipeline(model).vocab.vectors
    if not vectors.size:
        return np.zeros((len(words), 1), dtype=np.float32)
    row = vectors.key2row.get
    rows = np.array([row(get_string_id(w), row(get_string_id(w.lower()), -1)) for w in words], dtype=np.intp)
    found = np.asarray(vectors.data[rows], dtype=np.float32)
    found[rows < 0] = 0
    return found / np.maximum(np.linalg.norm(found, axis=1, keepdims=True), np.float32(1e-12))
