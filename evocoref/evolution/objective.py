"""What the engines maximise: fitness, less `pull` times the squared distance from the start."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from evocoref.evolution.backends import Counter
from evocoref.evolution.fitness import PopulationCounts, Totals
from evocoref.evolution.records import Labelled
from evocoref.runtime.user_code import UserPart
from evocoref.voting.ballots import POINTS

CACHE_SIZE = 200_000  # chromosomes; about 40 MB

ScoreCache = dict[bytes, tuple[float, ...]]  # each chromosome's scores by its digest, the oldest first


class Objective:
    """Scores chromosomes, with a column for each fitness, and caches the scores."""

    def __init__(
        self, data: Labelled, counter: Counter, fitnesses: Sequence[str], pull: float, start: NDArray | None
    ) -> None:
        self.totals, self.counter, self.fitnesses = Totals.of(data), counter, fitnesses
        self.pull, self.start = pull, start
        self.cache: ScoreCache = {}
        self.evaluations = 0

    def __call__(self, chromosomes: NDArray, budget: int = 0) -> NDArray:
        """Score chromosomes. With a budget, only the first ones that keep `evaluations` within it."""
        chromosomes = np.ascontiguousarray(chromosomes, np.int16)
        keys = [xxh3_128_digest(row.data) for row in chromosomes]
        if len(self.cache) > CACHE_SIZE:
            self.cache = dict(list(self.cache.items())[CACHE_SIZE // 2 :])
        new = {key: row for row, key in enumerate(keys) if key not in self.cache}
        if budget and len(new) > (left := budget - self.evaluations):
            keys = keys[: keys.index(list(new)[left])]
            new = dict(islice(new.items(), left))
        if new:
            scores = self._score(chromosomes[list(new.values())]).tolist()
            self.cache.update(zip(new, map(tuple, scores), strict=True))
            self.evaluations += len(new)
        return np.array([self.cache[key] for key in keys])

    def cache_at(self, evaluations: int) -> ScoreCache:
        """The cache without what was scored after so many evaluations."""
        return dict(islice(self.cache.items(), len(self.cache) - (self.evaluations - evaluations)))

    def _score(self, chromosomes: NDArray) -> NDArray:
        counts = PopulationCounts(self.totals, partial(self.counter, chromosomes), len(chromosomes))
        scores = np.column_stack([counts.fitness(name) for name in self.fitnesses])
        if self.start is None or not self.pull:
            return scores
        deviations = np.subtract(chromosomes, self.start, dtype=np.int64)
        pulled = scores - (self.pull * np.einsum("ij,ij->i", deviations, deviations) / POINTS**2)[:, None]
        is_ours = [not isinstance(name, UserPart) for name in self.fitnesses]  # a user's may be negative
        return np.where(is_ours, np.maximum(pulled, 0), pulled)
