"""Fitness: each shard of documents gives whole-number counts, which are summed before a ratio is taken."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.kernel.choice import choose, count_links
from evocoref.evolution.kernel.conll import chain_f1, count_chains
from evocoref.evolution.kernel.gold import GoldChains, gold_chains
from evocoref.evolution.kernel.lanes import LANES
from evocoref.evolution.kernel.names import NameBallots, count_names, name_ballots
from evocoref.evolution.kernel.packing import Packed, pack
from evocoref.evolution.partial_labels import is_partial, label_coverage, merge_unjudged, only_labelled_edges
from evocoref.evolution.records import Labelled
from evocoref.evolution.settings import BY_NAMES, SearchSettings, as_part
from evocoref.runtime.user_code import UserPart
from evocoref.voting.ballots import JUDGED, POINTS

LINKS, CHAINS, NAMES = "links", "chains", "names"  # the kernels, each with its own counts


class Shard(NamedTuple):
    """All that a worker needs to score chromosomes on some documents. A fitness may need only some parts."""

    packed: Packed | None
    gold: GoldChains | None
    names: NameBallots | None


def make_shard(
    data: Labelled,
    documents: range,
    bounds: tuple[NDArray, NDArray] | None = None,
    fitnesses: Sequence[str] = ("conll",),
) -> Shard:
    has_names = data.answers.names is not None  # a user's function may ask for any count
    by_names = any(name in BY_NAMES or (isinstance(name, UserPart) and has_names) for name in fitnesses)
    names = name_ballots(data, documents) if by_names else None
    if set(fitnesses) == {"names"}:
        return Shard(None, None, names)
    if is_partial(data.answers):
        data, documents = only_labelled_edges(data.select(documents)), range(len(documents))
    return Shard(pack(data, documents, bounds), gold_chains(data, documents), names)


def count(shard: Shard, chromosomes: NDArray, kernel: str) -> NDArray:
    """The counts of one kernel, with a column for each chromosome. Weights are given in points."""
    parts = []
    for first in range(0, len(chromosomes), LANES):
        batch = np.require(chromosomes[first : first + LANES], requirements=["C", "W"])
        if kernel == NAMES:
            if shard.names is None:
                raise EvocorefError("the names score needs answers with names, as `load_labelled` gives them")
            counts = count_names(shard.names, batch)
        else:
            assert shard.packed and shard.gold
            chosen = choose(shard.packed, batch)
            counts = count_chains(shard.gold, chosen) if kernel == CHAINS else count_links(*chosen)
        parts.append(counts[:, : len(batch)])
    return np.concatenate(parts, axis=1, dtype=np.int64)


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


class PopulationCounts:
    """The counts and scores of some chromosomes. A kernel runs when one of its counts is first needed."""

    def __init__(self, totals: Totals, run_kernel: Callable[[str], NDArray], size: int) -> None:
        self._totals, self._run_kernel, self._size = totals, run_kernel, size
        self._values: dict[str, NDArray] = {}

    def __getitem__(self, name: str) -> NDArray:
        """A count, or a score from 0 to 100, for each chromosome."""
        if name not in self._values:
            self._values |= next(method for method, names in _MEASURES.items() if name in names)(self)
        return self._values[name]

    def fitness(self, fitness: str) -> NDArray:
        if not isinstance(fitness, UserPart):
            return self[fitness]
        with fitness.running("fitness"):
            results = [fitness.value(Counts(self, row)) for row in range(self._size)]
        # DEAP's fitness functions return a tuple of one number.
        scores = [r[0] if isinstance(r, tuple) and len(r) == 1 else r for r in results]
        for score in scores:
            if not (isinstance(score, Real) and math.isfinite(score)):
                raise EvocorefError(f"--fitness {fitness} must return one finite number, not {score!r}")
        return np.array(scores, float)

    def _of_links(self) -> dict[str, NDArray]:
        totals, (links, right_links, right_choices) = self._totals, self._run_kernel(LINKS)
        gold_links, mentions = int(totals.sizes.sum()) - len(totals.sizes), totals.mentions - totals.unjudged
        return {
            "links": links,
            "right_links": right_links,
            "gold_links": np.full(self._size, gold_links),
            "right_choices": right_choices - totals.unjudged,
            "mentions": np.full(self._size, mentions),
            "precision": 100 * right_links / np.maximum(links, 1),
            "recall": 100 * right_links / max(gold_links, 1),
            "f1": 200 * right_links / np.maximum(links + gold_links, 1),
            "accuracy": 100 * (right_choices - totals.unjudged) / max(mentions, 1),
        }

    def _of_chains(self) -> dict[str, NDArray]:
        f1 = chain_f1(self._run_kernel(CHAINS), self._totals.sizes)
        f1["conll"] = (f1["muc"] + f1["b3"] + f1["ceafe"]) / 3
        return {name: 100 * share for name, share in f1.items()}

    def _of_names(self) -> dict[str, NDArray]:
        (named, right_names), gold_names = self._run_kernel(NAMES), self._totals.nameable
        return {
            "named": named,
            "right_names": right_names,
            "gold_names": np.full(self._size, gold_names),
            "names": 200 * right_names / np.maximum(named + gold_names, 1),
        }

    def _of_both(self) -> dict[str, NDArray]:
        return {"balanced": (self["names"] + self["conll"]) / 2}


_MEASURES = {
    PopulationCounts._of_links: (
        *("links", "right_links", "gold_links", "right_choices", "mentions"),
        *("precision", "recall", "f1", "accuracy"),
    ),
    PopulationCounts._of_chains: ("muc", "b3", "ceafe", "lea", "conll"),
    PopulationCounts._of_names: ("named", "right_names", "gold_names", "names"),
    PopulationCounts._of_both: ("balanced",),
}
_MEASURE_NAMES = [name for names in _MEASURES.values() for name in names]


class Counts:
    """What a user's fitness function gets: one chromosome's counts and scores, as attributes."""

    def __init__(self, population: PopulationCounts, row: int) -> None:
        self._population, self._row = population, row

    def __getattr__(self, name: str) -> float:
        if name not in _MEASURE_NAMES:
            raise AttributeError(f"the counts have no {name!r}. They have: {', '.join(_MEASURE_NAMES)}")
        return self._population[name].item(self._row)

    def __dir__(self) -> list[str]:
        return _MEASURE_NAMES


def measure(data: Labelled, weights: NDArray, fitnesses: Sequence[str] = ("f1",)) -> PopulationCounts:
    """The counts and scores of each row of weights. `fitnesses` says whether names will be asked for."""
    points = np.rint(np.atleast_2d(weights) * POINTS)
    dtype = np.int16 if np.abs(points).max() <= np.iinfo(np.int16).max else np.int32
    shard = make_shard(data, range(len(data.ballots.documents) - 1), fitnesses=fitnesses)
    return PopulationCounts(Totals.of(data), partial(count, shard, points.astype(dtype)), len(points))


def evaluate(data: Labelled, weights: NDArray, fitness: str | Callable[[Counts], float] = "f1") -> NDArray:
    """The fitness of each row of weights. A built-in fitness runs from 0 to 100."""
    fitness = SearchSettings(fitness=as_part("fitness", fitness)).fitness  # refuses an unknown name
    weights = np.atleast_2d(np.asarray(weights, np.float64))
    if weights.shape[1:] != (len(data.ballots.genes),) or not np.isfinite(weights).all():
        raise EvocorefError(
            f"each row of weights must be {len(data.ballots.genes)} finite numbers, one a gene"
        )
    return measure(data, weights, [fitness]).fitness(fitness) if len(weights) else np.zeros(0)
