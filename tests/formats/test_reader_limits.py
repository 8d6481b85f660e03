"""Large inputs are read, and oversized ones refused, by a process with capped memory and processor time."""

import cProfile
import gzip
import json
import re
import subprocess
import sys
from collections import Counter

import pytest
from export_samples import json_lines, read, saved
from labelled_samples import conllu

from evocoref.errors import InputError
from evocoref.formats import json_values
from evocoref.formats.threads import ordering as threads
from evocoref.formats.threads import spool
from evocoref.runtime import files

CAPPED_READER = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from evocoref.errors import InputError
from evocoref.formats import read_documents
try:
    result = sum(len(document.posts) for document in read_documents(sys.argv[1:], gold=True))
except InputError as fault:
    result = str(fault)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([result, int(peak.split()[1]) / 1024]))
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="caps and peak memory are Linux's")


def capped(path):
    """The number of posts or the error, and the peak memory in MB."""
    return json.loads(subprocess.check_output([sys.executable, "-c", CAPPED_READER, path]))


def posts(count, parent_of):
    return [
        {
            "id": number,
            "parent": parent_of(number),
            "author": "ana",
            "text": f"Leí el documento {number}. " * 5,
        }
        for number in range(count, 0, -1)
    ]


OVERSIZED = {
    "plain text": (lambda: "word " * 500_000, "limit of 2,000,000"),
    "post": (lambda: json_lines([{"text": "a" * 2_000_001}]), "line 1: .*limit of 2,000,000"),
    "cell": (lambda: 'id,text\n1,"' + "a" * 2_100_000 + '"\n', "line 2: .*limit of 2,000,000"),
    "line": (lambda: "id,text\n1," + "a" * 21_000_000, "line 2: .*limit of 20,000,000"),
    "JSON nesting": (lambda: '{"a":' * 100_000, "line 1: .*nested past the limit"),
    "brackets": (lambda: "[a " * 100_000 + "]{1}" * 100_000, "limit of 100"),
    "mentions": (
        lambda: conllu("\n".join(f"{n} a Entity=(e1" for n in range(1, 50_000))),
        "line 101: .*limit",
    ),
    "gzip bomb": (
        lambda: gzip.compress(b'{"a":' + (b" " * 9999 + b"\n") * 100) + gzip.compress(b" " * 10**6) * 60,
        "limit of 20,000,000",
    ),
}


@linux_only
@pytest.mark.parametrize("kind", OVERSIZED)
def test_oversized_input_is_refused(tmp_path, kind):
    content, cause = OVERSIZED[kind]
    message, _ = capped(saved(tmp_path, content()))
    assert re.search(cause, message)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(threads, "MAX_THREAD_POSTS"), (json_values, "MAX_VALUE_CHARACTERS"), (files, "MAX_UNPACKED_BYTES")],
)
def test_the_limits_that_are_too_large_to_reach_here(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 50)
    with pytest.raises(InputError, match=r"line \d+: .*limit of 50"):
        read(tmp_path, json.dumps(posts(51, lambda _: 1), indent=1))


def test_a_json_value_is_refused_as_soon_as_it_passes_the_limit(tmp_path, monkeypatch):
    content = json.dumps({"data": posts(20, lambda _: 1)}, indent=1)
    monkeypatch.setattr(json_values, "MAX_VALUE_CHARACTERS", len(content))
    assert len(read(tmp_path, content)[0].posts) == 20
    monkeypatch.setattr(json_values, "MAX_VALUE_CHARACTERS", len(content) - 10)
    with pytest.raises(InputError, match="Write one post a line"):
        read(tmp_path, content)


@linux_only
def test_memory_barely_grows_from_10_000_to_100_000_posts(tmp_path):
    peaks = []
    for count in (10_000, 100_000):
        array = json.dumps(posts(count, lambda number: number - 1 if number % 10 != 1 else None))
        found, peak = capped(saved(tmp_path, array))
        assert found == count
        peaks.append(peak)
    print(f"Peak memory in MB: {peaks}")
    assert peaks[1] - peaks[0] < 25


@pytest.mark.parametrize("parent_of", [lambda _: 1, lambda number: number - 1], ids=["wide", "deep"])
def test_work_is_linear_in_the_size_of_a_thread(tmp_path, monkeypatch, parent_of):
    """Counts Python's calls and the database's steps, which unlike seconds are the same on every machine."""
    steps, start = Counter(), spool.Spool.__init__

    def counted(self, *arguments):
        start(self, *arguments)
        self.database.set_progress_handler(lambda: steps.update(["sql"]), 1000)

    monkeypatch.setattr(spool.Spool, "__init__", counted)
    work = []
    for count in (1000, 5000):
        steps.clear()
        content = json_lines(posts(count, parent_of))
        with cProfile.Profile() as profile:
            (document,) = read(tmp_path, content)
        assert [post.id for post in document.posts] == [str(number) for number in range(1, count + 1)]
        work.append((steps["sql"], sum(entry.callcount for entry in profile.getstats())))
    assert all(large < 5.5 * small for small, large in zip(*work, strict=True))
