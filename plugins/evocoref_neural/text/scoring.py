"""The layers that score pairs of mentions. One function serves NumPy, to resolve, and torch, to train."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.text.features import PAIR_LABELS

PAIRS_AT_ONCE = 2048  # bounds memory on long documents, and fits the processor's cache
STATE_SCALE = 0.25
ATTENTION_SCALE, ATTENTION_SHIFT = 1 / 96, 0.75  # from the encoder's attention bytes to inputs near 0

Array = Any  # of NumPy or of torch
ScorerWeights = Mapping[str, Array]


class ArrayOps(NamedTuple):
    """The operations that NumPy and torch spell differently."""

    rows: Callable[[Array, Array], Array]
    summed_rows: Callable[[Array, Array], Array]
    activation: Callable[[Array], Array]
    dropout: Callable[[Array], Array]


NUMPY = ArrayOps(
    rows=lambda table, rows: table[rows],
    summed_rows=lambda table, rows: table[rows].sum(1),
    activation=lambda values: np.maximum(values, 0),
    dropout=lambda values: values,
)


def linear(weights: ScorerWeights, name: str, values: Array) -> Array:
    return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def mention_vectors(weights: ScorerWeights, projected: Array, traits: Array, ops: ArrayOps = NUMPY) -> Array:
    """Add each mention's trait embeddings to the projection of its encoder states."""
    embedded = ops.summed_rows(weights["traits.weight"], traits)
    return ops.dropout(ops.activation(STATE_SCALE * projected + embedded))


def pair_scores(
    weights: ScorerWeights, vectors: Array, later: Array, earlier: Array, table: Array, ops: ArrayOps = NUMPY
) -> Array:
    """(pairs, outputs). `later` and `earlier` index the mentions' `vectors`, and `table` has a row a pair."""

    def projected(name: str, mentions: Array) -> Array:
        return ops.rows(linear(weights, name, vectors), mentions)

    product = projected("later_factor", later) * projected("earlier_factor", earlier)
    hidden = linear(weights, "product", product) + linear(weights, "pair", table)
    hidden = ops.activation(hidden + projected("later", later) + projected("earlier", earlier))
    return linear(weights, "score", hidden) + linear(weights, "direct", table)


def pair_table(features: NDArray, attention: NDArray) -> NDArray:
    """The inputs of each pair: its labels one-hot, whether a window holds both mentions, and attention."""
    table = np.zeros((len(features), PAIR_LABELS + attention.shape[1]), np.float32)
    np.put_along_axis(table, features, 1, 1)
    table[:, PAIR_LABELS - 1] = in_window = attention[:, 0] > 0
    shift = in_window[:, None] * np.float32(ATTENTION_SHIFT)
    table[:, PAIR_LABELS:] = attention * np.float32(ATTENTION_SCALE) - shift
    return table


def renumbered(later: NDArray, earlier: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The mentions that some pairs use, and the pairs' two ends as indices into those."""
    used, ends = np.unique([later, earlier], return_inverse=True)
    later, earlier = ends.reshape(2, -1)
    return used, later, earlier


def chunks(count: int, size: int = PAIRS_AT_ONCE) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, count, size))
