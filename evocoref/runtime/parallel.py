"""Spreading work over threads, processes or a Dask cluster."""

import logging
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from copy import copy
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from evocoref.errors import EvocorefError, import_extra

BACKENDS = ("threads", "processes", "dask")
CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 60
PARENT_CHECK_SECONDS = 0.5
LOOK_AHEAD = 2  # items under way for each worker

Item = TypeVar("Item")
Result = TypeVar("Result")
_Workers = tuple[Callable[[Any], Future], int]  # how to submit an item, and how many run at once

_installed: Callable | None = None  # in a worker process, the function that it applies


def spread(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int = 1,
    backend: str = "threads",
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """`map(function, items)` on several workers: in order, and reading only a few items ahead.

    Each other process gets its copy of `function` once, so a `partial` may hold all that the items share.
    """
    _check(jobs, backend)
    if jobs == 1 and backend != "dask":
        yield from map(function, items)
        return
    items = iter(items)
    if not (first := list(islice(items, 1))):
        return  # without starting a worker
    with _workers(function, jobs, backend, scheduler) as (submit, count):
        pending: deque[Future] = deque()
        for item in chain(first, items):
            pending.append(submit(item))
            if len(pending) >= LOOK_AHEAD * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def standing_workers(
    function: Callable[[Item], Result], jobs: int, backend: str, scheduler: str | None
) -> Iterator[Callable[[Iterable[Item]], list[Result]]]:
    """As `spread`, for many small rounds of work: the workers start once."""
    _check(jobs, backend)
    if jobs == 1 and backend != "dask":
        yield lambda items: list(map(function, items))
        return
    with _workers(function, jobs, backend, scheduler) as (submit, _):
        yield lambda items: [future.result() for future in list(map(submit, items))]


def _check(jobs: int, backend: str) -> None:
    if backend not in BACKENDS:
        raise EvocorefError(f"--backend must be one of {', '.join(BACKENDS)}, not {backend!r}")
    if jobs < 1:
        raise EvocorefError(f"--jobs must be at least 1, not {jobs}")


def _workers(
    function: Callable, jobs: int, backend: str, scheduler: str | None
) -> AbstractContextManager[_Workers]:
    if backend == "dask":
        return _on_dask(function, jobs, scheduler)
    return (_on_processes if backend == "processes" else _on_threads)(function, jobs)


class Parcel:
    """Keeps Dask from looking inside a value, and from rebuilding its tuples."""

    def __init__(self, content: Any) -> None:
        self.content = content


@contextmanager
def _on_threads(function: Callable, jobs: int) -> Iterator[_Workers]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield partial(pool.submit, function), jobs
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _on_processes(function: Callable, jobs: int) -> Iterator[_Workers]:
    def submit(item: object) -> Future:
        latest[:] = [pool.submit(_call_installed, item)]
        return latest[0]

    latest: list[Future] = []
    with process_pool(jobs, function) as pool:
        try:
            yield submit, jobs
        finally:
            # loky prints a traceback if it is shut down before it has queued every item for the workers.
            while not all(future.running() or future.done() for future in latest):
                time.sleep(0.001)


@contextmanager
def _on_dask(function: Callable, jobs: int, scheduler: str | None) -> Iterator[_Workers]:
    with dask_client(jobs, scheduler) as client, warnings.catch_warnings():
        from distributed import KilledWorker

        # Sent as a task, not as scattered data, so that the scheduler can recompute it if a worker is lost.
        warnings.filterwarnings("ignore", "Sending large graph")
        held = client.submit(copy, Parcel(function), pure=False)
        pool = client.get_executor(pure=False)
        try:
            yield lambda item: pool.submit(_call_held, held, Parcel(item)), max(jobs, len(client.nthreads()))
        except (CancelledError, KilledWorker) as error:
            raise EvocorefError(f"the Dask cluster stopped answering ({error})") from error


def _call_held(function: Parcel, item: Parcel) -> Any:
    return function.content(item.content)


def _install(function: Callable | None, parent: int) -> None:
    global _installed
    _ignore_interrupts()
    _installed = function
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """End this worker once its parent is gone. A killed parent would leave it blocked on a pipe for ever."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(PARENT_CHECK_SECONDS)
    os._exit(1)


def _ignore_interrupts() -> None:
    """A terminal sends Ctrl-C to the workers too, but their parent needs them to finish what is under way."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _call_installed(item: object) -> Any:
    assert _installed is not None
    return _installed(item)


@contextmanager
def process_pool(jobs: int, function: Callable | None = None) -> Iterator[Executor]:
    """Worker processes that leave Ctrl-C to their parent, and end with the block or with that parent."""
    from joblib.externals import loky

    pool = loky.ProcessPoolExecutor(
        jobs,
        initializer=_install,
        initargs=(function, os.getpid()),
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
            client.register_worker_callbacks(_ignore_interrupts)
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
