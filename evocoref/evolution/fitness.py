"""Fitness: each shard of documents gives whole-number counts, which are summed before a ratio is taken."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.kernel.choice import choose, count_links
from evocoref.evolution.kernel.conll import conll_f1, count_chains
from evocoref.evolution.kernel.gold import GoldChains, gold_chains
from evocoref.evolution.kernel.lanes import LANES
from evocoref.evolution.kernel.packing import Packed, pack
from evocoref.evolution.records import Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.voting.ballots import POINTS


class Shard(NamedTuple):
    """All that a worker needs to score chromosomes on some documents."""

    packed: Packed
    gold: GoldChains


def make_shard(data: Labelled, documents: range, bounds: tuple[NDArray, NDArray] | None = None) -> Shard:
    return Shard(pack(data, documents, bounds), gold_chains(data, documents))


def count(shard: Shard, chromosomes: NDArray, fitness: str) -> NDArray:
    """The counts behind a fitness, with a column for each chromosome. Weights are given in points."""
    parts = []
    for first in range(0, len(chromosomes), LANES):
        batch = np.require(chromosomes[first : first + LANES], requirements=["C", "W"])
        chosen = choose(shard.packed, batch)
        counts = count_chains(shard.gold, chosen) if fitness == "conll" else count_links(*chosen)
        parts.append(counts[:, : len(batch)])
    return np.concatenate(parts, axis=1, dtype=np.int64)


def ratio(data: Labelled, counts: NDArray, fitness: str) -> NDArray:
    """Fitness from 0 to 100, given the counts of all the shards."""
    sizes = data.answers.sizes
    if fitness == "conll":
        return 100 * conll_f1(counts, sizes)
    links, right_links, right_choices = counts
    if fitness == "accuracy":
        return 100 * right_choices / max(data.ballots.mention_count, 1)
    return 200 * right_links / np.maximum(links + int(sizes.sum()) - len(sizes), 1)


def evaluate(data: Labelled, weights_matrix: NDArray, fitness: str = "f1") -> NDArray:
    """The fitness of each row of weights, from 0 to 100."""
    SearchSettings(fitness=fitness)  # refuses an unknown name
    weights = np.atleast_2d(np.asarray(weights_matrix, np.float64))
    if weights.shape[1:] != (len(data.ballots.genes),) or not np.isfinite(weights).all():
        raise EvocorefError(
            f"each row of weights must be {len(data.ballots.genes)} finite numbers, one a gene"
        )
    if not len(weights):
        return np.zeros(0)
    points = np.rint(weights * POINTS)
    dtype = np.int16 if np.abs(points).max() <= np.iinfo(np.int16).max else np.int32
    shard = make_shard(data, range(len(data.ballots.documents) - 1))
    return ratio(data, count(shard, points.astype(dtype), fitness), fitness)
