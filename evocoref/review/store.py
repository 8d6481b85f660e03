"""An export's threads and results, in an SQLite file in the cache, so that a restart resolves nothing."""

import json
import logging
import re
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.reports.page_hits import PronounRow, entity_record
from evocoref.reports.thread_view import Record
from evocoref.resolution import Resolution
from evocoref.resolving.plain_data import decode, encode
from evocoref.search import Entity
from evocoref.search.names import Reference, Spelling, ThreadNames
from evocoref.search.query import text_terms
from evocoref.storage.cache import Cache

# Every BLOB is compressed JSON, whose checksum shows damage when it is read. `items` holds those that are
# only looked up by key: of the kinds document, resolution, view, names, entity and note.
_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS items(kind TEXT, key, value BLOB, PRIMARY KEY(kind, key));
CREATE TABLE IF NOT EXISTS threads(n INTEGER PRIMARY KEY, id TEXT);
CREATE INDEX IF NOT EXISTS by_id ON threads(id);
CREATE TABLE IF NOT EXISTS results(n INTEGER PRIMARY KEY, id TEXT, posts INT, answers TEXT, model TEXT);
CREATE TABLE IF NOT EXISTS pronouns(n INT, post INT, word TEXT, sex TEXT, confidence REAL);
CREATE INDEX IF NOT EXISTS pronouns_by_thread ON pronouns(n);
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
        self.changes = 0  # rises whenever a thread's results change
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
                database.execute("REPLACE INTO threads VALUES (?, ?)", (number, document.id))
                database.execute(_PUT, ("document", number, _pack(encode(document.posts_alone()))))

    def document(self, number: int) -> Document | None:
        return decode(self._item("document", number))

    def number_of(self, thread: str) -> int | None:
        return min(self._column("SELECT n FROM threads WHERE id = ?", thread), default=None)

    def unresolved(self) -> list[int]:
        return self._column("SELECT n FROM threads WHERE n NOT IN (SELECT n FROM results) ORDER BY n")

    def resolved(self) -> list[int]:
        return self._column("SELECT n FROM results ORDER BY n")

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
        pronouns: Iterable[PronounRow],
        queue: dict[str, float],
    ) -> None:
        """Keep what the page shows of a thread, with the answers of some digest applied.

        `queue` has the priority of each open question, by the id of its anaphor.
        """
        result = number, resolution.document.id, len(view["posts"]), digest, resolution.model
        questions = [(number, anaphor, priority) for anaphor, priority in queue.items()]
        with self._transaction() as database:
            database.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", result)
            self.changes += 1
            database.execute("DELETE FROM pronouns WHERE n = ?", (number,))
            database.executemany("INSERT INTO pronouns VALUES (?, ?, ?, ?, ?)", pronouns)
            database.execute("DELETE FROM questions WHERE n = ?", (number,))
            database.executemany("INSERT INTO questions VALUES (?, ?, ?)", questions)
            database.execute(_PUT, ("view", number, _pack(view)))
            database.execute(_PUT, ("names", number, _pack(names)))
            database.execute(_PUT, ("note", "grouped", _pack(False)))

    def view(self, number: int) -> Record | None:
        return self._item("view", number)

    def pronouns(self) -> list[PronounRow]:
        return self._rows("SELECT * FROM pronouns ORDER BY n, post")

    def questions(self, count: int) -> list[tuple[int, str]]:
        """Return the thread and the anaphor of the questions with most priority."""
        return self._rows("SELECT n, anaphor FROM questions ORDER BY priority DESC, n LIMIT ?", count)

    def count_questions(self, least_priority: float) -> int:
        return sum(self._column("SELECT count(*) FROM questions WHERE priority >= ?", least_priority))

    def names(self, numbers: Iterable[int]) -> dict[int, ThreadNames]:
        items = ((number, self._item("names", number) or ((), ())) for number in numbers)
        return {
            number: ThreadNames(list(map(Spelling._make, spellings)), list(map(Reference._make, references)))
            for number, (spellings, references) in items
        }

    def save_entities(self, entities: Sequence[Entity], numbers: Sequence[int], changes: int) -> None:
        """Replace the list of entities, which was counted when `self.changes` had this value.

        `numbers` has the thread number for each index in their members.
        """
        with self._transaction() as database:
            database.execute("DELETE FROM entities")
            database.execute("DELETE FROM items WHERE kind = 'entity'")
            for rank, entity in enumerate(entities):
                record = entity_record(entity)
                row = rank, " | ".join(record["spellings"]), _pack(record)
                members = [(numbers[index], key) for index, key in entity.members]
                database.execute("INSERT INTO entities VALUES (?, ?, ?)", row)
                database.execute(_PUT, ("entity", entity.key, _pack([entity.name, members])))
            database.execute(_PUT, ("note", "grouped", _pack(changes == self.changes)))

    def entity(self, key: str) -> Entity:
        """Return an entity with only its name and its members, of which it has none if it is gone."""
        name, members = self._item("entity", key) or ("", [])
        return Entity(name, members=list(map(tuple, members)))

    def entities(self, words: str = "", count: int = -1) -> list[Record]:
        """Return the first `count` entities with a word that starts with `words`. Spaces are ignored."""
        letters = "".join(term.text for term in text_terms(words))
        pattern = re.compile("(?:^| )" + " ?".join(map(re.escape, letters)))
        spellings = self._rows("SELECT rank, words FROM entities")
        ranks = [rank for rank, text in spellings if pattern.search(text)]
        query = (
            "SELECT record FROM entities WHERE rank IN (SELECT value FROM json_each(?)) ORDER BY rank LIMIT ?"
        )
        return self._column(query, json.dumps(ranks), count) if letters or not words.strip() else []
