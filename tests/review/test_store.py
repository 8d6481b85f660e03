"""The database behind a review, and a review that restarts from it."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from evocoref.document import Document, Post
from evocoref.formats import ReadOptions
from evocoref.resolving.settings import ResolverSettings
from evocoref.review.export import Export
from evocoref.review.labels import LabelsFile
from evocoref.review.session import Session
from evocoref.review.store import Store

THREADS = [Document(str(n), [Post("1", os.urandom(200).hex())], "en") for n in range(200)]


def overwrite(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 4096)


def spoil_a_value(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE items SET value = zeroblob(40) WHERE kind = 'document' AND key = 150")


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
        store.save_documents(enumerate(THREADS))
        store.save_note("read", {"threads": len(THREADS)})
    DAMAGE[damage](own_cache / "reviews" / "key.sqlite")
    with closing(Store("key")) as store:
        documents = [store.document(number) for number in range(len(THREADS))]
        assert (store.note("read") is not None) == (documents == THREADS) == (damage == "none")
        store.save_documents(enumerate(THREADS))
        assert store.document(150) == THREADS[150]
        assert all(file.stat().st_mode & 0o077 == 0 for file in own_cache.glob("reviews/*.sqlite*"))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def restart(tmp_path, own_cache):
    """Opens a review of an export that an earlier review has resolved."""
    posts = [{"id": "1", "text": "Anna met Maria."}, {"id": "2", "parent": "1", "text": "She is tired."}]
    (path := tmp_path / "posts.json").write_text(json.dumps(posts))

    def start():
        export = Export([path], ReadOptions(), ResolverSettings.from_user("en"))
        session = Session(export, LabelsFile(tmp_path / "labels.jsonl"), {})
        session.start()
        return closing(session)

    with start() as first:
        wait_until(lambda: first.store.note("grouped"))
    return start


def test_after_a_restart_answers_and_reasons_need_no_model(restart, monkeypatch):
    monkeypatch.setattr("evocoref.review.session.Resolver", None)
    with restart() as session:
        _, anaphor = session.question([])
        assert session.why(0, anaphor)["links"][0][2]  # the votes of the chosen link
        session.answer(0, ("2", 0, 3), [("1", 9, 14)])
        assert "".join(session.store.view(0)["posts"][1]["resolved"]) == "Maria is tired."
        assert session.why(0, anaphor)["note"] == "You gave this answer."
        assert not session.status()["fault"]


def test_damage_is_noticed_only_when_read_and_the_export_is_then_resolved_again(restart, own_cache):
    with closing(sqlite3.connect(next(own_cache.glob("reviews/*.sqlite")))) as database, database:
        database.execute("UPDATE items SET value = zeroblob(40) WHERE kind = 'view'")
    with restart() as session:
        assert session.status()["resolved"] == 2
        assert session.store.view(0) is None
        wait_until(lambda: session.store.view(0))
        assert (session.status()["posts"], session.status()["fault"]) == (2, "")
