"""Interrupted, killed and resumed searches. Run as a script, this file is the process to kill."""

import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from evolution.synthetic import bounds_for, random_data, tiny_data

from evocoref.errors import InputError
from evocoref.evolution import SearchSettings, loop, search
from evocoref.evolution.settings import CHOICES

TESTS = Path(__file__).parents[1]
DATA, DEV = random_data(documents=12), random_data(seed=1)
BOUNDS = bounds_for(DATA)
SETTINGS = SearchSettings(population=12, generations=40, pm=0.1)


def run(settings=SETTINGS, **options):
    return search(DATA, *BOUNDS, settings, **{"dev": DEV, "choose_on_dev": True} | options)


def outcome(result):
    return result.weights.tolist(), result.generation, result.history, result.interrupted


def signal_at(number, *signals):
    def on_generation(generation):
        if generation.generation == number:
            for sent in signals:
                signal.raise_signal(sent)

    return on_generation


@pytest.fixture
def path(tmp_path):
    return tmp_path / "checkpoint.npz"


@pytest.fixture
def ctrl_c():
    """Python's usual handler, which a test run in the background does not have."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield signal.SIGINT
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.parametrize("engine", CHOICES["engine"])
def test_a_killed_run_resumes_to_the_same_end(engine, path):
    killed = subprocess.run(
        [sys.executable, __file__, engine, path], env=os.environ | {"PYTHONPATH": str(TESTS)}
    )
    assert killed.returncode == -signal.SIGKILL
    settings, seen = replace(SETTINGS, engine=engine), []
    resumed = run(replace(settings, jobs=2), checkpoint=path, resume=True, on_generation=seen.append)
    assert seen[0].generation == 18
    assert outcome(resumed) == outcome(run(settings))


@pytest.mark.parametrize("engine", CHOICES["engine"])
@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_gives_the_best_so_far_and_can_be_resumed(engine, presses, path, ctrl_c):
    settings = replace(SETTINGS, engine=engine)
    stopped = run(settings, checkpoint=path, on_generation=signal_at(9, *[ctrl_c] * presses))
    assert outcome(stopped) == (*outcome(run(replace(settings, generations=9)))[:3], True)
    assert outcome(run(settings, checkpoint=path, resume=True)) == outcome(run(settings))


def test_a_run_that_ends_before_its_first_generation_resumes(path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(loop, "open_counter", lambda *_: bytearray(sys.maxsize))
        run(checkpoint=path)
    assert outcome(run(checkpoint=path, resume=True)) == outcome(run())


def test_a_finished_run_may_go_on_but_not_back(path):
    first = run(checkpoint=path)
    again = run(checkpoint=path, resume=True)
    assert outcome(again) == outcome(first) and again.evaluations == first.evaluations
    longer = replace(SETTINGS, generations=60)
    assert outcome(run(longer, checkpoint=path, resume=True)) == outcome(run(longer))
    with pytest.raises(InputError, match="at generation 60"):
        run(checkpoint=path, resume=True)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"settings": replace(SETTINGS, pc=0.5)}, r"--pc \(it was 0.7\)"),
        ({"dev": DATA}, "the dev data"),
        ({"start": BOUNDS[0]}, "the starting weights"),
    ],
)
def test_a_different_run_is_refused_and_the_checkpoint_kept(change, named, path):
    run(checkpoint=path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=named):
        run(checkpoint=path, resume=True, **change)
    assert path.read_bytes() == before


def test_one_changed_vote_is_noticed(path):
    run(checkpoint=path)
    other = random_data(documents=12)
    other.ballots.links[3].codes[7] ^= 1
    with pytest.raises(InputError, match="the training data"):
        search(other, *BOUNDS, SETTINGS, dev=DEV, choose_on_dev=True, checkpoint=path, resume=True)


def test_a_missing_damaged_or_newer_checkpoint_is_named(path):
    with pytest.raises(InputError, match="no checkpoint"):
        run(checkpoint=path, resume=True)
    run(checkpoint=path)
    whole = path.read_bytes()
    for damaged in (b"", b"text", whole[:-40], whole[:200] + b"\0\0\0" + whole[203:]):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            run(checkpoint=path, resume=True)
    np.savez(path, header=np.frombuffer(json.dumps({"format_version": 3}).encode(), np.uint8), history=[])
    with pytest.raises(InputError, match="format_version is 3"):
        run(checkpoint=path, resume=True)


def sample_run(generations, coverage=None, **options):
    """The run that wrote the stored samples, at 3 generations."""
    settings = SearchSettings(population=4, generations=generations)
    return search(tiny_data(coverage), np.zeros(2), np.ones(2), settings, **options)


PARTIAL = np.array([1, 0, 0], np.uint8)


@pytest.mark.parametrize(("name", "coverage"), [("1", None), ("1-partial", PARTIAL), ("2", None)])
def test_a_stored_sample_resumes_on_its_own_labels_only(path, name, coverage):
    shutil.copy(TESTS / "data" / f"checkpoint-{name}.npz", path)
    with pytest.raises(InputError, match="the training data"):
        sample_run(5, PARTIAL if coverage is None else None, checkpoint=path, resume=True)
    seen = []
    result = sample_run(5, coverage, checkpoint=path, resume=True, on_generation=seen.append)
    assert [generation.generation for generation in seen] == [4, 5] and len(result.history) == 6


if __name__ == "__main__":
    loop.CHECKPOINT_SECONDS = 0
    run(
        replace(SETTINGS, engine=sys.argv[1]),
        checkpoint=Path(sys.argv[2]),
        on_generation=signal_at(17, signal.SIGKILL),
    )
