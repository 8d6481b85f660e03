"""Spreading work over threads, processes or a Dask cluster."""

import logging
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from evocoref.errors import EvocorefError, import_extra

__all__ = ["BACKENDS", "dask_client", "process_pool", "spread"]

BACKENDS = ("threads", "processes", "dask")
CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 60
IDLE_SECONDS = 30  # an idle worker process ends, so a killed run leaves none behind
LOOK_AHEAD = 2  # items under way for each worker

Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int = 1,
    backend: str = "threads",
    scheduler: str | None = None,
) -> Iterator[Result]:
    """`map(function, items)` on several workers: in order, and reading only a few items ahead.

    Other processes get a copy of `function` with each item, so it should be small, and keep what is slow to
    load in a cache of its module.
    """
    if backend not in BACKENDS:
        raise EvocorefError(f"--backend must be one of {', '.join(BACKENDS)}, not {backend!r}")
    if jobs < 1:
        raise EvocorefError(f"--jobs must be at least 1, not {jobs}")
    if jobs == 1 and backend != "dask":
        yield from map(function, items)
        return
    with ExitStack() as stack:
        if backend == "dask":
            client = stack.enter_context(dask_client(jobs, scheduler))
            jobs = max(jobs, len(client.nthreads()))
            pool = client.get_executor(pure=False)
        else:
            pool = stack.enter_context(
                process_pool(jobs) if backend == "processes" else ThreadPoolExecutor(jobs)
            )
        pending: deque = deque()
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) >= LOOK_AHEAD * jobs:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            if backend == "threads":  # the other pools drop their work as they close
                for future in pending:
                    future.cancel()


@contextmanager
def process_pool(jobs: int) -> Iterator[Executor]:
    """Worker processes that leave Ctrl-C to their parent, and end with the block."""
    from joblib.externals import loky

    pool = loky.ProcessPoolExecutor(
        jobs,
        timeout=IDLE_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env={"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")},
    )
    try:
        yield pool
    except loky.BrokenProcessPool as error:
        raise EvocorefError(f"a worker process died. If memory ran out, lower --jobs. {error}") from error
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def dask_client(jobs: int, scheduler: str | None) -> Iterator[Any]:
    """A client of the scheduler at an address, or else of a local cluster of `jobs` workers."""
    distributed = import_extra("distributed", "dask")
    with ExitStack() as stack:
        if scheduler is None:
            cluster = distributed.LocalCluster(
                n_workers=jobs,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
            client = distributed.Client(stack.enter_context(cluster), set_as_default=False)
        else:
            try:
                client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise EvocorefError(
                    f"cannot reach a Dask scheduler at {scheduler} ({error}). Run `dask scheduler` there, "
                    "or leave out --scheduler for a local cluster"
                ) from error
        stack.callback(client.close)
        await_worker(client)
        yield client


def await_worker(client: Any) -> None:
    """Wait until the cluster has a worker: without one, a task would wait for ever."""
    try:
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    except TimeoutError as error:
        address = client.scheduler.address
        raise EvocorefError(
            f"the Dask scheduler at {address} has no workers. Start one with `dask worker {address}`"
        ) from error
