"""Where the shards are scored. Every backend gives the same counts.

A shard reaches its worker once. After that, only chromosomes are sent and counts returned.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.fitness import Shard, count, make_shard
from evocoref.evolution.kernel.gold import GoldChains
from evocoref.evolution.kernel.names import NameBallots
from evocoref.evolution.kernel.packing import Packed, split
from evocoref.evolution.records import Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.runtime.parallel import Parcel, await_worker, dask_client, process_pool, spread
from evocoref.runtime.temporary import room_in_tmpdir

Counter = Callable[[NDArray], NDArray]  # gives the counts of some chromosomes, summed over all the shards

ATTEMPTS = 5  # to score one generation, on a cluster that keeps losing workers


@contextmanager
def open_counter(
    data: Labelled, bounds: tuple[NDArray, NDArray], settings: SearchSettings
) -> Iterator[Counter]:
    def shards(parts: int) -> list[Shard]:
        return list(
            spread(
                lambda documents: make_shard(data, documents, bounds, settings.fitness),
                split(data, parts),
                settings.jobs,
            )
        )

    if settings.backend == "dask":
        with dask_client(settings.jobs, settings.scheduler) as client:
            yield _Cluster(client, shards(len(client.nthreads())), settings.fitness)
    else:
        backend = _on_processes if settings.backend == "processes" and settings.jobs > 1 else _on_threads
        with backend(shards(settings.jobs), settings.fitness) as counter:
            yield counter


@contextmanager
def _on_threads(shards: Sequence[Shard], fitness: str) -> Iterator[Counter]:
    def counter(chromosomes: NDArray) -> NDArray:
        others = [pool.submit(count, shard, chromosomes, fitness) for shard in shards[1:]]
        return sum((future.result() for future in others), count(shards[0], chromosomes, fitness))

    with ThreadPoolExecutor(len(shards)) as pool:
        yield counter


@contextmanager
def _on_processes(shards: list[Shard], fitness: str) -> Iterator[Counter]:
    from joblib.externals.loky.backend import resource_tracker

    def counter(chromosomes: NDArray) -> NDArray:
        futures = [pool.submit(_count_stored, folder, chromosomes, fitness) for folder in folders]
        return np.sum([future.result() for future in futures], axis=0)

    with tempfile.TemporaryDirectory(prefix="evocoref-shards-") as root, process_pool(len(shards)) as pool:
        resource_tracker.register(root, "folder")  # removes it even if this process is killed
        try:
            folders = [Path(root, str(number)) for number in range(len(shards))]
            with room_in_tmpdir():
                for folder in folders:
                    _store(shards.pop(), folder)
            yield counter
        finally:
            resource_tracker.unregister(root, "folder")


def _store(shard: Shard, folder: Path) -> None:
    folder.mkdir()
    for part in (shard.packed, shard.gold, shard.names):
        for name, array in part._asdict().items() if part else ():
            np.save(folder / f"{name}.npy", array)


@cache
def _load_mapped(folder: Path) -> Shard:
    def load(part: Any) -> Any:
        paths = [folder / f"{name}.npy" for name in part._fields]
        # Copy-on-write, though nothing writes: numba would compile again for read-only arrays.
        return (
            part(*(np.asarray(np.load(path, mmap_mode="c")) for path in paths)) if paths[0].exists() else None
        )

    return Shard(load(Packed), load(GoldChains), load(NameBallots))


def _count_stored(folder: Path, chromosomes: NDArray, fitness: str) -> NDArray:
    return count(_load_mapped(folder), chromosomes, fitness)


def _count_parcel(parcel: Parcel, chromosomes: NDArray, fitness: str) -> NDArray:
    return count(parcel.content, chromosomes, fitness)


class _Cluster:
    """Shards that stay on Dask workers. When a worker dies, its shards are sent to the others."""

    def __init__(self, client: Any, shards: Sequence[Shard], fitness: str) -> None:
        self.client, self.shards, self.fitness = client, shards, fitness
        self.placed: dict[int, Any] = {}

    def __call__(self, chromosomes: NDArray) -> NDArray:
        from distributed import KilledWorker

        for _ in range(ATTEMPTS):
            try:
                self._place()
                futures = [
                    self.client.submit(_count_parcel, parcel, chromosomes, self.fitness, pure=False)
                    for parcel in self.placed.values()
                ]
                return np.sum(self.client.gather(futures), axis=0)
            except (CancelledError, KilledWorker, OSError) as error:
                failure = error
                if self.client.status != "running":
                    break
        raise EvocorefError(
            f"the Dask cluster stopped answering ({failure}). When it is back, run again with --resume"
        ) from failure

    def _place(self) -> None:
        self.placed = {number: held for number, held in self.placed.items() if held.status == "finished"}
        for number, shard in enumerate(self.shards):
            if number not in self.placed:
                await_worker(self.client)
                workers = sorted(self.client.nthreads())
                worker = workers[number % len(workers)]
                self.placed[number] = self.client.scatter(Parcel(shard), workers=[worker], hash=False)
