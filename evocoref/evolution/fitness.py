"""Fitness: each shard of documents gives whole-number counts, which are summed before a ratio is taken."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.kernel.choice import choose, count_links
from evocoref.evolution.kernel.conll import conll_f1, count_chains
from evocoref.evolution.kernel.gold import GoldChains, gold_chains
from evocoref.evolution.kernel.lanes import LANES
from evocoref.evolution.kernel.names import NameBallots, count_names, name_ballots
from evocoref.evolution.kernel.packing import Packed, pack
from evocoref.evolution.partial_labels import is_partial, label_coverage, merge_unjudged, only_labelled_edges
from evocoref.evolution.records import Labelled
from evocoref.evolution.settings import BY_NAMES, SearchSettings
from evocoref.voting.ballots import JUDGED, POINTS


class Shard(NamedTuple):
    """All that a worker needs to score chromosomes on some documents. A fitness may need only some parts."""

    packed: Packed | None
    gold: GoldChains | None
    names: NameBallots | None = None


def make_shard(
    data: Labelled, documents: range, bounds: tuple[NDArray, NDArray] | None = None, fitness: str = "conll"
) -> Shard:
    names = name_ballots(data, documents) if fitness in BY_NAMES else None
    if fitness == "names":
        return Shard(None, None, names)
    if is_partial(data.answers):
        data, documents = only_labelled_edges(data.select(documents)), range(len(documents))
    return Shard(pack(data, documents, bounds), gold_chains(data, documents), names)


def count(shard: Shard, chromosomes: NDArray, fitness: str) -> NDArray:
    """The counts behind a fitness, with a column for each chromosome. Weights are given in points."""
    parts = []
    for first in range(0, len(chromosomes), LANES):
        batch = np.require(chromosomes[first : first + LANES], requirements=["C", "W"])
        counts = [count_names(shard.names, batch)] if shard.names else []
        if shard.packed and shard.gold:
            chosen = choose(shard.packed, batch)
            by_chains = fitness in ("conll", "balanced")
            counts.append(
                (count_chains(shard.gold, chosen) if by_chains else count_links(*chosen))[:, : len(batch)]
            )
        parts.append(np.concatenate(counts, dtype=np.int64))
    return np.concatenate(parts, axis=1)


class Totals(NamedTuple):
    """The denominators of fitness, which depend on the labels alone."""

    sizes: NDArray  # of the gold chains
    mentions: int
    unjudged: int  # mentions that have no choice to make, since the labels do not cover them
    nameable: int

    @classmethod
    def of(cls, data: Labelled) -> "Totals":
        nameable = data.answers.nameable
        return cls(
            merge_unjudged(data.answers)[0].sizes,
            data.ballots.mention_count,
            int((label_coverage(data.answers) != JUDGED).sum()),
            0 if nameable is None else int(nameable.sum()),
        )


def ratio(totals: Totals, counts: NDArray, fitness: str) -> NDArray:
    """Fitness from 0 to 100, given the counts of all the shards."""
    if fitness == "balanced":
        return (ratio(totals, counts[:2], "names") + ratio(totals, counts[2:], "conll")) / 2
    if fitness == "names":
        return 200 * counts[1] / np.maximum(counts[0] + totals.nameable, 1)
    if fitness == "conll":
        return 100 * conll_f1(counts, totals.sizes)
    links, right_links, right_choices = counts
    if fitness == "accuracy":
        return 100 * (right_choices - totals.unjudged) / max(totals.mentions - totals.unjudged, 1)
    return 200 * right_links / np.maximum(links + int(totals.sizes.sum()) - len(totals.sizes), 1)


def evaluate(data: Labelled, weights: NDArray, fitness: str = "f1") -> NDArray:
    """The fitness of each row of weights, from 0 to 100."""
    SearchSettings(fitness=fitness)  # refuses an unknown name
    weights = np.atleast_2d(np.asarray(weights, np.float64))
    if weights.shape[1:] != (len(data.ballots.genes),) or not np.isfinite(weights).all():
        raise EvocorefError(
            f"each row of weights must be {len(data.ballots.genes)} finite numbers, one a gene"
        )
    if not len(weights):
        return np.zeros(0)
    points = np.rint(weights * POINTS)
    dtype = np.int16 if np.abs(points).max() <= np.iinfo(np.int16).max else np.int32
    shard = make_shard(data, range(len(data.ballots.documents) - 1), fitness=fitness)
    return ratio(Totals.of(data), count(shard, points.astype(dtype), fitness), fitness)
