import json
import os
from contextlib import closing

import pytest

from evocoref.review.store import Store
from evocoref.storage.cache import Cache


def put(cache, key, used_at=None):
    """Stores an entry of 100 bytes."""
    cache.write(cache.path(key), lambda file: file.write(json.dumps(key).encode().ljust(100)))
    if used_at:
        os.utime(cache.path(key), (used_at, used_at))


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize(("limit", "unit"), [(3, "files"), (350, "bytes")])
def test_the_least_recently_used_entry_is_evicted(own_cache, limit, unit, sharded):
    cache = Cache("words", ".json", limit, unit, sharded)
    for time, key in enumerate(["aa1", "bb2", "cc3"], 1):
        put(cache, key, used_at=time)
    assert cache.read(cache.path("aa1"), json.load) == "aa1"
    put(cache, "dd4")
    assert {path.stem for path in own_cache.glob("words/**/*.json")} == {"aa1", "cc3", "dd4"}


def test_small_entries_are_evicted_too(own_cache):
    cache = Cache("words", ".json", 20_000, "bytes", sharded=True)
    for number in range(250):
        put(cache, f"{number:03}")
    assert 200 <= len(list(own_cache.glob("words/*/*"))) <= 202


def test_an_absent_or_damaged_entry_is_a_miss(own_cache):
    cache = Cache("words", ".json", 3, "files")
    assert cache.read(cache.path("key"), json.load) is None
    cache.path("key").write_text('"cut sh')
    assert cache.read(cache.path("key"), json.load) is None


def test_only_the_owner_can_read_even_a_folder_that_was_open(own_cache):
    (own_cache / "words").mkdir(mode=0o755)
    (own_cache / "words" / "key.json").touch(mode=0o644)
    put(Cache("words", ".json", 3, "files"), "key")
    assert [(own_cache / name).stat().st_mode & 0o777 for name in ("words", "words/key.json")] == [
        0o700,
        0o600,
    ]


def test_a_cache_that_cannot_be_written_warns_once(own_cache, caplog):
    (own_cache / "words").write_text("a file in the folder's place")
    cache = Cache("words", ".json", 3, "files")
    put(cache, "one")
    put(cache, "two")
    assert caplog.text.count("The words are not cached") == 1


def test_an_open_review_is_never_evicted(own_cache):
    with closing(Store("open")):
        os.utime(own_cache / "reviews" / "open.sqlite", (1, 1))
        for time, key in enumerate("abcde", 2):
            Store(key).close()
            os.utime(own_cache / "reviews" / f"{key}.sqlite", (time, time))
        assert {path.stem for path in own_cache.glob("reviews/*.sqlite*")} == {"open", *"bcde"}
