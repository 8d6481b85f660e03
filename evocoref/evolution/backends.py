"""Score chromosomes on shards of the documents, one shard a worker. Every backend gives the same counts."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.fitness import Shard, count, make_shard
from evocoref.evolution.kernel.packing import split
from evocoref.evolution.records import Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.runtime.parallel import parallel_map, sharded_pool

Counter = Callable[[NDArray, str], NDArray]  # gives a kernel's counts of some chromosomes, over all shards


@contextmanager
def open_counter(
    data: Labelled, bounds: tuple[NDArray, NDArray], settings: SearchSettings, fitnesses: Sequence[str]
) -> Iterator[Counter]:
    """Send each worker its shard once. After that, only chromosomes are sent and counts returned."""

    def shard_counter(documents: range) -> Callable[[tuple[NDArray, str]], NDArray]:
        return partial(_count, make_shard(data, documents, bounds, fitnesses))

    def shard_counters(workers: int) -> Iterator[Callable[[tuple[NDArray, str]], NDArray]]:
        return parallel_map(shard_counter, split(data, workers), settings.jobs)

    with sharded_pool(shard_counters, settings.jobs, settings.backend, settings.scheduler) as count_shards:
        yield lambda chromosomes, kernel: np.sum(count_shards((chromosomes, kernel)), axis=0)


def _count(shard: Shard, request: tuple[NDArray, str]) -> NDArray:
    return count(shard, *request)
