"""What the engines maximise: fitness, less `pull` times the squared distance from the start."""

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from evocoref.evolution.backends import Counter
from evocoref.evolution.fitness import Totals, ratio
from evocoref.evolution.records import Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.voting.ballots import POINTS

CACHE_SIZE = 200_000  # chromosomes; about 30 MB


class Objective:
    """Scores chromosomes, and caches the scores. A full cache drops its older half."""

    def __init__(
        self, data: Labelled, counter: Counter, settings: SearchSettings, start: NDArray | None
    ) -> None:
        self.totals, self.counter, self.settings, self.start = Totals.of(data), counter, settings, start
        self.cache: dict[bytes, float] = {}
        self.evaluations = 0

    def __call__(self, chromosomes: NDArray) -> NDArray:
        chromosomes = np.ascontiguousarray(chromosomes, np.int16)
        keys = [xxh3_128_digest(row.data) for row in chromosomes]
        if len(self.cache) > CACHE_SIZE:
            self.cache = dict(list(self.cache.items())[CACHE_SIZE // 2 :])
        new = {key: row for row, key in enumerate(keys) if key not in self.cache}
        if new:
            self.cache.update(zip(new, self._score(chromosomes[list(new.values())]).tolist(), strict=True))
            self.evaluations += len(new)
        return np.array([self.cache[key] for key in keys])

    def _score(self, chromosomes: NDArray) -> NDArray:
        scores = ratio(self.totals, self.counter(chromosomes), self.settings.fitness)
        if self.start is None or not self.settings.pull:
            return scores
        deviations = np.subtract(chromosomes, self.start, dtype=np.int64)
        return np.maximum(
            scores - self.settings.pull * np.einsum("ij,ij->i", deviations, deviations) / POINTS**2, 0
        )
