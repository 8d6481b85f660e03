"""The database behind a review."""

import os
import sqlite3
from contextlib import closing

import pytest

from evocoref.document import Document, Post
from evocoref.review.store import Store

THREADS = [Document(str(n), [Post("1", os.urandom(200).hex())], "en") for n in range(200)]


def overwrite(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 4096)


def spoil_a_value(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE threads SET posts = zeroblob(40) WHERE n = 150")


DAMAGE = {
    "none": lambda path: None,
    "header": lambda path: overwrite(path, 0),
    "last page": lambda path: overwrite(path, path.stat().st_size - 4096),
    "cut short": lambda path: os.truncate(path, path.stat().st_size - 6000),
    "one value": spoil_a_value,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_starts_afresh_and_a_sound_one_is_kept(own_cache, damage):
    with closing(Store("key")) as store:
        store.add_threads(enumerate(THREADS))
        store.note("read", {"threads": len(THREADS)})
    DAMAGE[damage](own_cache / "reviews" / "key.sqlite")
    with closing(Store("key")) as store:
        assert (store.about("read") is not None) == (store.document(150) is not None) == (damage == "none")
        store.add_threads(enumerate(THREADS))
        assert store.document(150) == THREADS[150]
        assert all(file.stat().st_mode & 0o077 == 0 for file in own_cache.glob("reviews/*.sqlite*"))
