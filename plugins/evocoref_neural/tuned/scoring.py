"""The scorer on top of a tuned encoder. One function serves NumPy, to resolve, and torch, to train."""

from collections.abc import Mapping

from evocoref_neural.text.scoring import NUMPY, STATE_SCALE, Array, Library, linear

ATTENTION_SCALE, ATTENTION_SHIFT = 1 / 96, 0.75  # from the bytes of `jobs.pair_attention` to inputs near 0


def mention_vectors(
    weights: Mapping[str, Array], projected: Array, traits: Array, library: Library = NUMPY
) -> Array:
    """`projected` holds the states of each mention's views, multiplied by the matrix "views"."""
    embedded = library.summed_rows(weights["traits.weight"], traits)
    return library.drop(library.relu(STATE_SCALE * projected + embedded))


def pair_scores(
    weights: Mapping[str, Array],
    vectors: Array,
    later: Array,
    earlier: Array,
    table: Array,
    library: Library = NUMPY,
) -> Array:
    """(pairs, 3): log odds against "none". `table` has a column for each label and each head's attention."""

    def share(name: str, mentions: Array) -> Array:
        return library.rows(linear(weights, name, vectors), mentions)

    product = share("later_factor", later) * share("earlier_factor", earlier)
    hidden = linear(weights, "product", product) + linear(weights, "pair", table)
    hidden = library.relu(hidden + share("later", later) + share("earlier", earlier))
    alone = share("later_alone", later) + share("earlier_alone", earlier)
    return linear(weights, "score", hidden) + linear(weights, "direct", table) + alone
