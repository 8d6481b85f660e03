import itertools
import math
import os

import pytest

from evocoref.errors import EvocorefError
from evocoref.runtime import parallel
from evocoref.runtime.parallel import parallel_map


@pytest.mark.parametrize(("backend", "jobs"), [("threads", 1), ("threads", 3), ("processes", 2)])
def test_spread_is_ordered_and_lazy_and_passes_errors_on(backend, jobs):
    numbers = itertools.count()
    results = parallel_map(math.factorial, numbers, jobs, backend)
    assert list(itertools.islice(results, 20)) == [math.factorial(number) for number in range(20)]
    results.close()
    assert next(numbers) <= 20 + parallel.LOOK_AHEAD * jobs
    with pytest.raises(ValueError, match="negative"):
        list(parallel_map(math.factorial, [3, -1, 2], jobs, backend))


def test_spread_uses_other_processes_only_for_several_jobs():
    assert set(parallel_map(lambda _: os.getpid(), range(4), 1, "processes")) == {os.getpid()}
    assert os.getpid() not in set(parallel_map(lambda _: os.getpid(), range(4), 2, "processes"))


def test_a_worker_process_that_dies_gets_a_clear_error():
    with pytest.raises(EvocorefError, match="worker process died"):
        list(parallel_map(os._exit, [1, 1], 2, "processes"))


def test_a_worker_process_keeps_its_copy_of_the_function():
    calls = itertools.count()
    assert max(parallel_map(lambda _: next(calls), range(10), 2, "processes")) >= 4
