"""Long runs: resuming an output, choosing workers, and running out of temporary space."""

import io
import json
import os
import stat
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import evocoref
from evocoref.model import find_model
from evocoref.resolving import workers
from evocoref.resolving.plain_data import decode, encode
from evocoref.resolving.voter import Voter
from evocoref.runtime import capacity
from evocoref.runtime.guards import sole_writer

THREADS = 12
RESOLVE = ("resolve", "in.jsonl", "--model", "en")
SAID = [
    ("en", "Laura Benson met Omar on day {}.", "She thanked him for his help \U0001f44d"),
    ("es", "La senadora Rojas habló del plan {}.", "Dijo que quiere explicarlo bien."),
    ("de", "Guten Tag Nummer {}.", "Sie kommt morgen."),
]


def write_export(threads):
    with open("in.jsonl", "w") as file:
        for number in range(threads):
            lang, opening, reply = SAID[number % 3]
            first = {"id": 2 * number + 1, "author": "kim", "text": opening.format(number), "lang": lang}
            second = {"id": 2 * number + 2, "parent": first["id"], "text": reply, "lang": lang}
            print(json.dumps(first), json.dumps(second | {f"likes{number}": number}), sep="\n", file=file)


@pytest.fixture(autouse=True)
def export(cli, monkeypatch):
    """Six batches of two threads, on one core unless a test gives more."""
    monkeypatch.setattr("evocoref.resolving.batches.BATCH_CHARACTERS", 150)
    monkeypatch.setattr(capacity, "usable_cores", lambda: 1)
    write_export(THREADS)


@pytest.fixture
def voted(monkeypatch):
    """The ids of the threads that this process votes on."""
    ids, graph = [], Voter.graph

    def noting(self, documents, *more, **options):
        ids.extend(document.id for document in documents)
        return graph(self, documents, *more, **options)

    monkeypatch.setattr(Voter, "graph", noting)
    return ids


@pytest.fixture
def interrupt(cli, monkeypatch):
    """Runs a command, with Ctrl-C while the thread of an id is resolved."""
    resolve = workers.BatchResolver.resolve

    def run(*arguments, at="13"):
        def until(self, documents):
            if at in [document.id for document in documents]:
                raise KeyboardInterrupt
            return resolve(self, documents)

        with monkeypatch.context() as patch:
            patch.setattr(workers.BatchResolver, "resolve", until)
            done = cli(*arguments)
        assert done.code == 130
        assert "--resume" in done.err

    return run


def kept():
    return sorted(Path().glob(".*.resume/*"))


@pytest.mark.parametrize(
    "to", [*"text csv parquet json html conllu jsonlines brackets graphml".split(), "csv --rows mentions"]
)
def test_a_resumed_run_gives_the_same_file_and_votes_only_on_the_rest(cli, interrupt, voted, to):
    command = (*RESOLVE, "--to", *to.split())
    unbroken = cli(*command, "-o", "whole")
    interrupt(*command, "-o", "out")
    voted.clear()
    resumed = cli(*command, "-o", "out", "--resume")
    assert resumed.code == 0
    assert Path("out").read_bytes() == Path("whole").read_bytes()
    assert voted == ["13", "15", "19", "21"]
    assert resumed.err.endswith(unbroken.err)
    assert not list(Path().glob(".*"))


def test_a_run_resumes_twice_and_past_a_damaged_batch(cli, interrupt):
    interrupt(*RESOLVE, "-o", "out", at="9")
    interrupt(*RESOLVE, "-o", "out", "--resume", at="21")
    kept()[3].write_bytes(kept()[3].read_bytes()[:-20])
    assert "interrupted run: 12" in cli(*RESOLVE, "-o", "out", "--resume").err
    assert Path("out").read_text() == cli(*RESOLVE).out


def test_forgetting_the_flag_loses_no_batch(interrupt):
    interrupt(*RESOLVE, "-o", "out", at="21")
    before = kept()
    interrupt(*RESOLVE, "-o", "out", at="5")
    assert kept() == before


@pytest.mark.parametrize(
    ("flags", "edited", "named"),
    [
        (["--to", "json"], None, "--to"),
        (["--min-confidence", "0.1"], None, "--min-confidence"),
        (["--exclude", "x"], None, "--exclude"),
        (["--model", "en-rules"], None, "--model"),
        ([], "in.jsonl", "the input"),
        ([], "model.json", "the model"),
    ],
)
def test_a_change_is_refused_and_nothing_is_lost(cli, interrupt, flags, edited, named):
    Path("model.json").write_bytes(find_model("en").read_bytes())
    command = ("resolve", "in.jsonl", "--model", "model.json", "--force-lang", "-o", "out")
    interrupt(*command)
    before = {path: path.read_bytes() for path in (Path("out"), *kept())}
    if edited:
        Path(edited).write_text(Path(edited).read_text() + "\n")
    done = cli(*command, *flags, "--resume")
    assert done.code == 2
    assert f"changed: {named}" in done.err
    assert before == {path: path.read_bytes() for path in (Path("out"), *kept())}
    assert cli(*command, *flags).code == 0
    assert not kept()


def test_piped_input_resumes_unless_it_differs(cli, interrupt, monkeypatch):
    def pipe(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    posts, command = Path("in.jsonl").read_text(), ("resolve", "--model", "en", "-o", "out")
    pipe(posts)
    interrupt(*command)
    pipe(posts.replace("Omar", "Ivan"))
    assert "the input differs" in cli(*command, "--resume").err
    pipe(posts)
    assert "interrupted run: 12" in cli(*command, "--resume").err
    assert Path("out").read_text() == cli(*RESOLVE).out


def test_resuming_needs_a_file_that_no_other_run_writes(cli):
    assert "Name it with -o" in cli(*RESOLVE, "--resume").err
    with sole_writer("out"):
        assert "another run is writing" in cli(*RESOLVE, "-o", "out", "--resume").err
    assert cli(*RESOLVE, "-o", "out", "--resume").code == 0


def test_a_fault_in_the_input_leaves_no_posts_behind(cli):
    Path("in.jsonl").write_text(Path("in.jsonl").read_text() + '{"cut')
    assert cli(*RESOLVE, "-o", "out").code == 2
    assert not list(Path().glob(".*"))


def test_a_corpus_with_graphs_survives_as_plain_data():
    Path("a.amr").write_text("# ::snt Boys sleep\n(s / sleep-01 :ARG0 (b / boy) :polarity -)\n")
    documents = list(evocoref.read_documents(["a.amr"]))
    assert documents[0].sentences[0].graph
    assert decode(json.loads(json.dumps(encode(documents)))) == documents


def command_after(setup):
    return [sys.executable, "-c", f"{setup}\nfrom evocoref.cli import main\nmain()"]


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_run_takes_its_workers_along_and_leaves_only_private_files(cli):
    write_export(150)
    small_batches = command_after("from evocoref.resolving import batches; batches.BATCH_CHARACTERS = 150")
    with subprocess.Popen([*small_batches, *RESOLVE, "-o", "out", "--jobs", "2"]) as run:
        wait_until(lambda: list(Path().glob(".*/2.json.gz")) or run.poll() is not None)
        children = psutil.Process(run.pid).children()
        run.kill()
    assert len(children) >= 2
    wait_until(lambda: all(map(has_ended, children)))
    [folder] = set(Path().iterdir()) - {Path("in.jsonl")}
    assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.glob("*.gz"))} == {0o700, 0o600}
    assert "interrupted run: 0" not in cli(*RESOLVE, "-o", "out", "--resume").err
    assert Path("out").read_text() == cli(*RESOLVE).out
    assert sorted(os.listdir()) == ["in.jsonl", "out"]


@pytest.mark.parametrize("more", ["in.jsonl --to csv", "-"])
def test_a_full_tmpdir_is_named(more):
    write_export(90)
    no_room = command_after("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))")
    command = [*no_room, "resolve", "--lang", "en", "--force-lang", "--model", "en", *more.split()]
    done = subprocess.run(command, input=Path("in.jsonl").read_text(), capture_output=True, text=True)
    assert done.returncode == 2
    assert "set TMPDIR to another folder" in done.stderr


@pytest.fixture
def jobs(monkeypatch):
    """On a machine of five cores and 100 GB, the workers that each run asks for. None is started."""
    asked = []

    def in_this_process(work, batches, jobs, *_):
        asked.append(jobs)
        return map(work, batches)

    monkeypatch.setattr(capacity, "usable_cores", lambda: 5)
    monkeypatch.setattr(capacity, "free_memory", lambda: 100 * 10**9)
    monkeypatch.setattr(workers, "parallel_map", in_this_process)
    return asked


@pytest.mark.parametrize(
    ("command", "threads", "expected"),
    [
        ("resolve", 12, 5),
        ("resolve", 8, 4),
        ("resolve", 6, 1),
        ("resolve --jobs 2", 6, 2),
        ("resolve --to csv", 12, 5),
        ("entities", 12, 5),
        ("resolve --to html", 12, 5),
        ("resolve --to graphml", 12, 5),
        ("search Laura", 36, 5),
        ("explain", 12, 5),
    ],
)
def test_workers_start_only_where_they_save_time(cli, jobs, command, threads, expected):
    write_export(threads)
    assert cli(*command.split(), "in.jsonl", "--model", "en").code == 0
    assert jobs == [expected]


def test_memory_and_a_gpu_bound_the_workers_and_python_starts_none(cli, jobs, monkeypatch):
    list(evocoref.load("en").pipe(evocoref.read_documents(["in.jsonl"])))
    Path("my-large").mkdir()
    Path("my-large/model.json").write_bytes(find_model("en").read_bytes())
    for flags, free in (("en", 4 * 10**9), ("my-large --force-lang", 7 * 10**9), ("en", 10**8)):
        monkeypatch.setattr(capacity, "free_memory", lambda free=free: free)
        cli("resolve", "in.jsonl", "--model", *flags.split())
    monkeypatch.setattr(capacity, "free_memory", lambda: 100 * 10**9)
    monkeypatch.setattr(capacity, "uses_gpu", lambda: True)
    cli(*RESOLVE)
    assert jobs == [1, 3, 2, 1, 1]


def test_default_workers_give_the_same_output(cli, voted, monkeypatch):
    alone = cli(*RESOLVE, "--to", "json")
    voted.clear()
    monkeypatch.setattr(capacity, "usable_cores", lambda: 2)
    monkeypatch.setattr(capacity, "free_memory", lambda: 100 * 10**9)
    assert cli(*RESOLVE, "--to", "json") == alone
    assert "21" not in voted


@pytest.mark.parametrize("command", ["search Laura --to json", "resolve --to html"])
def test_with_workers_this_process_never_votes(cli, voted, command):
    arguments = *command.split(), "in.jsonl", "--model", "en"
    alone = cli(*arguments)
    assert voted
    voted.clear()
    assert cli(*arguments, "--jobs", 2) == alone
    assert not voted


@pytest.mark.parametrize(
    ("group", "limit"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/memory.limit_in_bytes")],
)
def test_a_container_bounds_free_memory(tmp_path, group, limit):
    for name, content in (("proc/self/cgroup", group), (f"sys/fs/cgroup/{limit}", "1000")):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert capacity.free_memory(tmp_path) < 1000 < capacity.free_memory(tmp_path / "no container")
