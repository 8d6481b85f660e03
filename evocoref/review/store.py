"""An export's threads and results, in an SQLite file in the cache, so that a restart resolves nothing."""

import json
import logging
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.reports.thread_page import entity_record
from evocoref.reports.thread_view import Record
from evocoref.resolution import Resolution
from evocoref.resolving.plain_data import decode, encode
from evocoref.search import Entity
from evocoref.search.names import Reference, Spelling, ThreadNames
from evocoref.search.query import text_terms
from evocoref.storage.cache import Cache

POSTS_AT_ONCE = 200
# Every BLOB is compressed JSON, whose checksum shows damage when it is read. `items` holds those that are
# only looked up by key: of the kinds document, resolution, view, names, members and note.
_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS items(kind TEXT, key, value BLOB, PRIMARY KEY(kind, key));
CREATE TABLE IF NOT EXISTS threads(n INTEGER PRIMARY KEY, id TEXT);
CREATE INDEX IF NOT EXISTS by_id ON threads(id);
CREATE TABLE IF NOT EXISTS results(n INTEGER PRIMARY KEY, id TEXT, posts INT, answers TEXT, model TEXT);
CREATE TABLE IF NOT EXISTS words(n INTEGER PRIMARY KEY, words TEXT);
CREATE TABLE IF NOT EXISTS questions(n INT, anaphor TEXT, priority REAL);
CREATE INDEX IF NOT EXISTS by_thread ON questions(n);
CREATE INDEX IF NOT EXISTS by_priority ON questions(priority DESC, n);
CREATE TABLE IF NOT EXISTS entities(rank INTEGER PRIMARY KEY, words TEXT, record BLOB);
"""
_PUT = "REPLACE INTO items VALUES (?, ?, ?)"


def _pack(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)


def _delete_database(path: Path) -> None:
    for file in path.parent.glob(f"{path.name}*"):  # SQLite keeps its journal beside it
        file.unlink()


def _delete_unless_open(path: Path) -> None:
    with FileLock(path.with_suffix(".lock"), blocking=False):
        _delete_database(path)


REVIEWS = Cache("reviews", ".sqlite", 4, "files", remove=_delete_unless_open)


class Store:
    """The database of one review. Any thread of execution may use it.

    Nothing is checked at the start. A query that meets damage empties the database and calls `on_damage`.
    """

    def __init__(self, key: str) -> None:
        path = REVIEWS.path(key)
        self._owner = FileLock(path.with_suffix(".lock"), thread_local=False)
        try:
            self._owner.acquire(blocking=False)
        except Timeout:
            raise EvocorefError(
                "another `evocoref review` has this export open. Use its page, or stop it"
            ) from None
        self._lock, self._path = threading.RLock(), path
        self.on_damage: Callable[[], object] = lambda: None
        self._connect()
        REVIEWS.evict()
        with self._transaction() as database:
            database.executescript(_SCHEMA)

    def _connect(self) -> None:
        self._path.touch(mode=0o600)
        self._database = sqlite3.connect(self._path, check_same_thread=False)
        self._database.text_factory = bytes.decode  # so that damaged text raises UnicodeDecodeError

    def close(self) -> None:
        with self._lock:
            self._database.close()
        self._owner.release()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Run a block as one transaction. If it meets damage, skip the rest of it and empty the database."""
        with self._lock:
            try:
                with self._database:
                    yield self._database
                return
            except sqlite3.ProgrammingError:
                raise
            except sqlite3.OperationalError as error:
                cause = f"{self._path} cannot be used ({error})"
                raise EvocorefError(f"{cause}. Delete it, free some space, or set EVOCOREF_CACHE") from error
            except (sqlite3.DatabaseError, zlib.error, UnicodeDecodeError):
                logging.getLogger("evocoref").warning("The cache of this review is damaged, so it is rebuilt")
            self._database.close()
            _delete_database(self._path)
            self._connect()
            self._database.executescript(_SCHEMA)
        self.on_damage()

    def _rows(self, query: str, *values: Any) -> list[Any]:
        """Run a query, and decode each BLOB in its rows."""
        with self._transaction() as database:
            return [
                [json.loads(zlib.decompress(cell)) if isinstance(cell, bytes) else cell for cell in row]
                for row in database.execute(query, values)
            ]
        return []  # the database was damaged, and is now empty

    def _column(self, query: str, *values: Any) -> list[Any]:
        return [value for (value,) in self._rows(query, *values)]

    def _item(self, kind: str, key: int | str) -> Any:
        return next(iter(self._column("SELECT value FROM items WHERE kind = ? AND key = ?", kind, key)), None)

    def note(self, key: str) -> Any:
        """Return a fact about the whole review, or None."""
        return self._item("note", key)

    def save_note(self, key: str, value: Any) -> None:
        self._rows(_PUT, "note", key, _pack(value))

    def save_documents(self, numbered: Iterable[tuple[int, Document]]) -> None:
        with self._transaction() as database:
            for number, document in numbered:
                bare = Document(document.id, [replace(p, columns={}) for p in document.posts], document.lang)
                database.execute("REPLACE INTO threads VALUES (?, ?)", (number, document.id))
                database.execute(_PUT, ("document", number, _pack(encode(bare))))

    def document(self, number: int) -> Document | None:
        return decode(self._item("document", number))

    def number_of(self, thread: str) -> int | None:
        return min(self._column("SELECT n FROM threads WHERE id = ?", thread), default=None)

    def unresolved(self) -> list[int]:
        return self._column("SELECT n FROM threads WHERE n NOT IN (SELECT n FROM results) ORDER BY n")

    def is_resolved(self, number: int) -> bool:
        return bool(self._rows("SELECT n FROM results WHERE n = ?", number))

    def progress(self) -> tuple[int, list[str]]:
        """Return how many posts are resolved, and the names of the models that resolved them."""
        rows = self._rows("SELECT sum(posts), model FROM results GROUP BY model")
        return sum(posts for posts, _ in rows), [model for _, model in rows if model]

    def answers_applied(self) -> dict[str, str]:
        """Return the digest of the answers in each thread's view, for the threads that have some."""
        return dict(self._rows("SELECT id, answers FROM results WHERE answers != ''"))

    def save_resolution(self, number: int, resolution: Resolution) -> None:
        """Keep the model's resolution of a thread, before any answer."""
        self._rows(_PUT, "resolution", number, _pack(encode(resolution)))

    def resolution(self, number: int) -> Resolution | None:
        return decode(self._item("resolution", number))

    def save_view(
        self,
        number: int,
        resolution: Resolution,
        digest: str,
        view: Record,
        names: ThreadNames,
        queue: dict[str, float],
    ) -> None:
        """Keep what the page shows of a thread, with the answers of some digest applied.

        `queue` has the priority of each open question, by the key of its anaphor.
        """
        words = ["", *(post.get("words", "") for post in view["posts"]), *{s.words for s in names.spellings}]
        result = number, resolution.document.id, len(view["posts"]), digest, resolution.model
        questions = [(number, anaphor, priority) for anaphor, priority in queue.items()]
        with self._transaction() as database:
            database.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", result)
            database.execute("REPLACE INTO words VALUES (?, ?)", (number, " ".join(words)))
            database.execute("DELETE FROM questions WHERE n = ?", (number,))
            database.executemany("INSERT INTO questions VALUES (?, ?, ?)", questions)
            database.execute(_PUT, ("view", number, _pack(view)))
            database.execute(_PUT, ("names", number, _pack(names)))
            database.execute(_PUT, ("note", "grouped", _pack(False)))

    def view(self, number: int) -> Record | None:
        return self._item("view", number)

    def views(self, after: int, words: str, entity: str) -> Iterator[tuple[Record, list[str]]]:
        """Yield the next views that may match a search, each with the keys of the entity's names in it."""
        keys: dict[int, list[str]] = {}
        for number, key in self._item("members", entity) or ():
            keys.setdefault(number, []).append(key)
        if entity:
            numbers = [number for number in sorted(keys) if number > after]
        else:
            query = "SELECT n FROM words WHERE n > ? AND (instr(words, ?) OR instr(words, ?)) ORDER BY n"
            numbers = self._column(f"{query} LIMIT {POSTS_AT_ONCE}", after, *_prefixes(words))
        posts = 0
        for number in numbers:
            if view := self.view(number):
                yield view, keys.get(number, [])
                if (posts := posts + len(view["posts"])) >= POSTS_AT_ONCE:
                    return

    def questions(self, count: int, excluded: Iterable[int]) -> list[tuple[int, str]]:
        """Return the thread and anaphor of the questions with most priority, outside some threads."""
        query = f"SELECT n, anaphor FROM questions WHERE n NOT IN ({','.join(map(str, excluded))})"
        return self._rows(f"{query} ORDER BY priority DESC, n LIMIT ?", count)

    def names(self) -> dict[int, ThreadNames]:
        rows = self._rows("SELECT key, value FROM items WHERE kind = 'names' ORDER BY key")
        return {
            number: ThreadNames(list(map(Spelling._make, spellings)), list(map(Reference._make, references)))
            for number, (spellings, references) in rows
        }

    def save_entities(self, entities: Sequence[Entity], numbers: Sequence[int]) -> None:
        """Replace the list of entities. `numbers` has the thread number for each index in their members."""
        with self._transaction() as database:
            database.execute("DELETE FROM entities")
            database.execute("DELETE FROM items WHERE kind = 'members'")
            for rank, entity in enumerate(entities):
                terms = text_terms(" ".join([entity.name, *entity.aliases]))
                row = rank, "".join(f" {term.text}" for term in terms), _pack(entity_record(entity))
                members = [(numbers[index], key) for index, key in entity.members]
                database.execute("INSERT INTO entities VALUES (?, ?, ?)", row)
                database.execute(_PUT, ("members", entity.key, _pack(members)))
            database.execute(_PUT, ("note", "grouped", _pack(True)))

    def entities(self, words: str, count: int) -> list[Record]:
        query = "SELECT record FROM entities WHERE instr(words, ?) OR instr(words, ?) ORDER BY rank LIMIT ?"
        return self._column(query, *_prefixes(words), count)


def _prefixes(words: str) -> tuple[str, str]:
    """Return the two forms of a search: as written, and run together as in a hashtag."""
    return f" {words}", f" {words.replace(' ', '')}"
