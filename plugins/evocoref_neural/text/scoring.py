"""The scorer of mentions and antecedents. One function serves NumPy, to resolve, and torch, to train."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from evocoref_neural.text.features import PAIR_LABELS

Array = Any  # of NumPy or of torch
PAIRS_AT_ONCE = 2048  # bounds memory on long documents, and fits the processor's cache
COSINES = 2
STATE_SCALE = 0.25


class ScorerInputs(NamedTuple):
    mentions: Array  # (mentions, width): standardised states, then any latents
    traits: Array
    anaphors: Array
    antecedents: Array
    features: Array  # uint8 (pairs, features)
    attention: Array  # uint8 (pairs, heads)
    cosines: Array  # (pairs, COSINES): of the two heads' states, and of the two phrases'


class Library(NamedTuple):
    """What NumPy and torch spell differently."""

    rows: Callable[[Array, Array], Array]
    summed_rows: Callable[[Array, Array], Array]
    relu: Callable[[Array], Array]
    join: Callable[[list[Array]], Array]
    convert: Callable[[np.ndarray], Array]
    drop: Callable[[Array], Array] = lambda values: values


NUMPY = Library(
    rows=lambda table, rows: table[rows],
    summed_rows=lambda table, rows: table[rows].sum(1),
    relu=lambda values: np.maximum(values, 0),
    join=np.concatenate,
    convert=lambda values: values,
)


def pair_inputs(inputs: ScorerInputs, pairs: slice) -> np.ndarray:
    """A column for each label, for each head's attention, and for each cosine."""
    features, attention = inputs.features[pairs], inputs.attention[pairs]
    table = np.zeros((len(features), PAIR_LABELS + attention.shape[1] + COSINES), np.float32)
    np.put_along_axis(table, features, 1, 1)
    table[:, PAIR_LABELS - 1] = seen = attention[:, 0] > 0
    weights = table[:, PAIR_LABELS:-COSINES]
    np.multiply(attention, np.float32(1 / 96), out=weights)
    weights -= seen[:, None] * np.float32(0.75)
    table[:, -COSINES:] = 4 * inputs.cosines[pairs]
    return table


def score(
    members: Sequence[Mapping[str, Array]], inputs: ScorerInputs, library: Library = NUMPY
) -> tuple[Array, Array]:
    """Each mention's score as an anaphor, and each pair's log odds against "no antecedent".

    Both are means over the `members`, which each give a scorer's weights.
    """
    rows, convert = library.rows, library.convert
    shares = [_mention_shares(weights, inputs, library) for weights in members]
    anaphoric: Array = sum(own["anaphoric"] for own in shares) / len(members)
    scores = []
    for first in range(0, max(len(inputs.anaphors), 1), PAIRS_AT_ONCE):
        pairs = slice(first, first + PAIRS_AT_ONCE)
        a, c, table = map(
            convert, (inputs.anaphors[pairs], inputs.antecedents[pairs], pair_inputs(inputs, pairs))
        )
        total = 0
        for weights, own in zip(members, shares, strict=True):
            hidden = linear(weights, "product", rows(own["later_factor"], a) * rows(own["earlier_factor"], c))
            hidden += linear(weights, "pair", table) + rows(own["later"], a) + rows(own["earlier"], c)
            total += linear(weights, "score", library.relu(hidden)) + linear(weights, "direct", table)
        scores.append(total / len(members) + rows(anaphoric, a))
    return anaphoric[:, 0], library.join(scores)[:, 0]


def _mention_shares(weights: Mapping[str, Array], inputs: ScorerInputs, library: Library) -> dict[str, Array]:
    """The pair's first layer is a sum, so each mention's share of it is worked out once."""
    states = linear(weights, "mention", library.drop(library.convert(inputs.mentions)))
    traits = library.summed_rows(weights["traits.weight"], library.convert(inputs.traits))
    mentions = library.drop(library.relu(STATE_SCALE * states + traits))
    names = "anaphoric", "later", "earlier", "later_factor", "earlier_factor"
    return {name: linear(weights, name, mentions) for name in names}


def linear(weights: Mapping[str, Array], name: str, values: Array) -> Array:
    return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
