"""Real threads, worker processes and Dask clusters, all on the loopback address.

Run as a script, this file is the search that gets a Ctrl-C.
"""

import logging
import math
import os
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from evolution.synthetic import bounds_for, random_data

from evocoref.errors import EvocorefError
from evocoref.evolution import SearchSettings, objective, search
from evocoref.runtime import parallel
from evocoref.runtime.parallel import parallel_map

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


@pytest.mark.parametrize("jobs", [2, 64])
def test_any_number_of_threads_gives_the_same_weights(jobs, expected):
    assert outcome(jobs=jobs) == expected


@pytest.mark.parametrize(("backend", "jobs"), [("processes", 2), ("dask", 1)])
def test_ctrl_c_at_a_terminal_spares_the_workers_and_changes_no_weight(backend, jobs, expected, tmp_path):
    if backend == "dask":
        pytest.importorskip("distributed")
    path, seen = tmp_path / "checkpoint.npz", []
    stopped = subprocess.run(
        [sys.executable, __file__, backend, str(jobs), path],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(tmp_path)},
        start_new_session=True,
        capture_output=True,
    )
    assert (stopped.returncode, stopped.stderr) == (0, b"")
    assert not list(tmp_path.glob("evocoref-*"))
    assert outcome(seen.append, path, resume=True) == expected and seen[0].generation == 10


def test_killing_one_of_two_dask_workers_changes_nothing(distributed, expected):
    with cluster_of(distributed, 2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        workers, killed = client.run(os.getpid), []

        def kill_one(generation):
            if generation.generation == 4:
                holders = {
                    worker
                    for key, held in client.who_has().items()
                    if key.startswith("copy")
                    for worker in held
                }
                assert holders == set(workers)
                killed.append(holders.pop())
                os.kill(workers[killed[0]], signal.SIGKILL)

        assert outcome(kill_one, backend="dask", scheduler=cluster.scheduler_address) == expected
        assert killed[0] not in client.nthreads()
        roots = parallel_map(math.isqrt, [n * n for n in range(9)], 1, "dask", cluster.scheduler_address)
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


if __name__ == "__main__":
    score, calls = objective.Objective.__call__, iter(range(100))

    def interrupt_then_score(self, *arguments):
        if next(calls) == 9:
            os.killpg(os.getpid(), signal.SIGINT)  # the test made this process the leader of a new group
        return score(self, *arguments)

    objective.Objective.__call__ = interrupt_then_score
    signal.signal(signal.SIGINT, signal.default_int_handler)
    outcome(checkpoint=Path(sys.argv[3]), backend=sys.argv[1], jobs=int(sys.argv[2]))
