"""Run a function on threads, worker processes or a Dask cluster. All parallel work goes through here.

A function is sent to each of its workers once, so a `partial` may hold large data that the calls share.
"""

import logging
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from evocoref.errors import EvocorefError, import_extra

BACKENDS = ("threads", "processes", "dask")
CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 60
PARENT_CHECK_SECONDS = 0.5
LOOK_AHEAD = 2  # items under way for each worker after the first

Item = TypeVar("Item")
Result = TypeVar("Result")
Submit = Callable[[Any], Callable[[], Any]]  # starts work on an item, and returns a function that awaits it
Install = Callable[[Callable, int | None], Submit]  # sends a function to one worker, or with None to all

_installed: Callable | None = None  # in a worker process, the function that it applies


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int = 1,
    backend: str = "threads",
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item, in order, reading only a few items ahead."""
    items = iter(items)
    first = list(islice(items, 1))
    if not first and backend == "dask":
        return  # without starting a cluster
    with _open_backend(jobs, backend, scheduler) as (install, size):
        submit, pending = install(function, None), deque[Callable[[], Result]]()
        for item in chain(first, items):
            pending.append(submit(item))
            if len(pending) > LOOK_AHEAD * (size - 1):
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()


@contextmanager
def worker_pool(
    function: Callable[[Item], Result], jobs: int, backend: str = "threads", scheduler: str | None = None
) -> Iterator[Callable[[Iterable[Item]], list[Result]]]:
    """Start workers once for many rounds of work. Yields a function from one round's items to its results."""
    with _open_backend(jobs, backend, scheduler) as (install, _):
        submit = install(function, None)
        yield lambda items: [result() for result in list(map(submit, items))]


@contextmanager
def sharded_pool(
    make_functions: Callable[[int], Iterable[Callable[[Item], Result]]],
    jobs: int,
    backend: str = "threads",
    scheduler: str | None = None,
) -> Iterator[Callable[[Item], list[Result]]]:
    """Give each worker a different function, such as one that holds a shard of the data.

    `make_functions` gets the number of workers. Yields a function that calls them all with one item.
    """
    with _open_backend(jobs, backend, scheduler) as (install, size):
        submits = [install(function, worker) for worker, function in enumerate(make_functions(size))]
        yield lambda item: [result() for result in [submit(item) for submit in submits]]


@contextmanager
def _open_backend(jobs: int, backend: str, scheduler: str | None) -> Iterator[tuple[Install, int]]:
    """Yield a way to send functions to the workers, and the number of workers."""
    if backend not in BACKENDS:
        raise EvocorefError(f"--backend must be one of {', '.join(BACKENDS)}, not {backend!r}")
    if jobs < 1:
        raise EvocorefError(f"--jobs must be at least 1, not {jobs}")
    with ExitStack() as stack:
        if backend == "dask":
            client = stack.enter_context(_dask_client(jobs, scheduler))
            yield partial(_install_on_dask, client), max(jobs, len(client.nthreads()))
        elif jobs == 1:
            yield _install_here, 1
        elif backend == "threads":
            pool = ThreadPoolExecutor(jobs)
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            yield lambda function, _: lambda item: pool.submit(function, item).result, jobs
        else:
            yield lambda function, worker: stack.enter_context(_processes(function, jobs, worker)), jobs


def _install_here(function: Callable, _: int | None) -> Submit:
    return lambda item: partial(function, item)


@contextmanager
def _processes(function: Callable, jobs: int, worker: int | None) -> Iterator[Submit]:
    """Run worker processes that leave Ctrl-C to their parent, and end with this block or with that parent."""
    from joblib.externals import loky

    def submit(item: object) -> Callable[[], Any]:
        latest[:] = [pool.submit(_call_installed, item)]
        return latest[0].result

    latest: list[Any] = []
    pool = loky.ProcessPoolExecutor(
        jobs if worker is None else 1,
        initializer=_start_worker,
        # Serialised here, or the parent would wait while each worker in turn imports the function's modules.
        initargs=(bytes(loky.backend.reduction.dumps(function)), os.getpid()),
        env={"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")},
    )
    try:
        yield submit
    except loky.BrokenProcessPool as error:
        raise EvocorefError(f"a worker process died. If memory ran out, lower --jobs. {error}") from error
    finally:
        # loky prints a traceback if it is shut down before it has queued every item for the workers.
        while not all(future.running() or future.done() for future in latest):
            time.sleep(0.001)
        pool.shutdown(kill_workers=True)


def _start_worker(function: bytes, parent: int) -> None:
    from joblib.externals.loky.backend.reduction import loads

    global _installed
    _ignore_interrupts()
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    _installed = loads(function)


def _call_installed(item: object) -> Any:
    assert _installed is not None
    return _installed(item)


def _exit_with_parent(parent: int) -> None:
    """End this worker once its parent is gone. A killed parent would leave it blocked on a pipe for ever."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(PARENT_CHECK_SECONDS)
    os._exit(1)


def _ignore_interrupts() -> None:
    """Ignore Ctrl-C, which a terminal sends to workers too. Their parent may need the work under way."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _dask_client(jobs: int, scheduler: str | None) -> Iterator[Any]:
    """Connect to the scheduler at an address, or else to a new local cluster of `jobs` workers."""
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
        _wait_for_a_worker(client)
        yield client


def _wait_for_a_worker(client: Any) -> None:
    """Raise an error if the cluster stays without workers, since a task would then wait for ever."""
    try:
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    except TimeoutError as error:
        address = client.scheduler.address
        raise EvocorefError(
            f"the Dask scheduler at {address} has no workers. Start one with `dask worker {address}`"
        ) from error


class _Opaque:
    """A wrapper that keeps Dask from looking inside a value, and from rebuilding its tuples."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _install_on_dask(client: Any, function: Callable, worker: int | None) -> Submit:
    from distributed import KilledWorker

    @contextmanager
    def reporting_lost_cluster() -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | KilledWorker):
                raise
            cause = f"the Dask cluster stopped answering ({error})"
            raise EvocorefError(f"{cause}. When it is back, run again with --resume") from error

    def submit(item: object) -> Callable[[], Any]:
        with reporting_lost_cluster():
            return partial(result, client.submit(_call_opaque, installed, _Opaque(item), pure=False))

    def result(future: Any) -> Any:
        with reporting_lost_cluster():
            while not future.done():
                try:
                    future.exception(timeout=WORKER_WAIT_SECONDS)
                except TimeoutError:
                    _wait_for_a_worker(client)
            return future.result()

    preferred = None if worker is None else sorted(client.nthreads())[worker : worker + 1] or None
    # Sent as a task, not as scattered data, so that the scheduler can send it again if a worker is lost.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        installed = client.submit(
            copy, _Opaque(function), pure=False, workers=preferred, allow_other_workers=bool(preferred)
        )
    return submit


def _call_opaque(function: _Opaque, item: _Opaque) -> Any:
    return function.value(item.value)
