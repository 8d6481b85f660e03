import importlib
import json
import subprocess
import sys
from dataclasses import replace

import pytest

import evocoref
from evocoref import registry
from evocoref.resolving.voter import Voter
from evocoref.training.caches.ballots import cache_path
from evocoref.training.corpus import labelled, load_gold
from evocoref.training.datasets.bundled import bundled_parses, bundled_threads
from evocoref.voting import VoteSet, heuristic


@pytest.fixture
def corpus(tmp_path):
    lines = bundled_threads("en")[0].read_text("utf-8").splitlines(keepends=True)
    wanted = list(dict.fromkeys(json.loads(line)["thread"] for line in lines))[:10]
    path = tmp_path / "corpus.jsonl"
    path.write_text("".join(line for line in lines if json.loads(line)["thread"] in wanted), "utf-8")
    return path


def evolve(corpus, **settings):
    return evocoref.evolve(corpus, generations=5, out=corpus.parent / "run", overwrite=True, **settings)


def cached(folder):
    return sorted([*folder.glob("ballots/*"), *folder.glob("parses/*/*")])


def test_a_second_run_neither_parses_nor_votes(corpus, own_cache):
    first = evolve(corpus)
    files = {path: path.stat().st_ino for path in cached(own_cache)}
    assert len(files) == 12  # ten parses, and the ballots of the two splits
    assert evolve(corpus).weights == first.weights
    assert {path: path.stat().st_ino for path in cached(own_cache)} == files


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: data[::-1]]
)
def test_a_damaged_cache_is_rebuilt(corpus, own_cache, damage):
    first = evolve(corpus)
    for path in cached(own_cache):
        path.write_bytes(damage(path.read_bytes()))
    assert evolve(corpus).weights == first.weights


def test_edited_labels_and_heuristics_never_meet_stale_ballots(corpus, own_cache):
    mine = corpus.with_name("mine.py")
    source = "from evocoref.voting import heuristic\n@heuristic\ndef mine(a, c):\n    return c.length > {}\n"
    counts = []
    for length in (1, 3):
        mine.write_text(source.format(length))
        run = evolve(corpus, add=mine)
        counts.append(run.record["nonzeros"])
    assert counts[0] > counts[1]
    corpus.write_text(corpus.read_text("utf-8").replace("{2}", "{1}"), "utf-8")
    assert evolve(corpus, add=mine).history[0] != run.history[0]


def test_two_runs_share_one_cache(corpus, own_cache):
    folders = [corpus.parent / name for name in "ab"]
    command = [sys.executable, "-m", "evocoref", "evolve", corpus, "--generations", "5", "--out"]
    runs = [subprocess.Popen([*command, folder], stdout=subprocess.DEVNULL) for folder in folders]
    assert [run.wait() for run in runs] == [0, 0]
    assert (folders[0] / "model.json").read_text() == (folders[1] / "model.json").read_text()
    assert len(cached(own_cache)) == 12


def test_a_cache_that_cannot_be_written_costs_only_time(corpus, own_cache):
    for name in ("ballots", "parses"):
        (own_cache / name).write_text("a file in the folder's place")
    assert len(evolve(corpus).weights) == 11


def voter_of(vote):
    return Voter(registry.language("en"), VoteSet("One vote.", (vote,)))


@pytest.mark.parametrize("edited", ["votes.py", "__init__.py", "deep/limits.py", "deep/words.txt"])
def test_an_edit_in_any_file_of_a_plugin_is_noticed(tmp_path, monkeypatch, edited):
    package = tmp_path / f"plugin_{tmp_path.name}"
    (package / "deep").mkdir(parents=True)
    for name in ("__init__.py", "deep/limits.py", "deep/words.txt"):
        (package / name).write_text(f"# {name}\n")
    source = "from evocoref.voting import heuristic\n@heuristic\ndef mine(a, c):\n    return c.length > 1\n"
    (package / "votes.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    voter = voter_of(importlib.import_module(f"{package.name}.votes").mine)
    before = cache_path([], voter)
    assert before and cache_path([], voter) == before
    with open(package / edited, "a") as file:
        file.write("# edited\n")
    assert cache_path([], voter) not in (before, None)


def test_two_versions_of_a_set_share_no_ballots():
    voter = Voter(registry.language("en"), registry.vote_set("en", "paper"))
    assert cache_path([], voter) != cache_path([], replace(voter, votes=replace(voter.votes, version=99)))


def test_nothing_is_cached_for_a_heuristic_without_a_source_file(own_cache):
    notebook = {"__name__": "notebook"}
    exec("def mine(a, c):\n    return c.length > 1", notebook)
    data = labelled(load_gold([bundled_parses("en")])[:3], voter_of(heuristic(notebook["mine"])))
    assert data.ballots.nonzeros and not list(own_cache.glob("ballots/*"))
