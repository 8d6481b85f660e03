"""Grouping posts into threads in a temporary database, so that memory holds one thread at a time."""

import hashlib
import json
import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from evocoref.document import Document, Post
from evocoref.errors import InputError
from evocoref.formats.columns import NO_ID
from evocoref.formats.entries import Entry, Origin
from evocoref.formats.tally import LeftOut
from evocoref.formats.threads import ordering
from evocoref.formats.threads.ordering import PostNode, build_document, natural_key, short_id

SCHEMA = """
CREATE TABLE posts(n INTEGER PRIMARY KEY, id TEXT, scope INT, thread TEXT, parent TEXT, quoted TEXT,
    fingerprint BLOB, file INT, platform TEXT, origin INT, time REAL, completeness TEXT);
CREATE TABLE bodies(n INTEGER PRIMARY KEY, body TEXT);
CREATE TABLE edits(old TEXT, version INT, new TEXT, PRIMARY KEY(old, version)) WITHOUT ROWID;
CREATE TABLE firsts(key TEXT PRIMARY KEY, n INT) WITHOUT ROWID;
CREATE TABLE kept(n INTEGER PRIMARY KEY, parent INT, quoted INT, sort_key TEXT, root INT);
"""
DROP_INCOMPLETE_COPIES = """
DELETE FROM posts WHERE platform != '' AND n NOT IN (
    SELECT n FROM (SELECT n, max(completeness) FROM posts WHERE platform != '' GROUP BY platform, id))
"""
# If two files give one id and thread to different posts, ids are taken to be local to each file.
# But if the two were posted at the same moment, they are one post that was edited.
SEPARATE_FILES = """
WITH clashes AS (
    SELECT id, thread FROM posts WHERE scope = 0 AND platform = '' GROUP BY id, thread
    HAVING min(file) < max(file) AND min(fingerprint) < max(fingerprint)
        AND NOT (count(time) = count(*) AND min(time) = max(time) AND min(time) > 1e8))
UPDATE posts SET scope = file WHERE scope = 0 AND platform = ''
    AND (file, thread) IN (SELECT file, thread FROM clashes JOIN posts USING (id, thread))
"""
DROP_REPOSTS = f"""
DELETE FROM posts WHERE origin = {Origin.REPOST:d}
    AND EXISTS (SELECT 1 FROM posts other WHERE other.id = posts.id AND other.origin > {Origin.REPOST:d})
"""
DROP_EDITED = "DELETE FROM posts WHERE platform != '' AND id IN (SELECT old FROM edits)"
FOLLOW_EDITS = """
UPDATE posts SET {link} = (SELECT new FROM edits WHERE old = {link} ORDER BY version DESC LIMIT 1)
WHERE platform != '' AND {link} IN (SELECT old FROM edits)
"""
# Thread 0 means "none" too, unless a post has that id, or threads are counted from it.
DROP_NO_THREAD = """
UPDATE posts SET thread = '' WHERE thread = '-1' OR (thread = '0'
    AND NOT EXISTS (SELECT 1 FROM posts WHERE id = '0')
    AND (NOT EXISTS (SELECT 1 FROM posts WHERE thread = '1')
        OR EXISTS (SELECT 1 FROM posts WHERE thread = '1' AND id = '1' AND parent IS NULL)
            AND NOT EXISTS (SELECT 1 FROM posts WHERE thread = '0' AND id = '1')))
"""
IN_READING_ORDER = """
SELECT root, n, parent, quoted, body
FROM kept JOIN (SELECT root, min(sort_key) AS first FROM kept GROUP BY root) USING (root)
    JOIN bodies USING (n)
ORDER BY first, root
"""


class StoredPost(NamedTuple):
    n: int
    id: str
    scope: int  # 0 if the id is global; else its file's number, negative if the id is a row number
    thread: str
    parent: str | None
    quoted: str | None
    fingerprint: bytes  # a hash of the text, author and parent
    file: int
    platform: str
    origin: int
    time: float | None
    completeness: str  # among copies of a platform's post, the highest is kept


class Spool:
    """Takes posts in any order, and yields their threads in an order that depends only on the posts."""

    def __init__(self, in_input_order: bool = False) -> None:
        """With `in_input_order`, threads are ordered by their first post's place in the input instead."""
        self.in_input_order = in_input_order
        self.database = sqlite3.connect("", check_same_thread=False)  # on disk, and deleted on closing
        self.database.executescript(SCHEMA)
        self.files: dict[str, int] = {}
        self.count = self.reposts = 0

    def close(self) -> None:
        self.database.close()

    def add(self, entry: Entry) -> None:
        post, execute = entry.post, self.database.execute
        n = self.count = self.count + 1
        self.reposts += entry.origin == Origin.REPOST
        file = self.files.setdefault(entry.source, len(self.files) + 1)
        fields = [getattr(post, name) for name in Post.__slots__]
        content = json.dumps([post.text.strip(), post.author, post.parent])
        fingerprint = hashlib.blake2b(content.encode(), digest_size=12).digest()
        for old in entry.replaces:
            execute("INSERT OR IGNORE INTO edits VALUES (?, ?, ?)", (old, len(entry.replaces), post.id))
        completeness = ""
        if entry.platform:
            known = sum(value is not None for value in (*fields, entry.thread, entry.time))
            rank = f"{entry.origin > Origin.REPOST:d}{len(post.text):08}{known:02}{entry.origin:d}"
            completeness = f"{rank}{fingerprint.hex()}{10**12 - n}"  # of equal copies, the first wins
        place = (n, post.id, -file if entry.numbered else 0, entry.thread or "", post.parent, post.quoted)
        row = (*place, fingerprint, file, entry.platform, int(entry.origin), entry.time, completeness)
        execute("INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        body = [fields, entry.thread, entry.time, entry.platform, entry.origin, entry.numbered, entry.source]
        execute("INSERT INTO bodies VALUES (?, ?)", (n, json.dumps([*body, entry.line, entry.account])))

    def documents(self) -> Iterator[Document | LeftOut | InputError]:
        """Yield the counts of what was dropped, and then each thread, or the fault that it has."""
        execute = self.database.execute
        execute(DROP_INCOMPLETE_COPIES)
        execute("CREATE INDEX by_id ON posts(id, scope, thread, n)")
        edited = execute(DROP_EDITED).rowcount
        for link in ("parent", "quoted"):
            execute(FOLLOW_EDITS.format(link=link))
        threadless = execute(DROP_NO_THREAD).rowcount
        execute(DROP_REPOSTS)
        execute(SEPARATE_FILES)
        original = self._link()
        counts = execute("SELECT origin, count(*) FROM kept JOIN posts USING (n) GROUP BY origin")
        kept = Counter(dict(counts))
        yield LeftOut("earlier versions of edited posts", edited)
        yield LeftOut("reposts", reposts := self.reposts - kept[Origin.REPOST])
        yield LeftOut("duplicates", self.count - kept.total() - reposts - edited)
        for _, rows in groupby(execute(IN_READING_ORDER), key=lambda row: row[0]):
            group = list(islice(rows, ordering.MAX_THREAD_POSTS + 1))
            nodes = {n: PostNode(_entry(body)) for _, n, _, _, body in group}
            for _, n, parent, quoted, _ in group:
                nodes[n].parent, nodes[n].quoted = nodes.get(original[parent]), nodes.get(original[quoted])
                entry, post = nodes[n].entry, nodes[n].entry.post
                if threadless and entry.thread in NO_ID:
                    entry.thread = None
                if not parent and post.parent in NO_ID:
                    post.parent = None
                if not quoted and post.quoted in NO_ID:
                    post.quoted = None
                if entry.numbered and len(self.files) > 1:
                    post.id = f"{Path(entry.source).name}:{post.id}"
            try:
                document = build_document(list(nodes.values()))
            except InputError as fault:
                yield fault
                yield LeftOut("posts in faulty threads", len(nodes) - 1)  # the fault itself counts as one
                continue
            if len(nodes) == 1 and not document.posts[0].text.strip() and not document.posts[0].author:
                yield LeftOut("records without text or author")
            else:
                document.id = self._unique(document.id)
                yield document

    def _link(self) -> "array[int]":
        """Fill `kept` with each distinct post, its links and its thread. Return each row's first copy."""
        original = array("i", range(self.count + 1))
        union_find = array("i", original)

        def find_root(n: int) -> int:
            while union_find[n] != n:
                union_find[n] = union_find[union_find[n]]
                n = union_find[n]
            return n

        def join(one: int, other: int) -> None:
            union_find[find_root(one)] = find_root(other)

        for row in map(StoredPost._make, self.database.execute("SELECT * FROM posts ORDER BY n")):
            # Tables of Reddit comments give the id as "abc", but a parent as "t1_abc".
            bare_parent = row.parent and short_id(row.parent, "reddit")
            parent = self._find(row.parent, row) or self._find(bare_parent, row)
            quoted = self._find(row.quoted, row, any_thread=True)
            place = (row.scope, row.thread)
            content = (row.id, row.fingerprint, parent and parent.fingerprint)
            original[row.n] = self._first(row.n, "post", *place, *content)
            join(row.n, original[row.n])
            if original[row.n] != row.n:
                continue
            for linked in filter(None, (parent, quoted)):
                join(row.n, linked.n)
            if row.thread:
                join(row.n, self._first(row.n, "thread", max(row.scope, 0), row.thread))
            if row.parent and not parent and row.parent not in NO_ID:
                join(row.n, self._first(row.n, "missing", *place, row.parent))
            kept = (row.n, parent.n if parent else 0, quoted.n if quoted else 0, self._sort_key(row))
            self.database.execute("INSERT INTO kept VALUES (?, ?, ?, ?, 0)", kept)
        self.database.create_function("find_root", 1, find_root)
        self.database.execute("UPDATE kept SET root = find_root(n)")
        return original

    def _find(self, name: str | None, row: StoredPost, any_thread: bool = False) -> StoredPost | None:
        """Find the post that a row refers to. Prefer the row's thread, and there the nearest above."""
        if name is None:
            return None
        select, place = "SELECT * FROM posts WHERE id = ? AND scope = ?", (name, row.scope, row.thread)
        queries: list[tuple[str, tuple[object, ...]]] = [
            (f"{select} AND thread = ? AND n <= ? ORDER BY n DESC LIMIT 1", (*place, row.n)),
            (f"{select} AND thread = ? ORDER BY n LIMIT 1", place),
        ]
        for scope in dict.fromkeys((row.scope, max(row.scope, 0))):
            if any_thread or row.platform or not row.thread:
                queries.append((f"{select} LIMIT 2", (name, scope)))  # accepted only if the two are alike
            queries.append((f"{select} AND thread IN (?, '') LIMIT 1", (name, scope, row.thread)))
        for query, values in queries:
            found = [StoredPost._make(each) for each in self.database.execute(query, values)]
            if found and found[0].fingerprint == found[-1].fingerprint:
                return found[0]
        return None

    def _first(self, n: int, *key: object) -> int:
        """Record row `n` under this key, unless an earlier row has it. Return the row that has it."""
        if self.database.execute("INSERT OR IGNORE INTO firsts VALUES (?, ?)", (repr(key), n)).rowcount:
            return n
        return int(self.database.execute("SELECT n FROM firsts WHERE key = ?", (repr(key),)).fetchone()[0])

    def _sort_key(self, row: StoredPost) -> str:
        """Order threads by id, and first by file where ids are local to a file."""
        if self.in_input_order:
            return f"{row.n:012}"
        name = natural_key(short_id(row.thread or row.id, row.platform))
        return f"{abs(row.scope):09}\1{name}\1{row.fingerprint.hex()}"

    def _unique(self, name: str) -> str:
        """Return a thread's id, with "~2", "~3" and so on added if earlier threads have it."""
        execute, key = self.database.execute, (repr(("document", name)),)
        if execute("INSERT OR IGNORE INTO firsts VALUES (?, 1)", key).rowcount:
            return name
        execute("UPDATE firsts SET n = n + 1 WHERE key = ?", key)
        return self._unique(f"{name}~{execute('SELECT n FROM firsts WHERE key = ?', key).fetchone()[0]}")


def _entry(body: str) -> Entry:
    fields, *rest = json.loads(body)
    return Entry(Post(*fields), *rest)
