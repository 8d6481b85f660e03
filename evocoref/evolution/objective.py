"""What the engines maximise: fitness, less the pull toward the start."""

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from evocoref.evolution.backends import Counter
from evocoref.evolution.fitness import ratio
from evocoref.evolution.records import Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.voting.ballots import POINTS

REMEMBERED = 200_000  # chromosomes; about 30 MB


class Objective:
    """Scores chromosomes, and none twice while it remembers them."""

    def __init__(
        self, data: Labelled, counter: Counter, settings: SearchSettings, start: NDArray | None
    ) -> None:
        self.data, self.counter, self.settings, self.start = data, counter, settings, start
        self.known: dict[bytes, float] = {}
        self.evaluations = 0

    def __call__(self, chromosomes: NDArray) -> NDArray:
        chromosomes = np.ascontiguousarray(chromosomes, np.int16)
        keys = [xxh3_128_digest(row.data) for row in chromosomes]
        if len(self.known) > REMEMBERED:
            self.known = dict(list(self.known.items())[REMEMBERED // 2 :])
        new = {key: row for row, key in enumerate(keys) if key not in self.known}
        if new:
            self.known.update(zip(new, self._score(chromosomes[list(new.values())]).tolist(), strict=True))
            self.evaluations += len(new)
        return np.array([self.known[key] for key in keys])

    def _score(self, chromosomes: NDArray) -> NDArray:
        scores = ratio(self.data, self.counter(chromosomes), self.settings.fitness)
        if self.start is None or not self.settings.pull:
            return scores
        away = np.subtract(chromosomes, self.start, dtype=np.int64)
        return np.maximum(scores - self.settings.pull * np.einsum("ij,ij->i", away, away) / POINTS**2, 0)
