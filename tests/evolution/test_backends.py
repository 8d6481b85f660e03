"""Real threads, worker processes and Dask clusters, all on the loopback address."""

import itertools
import logging
import math
import os
import signal
import socket
import tempfile
from dataclasses import replace

import pytest
from evolution.synthetic import bounds_for, random_data

from evocoref import parallel
from evocoref.errors import EvocorefError
from evocoref.evolution import SearchSettings, search
from evocoref.parallel import spread

DATA = random_data(documents=20)
SETTINGS = SearchSettings(fitness="conll", population=16, generations=12, pm=0.1)


def outcome(on_generation=None, checkpoint=None, resume=False, **settings):
    options = {"on_generation": on_generation, "checkpoint": checkpoint, "resume": resume}
    result = search(DATA, *bounds_for(DATA), replace(SETTINGS, **settings), **options)
    return result.weights.tolist(), result.history


@pytest.fixture(scope="module")
def expected():
    return outcome()


@pytest.fixture
def distributed():
    return pytest.importorskip("distributed")


def cluster_of(distributed, workers):
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=1, **options)


@pytest.mark.parametrize(
    ("backend", "jobs"), [("threads", 2), ("threads", 64), ("processes", 2), ("dask", 1)]
)
def test_every_backend_gives_the_same_weights(backend, jobs, expected, tmp_path, monkeypatch):
    if backend == "dask":
        pytest.importorskip("distributed")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert outcome(backend=backend, jobs=jobs) == expected
    assert not list(tmp_path.glob("evocoref-*"))


def test_killing_one_of_two_dask_workers_changes_nothing(distributed, expected):
    with cluster_of(distributed, 2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        workers, killed = client.run(os.getpid), []

        def kill_one(generation):
            if generation.generation == 4:
                holders = {
                    worker for key, held in client.who_has().items() if "Parcel" in key for worker in held
                }
                assert holders == set(workers)
                killed.append(holders.pop())
                os.kill(workers[killed[0]], signal.SIGKILL)

        assert outcome(kill_one, backend="dask", scheduler=cluster.scheduler_address) == expected
        assert killed[0] not in client.nthreads()
        roots = spread(math.isqrt, [n * n for n in range(9)], 1, "dask", cluster.scheduler_address)
        assert list(roots) == list(range(9))


def test_an_unreachable_scheduler_gets_a_clear_error(distributed, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(EvocorefError, match=f"cannot reach a Dask scheduler at {address}"):
            outcome(backend="dask", scheduler=address)


def test_a_scheduler_without_workers_gets_a_clear_error(distributed, monkeypatch):
    monkeypatch.setattr(parallel, "WORKER_WAIT_SECONDS", 0.5)
    with cluster_of(distributed, 0) as cluster, pytest.raises(EvocorefError, match="has no workers"):
        outcome(backend="dask", scheduler=cluster.scheduler_address)


def test_a_run_whose_cluster_goes_away_resumes_without_it(distributed, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    path = tmp_path / "checkpoint.npz"
    with cluster_of(distributed, 1) as cluster, pytest.raises(EvocorefError, match="--resume"):
        address = cluster.scheduler_address
        outcome(lambda now: now.generation == 3 and cluster.close(), path, backend="dask", scheduler=address)
    assert outcome(checkpoint=path, resume=True) == expected


@pytest.mark.parametrize(("backend", "jobs"), [("threads", 1), ("threads", 3), ("processes", 2)])
def test_spread_is_ordered_and_lazy_and_passes_errors_on(backend, jobs):
    numbers = itertools.count()
    results = spread(math.factorial, numbers, jobs, backend)
    assert list(itertools.islice(results, 20)) == [math.factorial(number) for number in range(20)]
    results.close()
    assert next(numbers) <= 20 + parallel.LOOK_AHEAD * jobs
    with pytest.raises(ValueError, match="negative"):
        list(spread(math.factorial, [3, -1, 2], jobs, backend))


def test_spread_uses_other_processes_only_for_several_jobs():
    assert set(spread(lambda _: os.getpid(), range(4), 1, "processes")) == {os.getpid()}
    assert os.getpid() not in set(spread(lambda _: os.getpid(), range(4), 2, "processes"))


def test_a_worker_process_that_dies_gets_a_clear_error():
    with pytest.raises(EvocorefError, match="worker process died"):
        list(spread(os._exit, [1, 1], 2, "processes"))
