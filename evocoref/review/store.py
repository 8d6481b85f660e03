"""An export's threads and results, in a database in the cache, so that it opens at once the next time."""

import json
import logging
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from evocoref.document import Document, Post
from evocoref.errors import EvocorefError
from evocoref.reports.thread_page import entity_record
from evocoref.reports.thread_view import Record
from evocoref.search import Entity
from evocoref.search.names import Reference, Spelling, ThreadNames
from evocoref.search.query import text_terms
from evocoref.storage.cache import Cache

POSTS_AT_ONCE = 200
_FIELDS = [name for name in Post.__slots__ if name != "columns"]
_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS about(key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS threads(n INTEGER PRIMARY KEY, id TEXT, lang TEXT, posts BLOB);
CREATE INDEX IF NOT EXISTS by_id ON threads(id);
CREATE TABLE IF NOT EXISTS results(n INTEGER PRIMARY KEY, id TEXT, posts INT, answers TEXT, model TEXT);
CREATE TABLE IF NOT EXISTS words(n INTEGER PRIMARY KEY, words TEXT);
CREATE TABLE IF NOT EXISTS views(n INTEGER PRIMARY KEY, view BLOB);
CREATE TABLE IF NOT EXISTS names(n INTEGER PRIMARY KEY, names BLOB);
CREATE TABLE IF NOT EXISTS questions(n INT, anaphor TEXT, worth REAL);
CREATE INDEX IF NOT EXISTS by_thread ON questions(n);
CREATE INDEX IF NOT EXISTS by_worth ON questions(worth DESC, n);
CREATE TABLE IF NOT EXISTS entities(rank INTEGER PRIMARY KEY, words TEXT, record TEXT);
CREATE TABLE IF NOT EXISTS members(entity TEXT PRIMARY KEY, members TEXT);
"""
# Each table, with what decodes the column that is selected first. The rest must at least be read.
_ENCODED: dict[str, Callable[[Any], object]] = {
    "SELECT value, key FROM about": json.loads,
    "SELECT posts, id, lang FROM threads": zlib.decompress,
    "SELECT posts, id, answers, model FROM results": int,
    "SELECT words FROM words": str,
    "SELECT view FROM views": zlib.decompress,
    "SELECT names FROM names": zlib.decompress,
    "SELECT anaphor FROM questions": json.loads,
    "SELECT record, words FROM entities": json.loads,
    "SELECT members FROM members": json.loads,
}


def _packed(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)


def _unpacked(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))


def _delete_database(path: Path) -> None:
    for file in path.parent.glob(f"{path.name}*"):  # SQLite keeps its journal beside it
        file.unlink()


def _delete_unless_open(path: Path) -> None:
    with FileLock(path.with_suffix(".lock"), blocking=False):
        _delete_database(path)


REVIEWS = Cache("reviews", ".sqlite", 4, "files", remove=_delete_unless_open)


class Store:
    """Any thread of execution may use it."""

    def __init__(self, key: str) -> None:
        path = REVIEWS.path(key)
        self._owner = FileLock(path.with_suffix(".lock"), thread_local=False)
        try:
            self._owner.acquire(blocking=False)
        except Timeout:
            raise EvocorefError(
                "another `evocoref review` has this export open. Use its page, or stop it"
            ) from None
        self._lock = threading.RLock()
        path.touch(mode=0o600)
        REVIEWS.evict()
        if not self._open_if_sound(path):
            logging.getLogger("evocoref").warning("The cache of this review is damaged, so it is built again")
            self._database.close()
            _delete_database(path)
            path.touch(mode=0o600)
            if not self._open_if_sound(path):
                raise EvocorefError(f"{path} cannot be written. Free some space, or set EVOCOREF_CACHE")

    def _open_if_sound(self, path: Path) -> bool:
        """Open the database, and check its pages and then its values, which SQLite's check passes over."""
        self._database = sqlite3.connect(path, check_same_thread=False)
        try:
            self._database.executescript(_SCHEMA)
            if self._rows("PRAGMA integrity_check(1)") != [("ok",)]:
                return False
            for query, decode in _ENCODED.items():
                for value, *_ in self._database.execute(query):
                    decode(value)
        except (sqlite3.DatabaseError, zlib.error, ValueError, TypeError):
            return False
        return True

    def close(self) -> None:
        with self._lock:
            self._database.close()
        self._owner.release()

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with self._lock, self._database:
            return self._database.execute(query, values).fetchall()

    def about(self, key: str) -> Any:
        return next(
            (json.loads(value) for (value,) in self._rows("SELECT value FROM about WHERE key = ?", key)), None
        )

    def note(self, key: str, value: Any) -> None:
        self._rows("REPLACE INTO about VALUES (?, ?)", key, json.dumps(value))

    def add_threads(self, numbered: Iterable[tuple[int, Document]]) -> None:
        rows = [
            (n, own.id, own.lang, _packed([[getattr(post, name) for name in _FIELDS] for post in own.posts]))
            for n, own in numbered
        ]
        with self._lock, self._database:
            self._database.executemany("REPLACE INTO threads VALUES (?, ?, ?, ?)", rows)

    def document(self, number: int) -> Document | None:
        rows = self._rows("SELECT id, lang, posts FROM threads WHERE n = ?", number)
        return next(
            (Document(id, [Post(*own) for own in _unpacked(posts)], lang) for id, lang, posts in rows), None
        )

    def number_of(self, thread: str) -> int | None:
        return self._rows("SELECT min(n) FROM threads WHERE id = ?", thread)[0][0]

    def unresolved(self) -> list[int]:
        return [
            n
            for (n,) in self._rows("SELECT n FROM threads WHERE n NOT IN (SELECT n FROM results) ORDER BY n")
        ]

    def progress(self) -> tuple[int, list[str]]:
        """The posts that are resolved, and the models that did it."""
        rows = self._rows("SELECT sum(posts), model FROM results GROUP BY model")
        return sum(posts for posts, _ in rows), [model for _, model in rows if model]

    def answers_applied(self) -> dict[str, str]:
        """For each thread whose results hold some answers, their digest."""
        return dict(self._rows("SELECT id, answers FROM results WHERE answers != ''"))

    def save(
        self,
        number: int,
        result: tuple[str, str, str],
        view: Record,
        names: ThreadNames,
        questions: Sequence[tuple[str, float]],
    ) -> None:
        """`result` is the thread's id, the digest of its answers, and the model's name."""
        thread, answers, model = result
        words = "".join(f" {post.get('words', '')}" for post in view["posts"])
        with self._lock, self._database:
            run = self._database.execute
            run(
                "REPLACE INTO results VALUES (?, ?, ?, ?, ?)",
                (number, thread, len(view["posts"]), answers, model),
            )
            run(
                "REPLACE INTO words VALUES (?, ?)",
                (number, " ".join([words, *{own.words for own in names.spellings}])),
            )
            run("REPLACE INTO views VALUES (?, ?)", (number, _packed(view)))
            run("REPLACE INTO names VALUES (?, ?)", (number, _packed(names)))
            run("DELETE FROM questions WHERE n = ?", (number,))
            self._database.executemany(
                "INSERT INTO questions VALUES (?, ?, ?)", ((number, *own) for own in questions)
            )
            run("REPLACE INTO about VALUES ('grouped', 'false')")

    def view(self, number: int) -> Record | None:
        return next(
            (_unpacked(view) for (view,) in self._rows("SELECT view FROM views WHERE n = ?", number)), None
        )

    def views(self, after: int, words: str, entity: str) -> Iterator[tuple[Record, list[str]]]:
        """The next few that may hold some words and an entity, each with the keys of its names for that."""
        keys: dict[int, list[str]] = {}
        for (members,) in self._rows("SELECT members FROM members WHERE entity = ?", entity):
            for number, key in json.loads(members):
                keys.setdefault(number, []).append(key)
        if entity:
            numbers = [number for number in sorted(keys) if number > after]
        else:
            query = (
                "SELECT n FROM words WHERE n > ? AND (instr(words, ?) OR instr(words, ?)) ORDER BY n LIMIT ?"
            )
            numbers = [n for (n,) in self._rows(query, after, *_beginnings(words), POSTS_AT_ONCE)]
        posts = 0
        for number in numbers:
            if view := self.view(number):
                yield view, keys.get(number, [])
                if (posts := posts + len(view["posts"])) >= POSTS_AT_ONCE:
                    return

    def questions(self, count: int, but: Iterable[int]) -> list[tuple[int, str]]:
        """The best, outside some threads."""
        query = f"SELECT n, anaphor FROM questions WHERE n NOT IN ({','.join(map(str, but))})"
        return self._rows(f"{query} ORDER BY worth DESC, n LIMIT ?", count)

    def names(self) -> dict[int, ThreadNames]:
        found = {}
        for number, data in self._rows("SELECT n, names FROM names ORDER BY n"):
            spellings, references = _unpacked(data)
            found[number] = ThreadNames(
                list(map(Spelling._make, spellings)), list(map(Reference._make, references))
            )
        return found

    def save_entities(self, entities: Sequence[Entity], numbers: Sequence[int]) -> None:
        """`numbers` are those of the threads that their members count."""
        records = [
            (
                rank,
                "".join(f" {t.text}" for t in text_terms(" ".join([own.name, *own.aliases]))),
                json.dumps(entity_record(own)),
            )
            for rank, own in enumerate(entities)
        ]
        members = [(own.key, json.dumps([(numbers[n], key) for n, key in own.members])) for own in entities]
        with self._lock, self._database:
            for table in ("entities", "members"):
                self._database.execute(f"DELETE FROM {table}")
            self._database.executemany("INSERT INTO entities VALUES (?, ?, ?)", records)
            self._database.executemany("INSERT INTO members VALUES (?, ?)", members)
            self._database.execute("REPLACE INTO about VALUES ('grouped', 'true')")

    def entities(self, words: str, count: int) -> list[Record]:
        query = "SELECT record FROM entities WHERE instr(words, ?) OR instr(words, ?) ORDER BY rank LIMIT ?"
        return [json.loads(record) for (record,) in self._rows(query, *_beginnings(words), count)]


def _beginnings(words: str) -> tuple[str, str]:
    """As written, and run together as in a hashtag."""
    return f" {words}", f" {words.replace(' ', '')}"
