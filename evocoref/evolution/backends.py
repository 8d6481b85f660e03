"""Score chromosomes on shards of the documents, one shard a worker. Every backend gives the same counts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.fitness import count, make_shard
from evocoref.evolution.kernel.packing import split
from evocoref.evolution.records import Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.runtime.parallel import parallel_map, sharded_pool

Counter = Callable[[NDArray], NDArray]  # gives the counts of some chromosomes, summed over all the shards


@contextmanager
def open_counter(
    data: Labelled, bounds: tuple[NDArray, NDArray], settings: SearchSettings
) -> Iterator[Counter]:
    """Send each worker its shard once. After that, only chromosomes are sent and counts returned."""

    def shard_counter(documents: range) -> Counter:
        return partial(count, make_shard(data, documents, bounds, settings.fitness), fitness=settings.fitness)

    def shard_counters(workers: int) -> Iterator[Counter]:
        return parallel_map(shard_counter, split(data, workers), settings.jobs)

    with sharded_pool(shard_counters, settings.jobs, settings.backend, settings.scheduler) as count_shards:
        yield lambda chromosomes: np.sum(count_shards(chromosomes), axis=0)
