"""Tables of the tools that collect posts. Their rows are read as any others, and then mended."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from evocoref.formats.entries import Entry, author_of, unescape
from evocoref.formats.platforms import reddit
from evocoref.formats.tally import LeftOut

Row = Mapping[str, str]


class Exporter(NamedTuple):
    name: str
    mend: Callable[[Entry, Row], Entry | LeftOut]


def exporter_of(names: Collection[str]) -> Exporter | None:
    if "id" in names and ("selftext" in names or {"body", "link_id", "parent_id"} <= set(names)):
        return Exporter(reddit.NAME, _reddit)
    if {"conversation_id", "author.username"} <= set(names) or "referenced_tweets.replied_to.id" in names:
        return Exporter("twarc", _twarc)
    return Exporter("4CAT", _four_cat) if {"thread_id", "body", "is_retweet"} <= set(names) else None


def _reddit(entry: Entry, row: Row) -> Entry:
    filled = {name: value for name, value in row.items() if value.strip().lower() not in ("", "nan", "na")}
    own = reddit.entry_of(dict.fromkeys(row.keys() & {"body", "title", "selftext"}, "") | filled)
    columns = {name: value for name, value in entry.post.columns.items() if name not in ("title", "selftext")}
    own.post.columns, own.post.lang = columns, entry.post.lang
    own.post.author, own.time = own.post.author or entry.post.author, entry.time
    return own


def _twarc(entry: Entry, row: Row) -> Entry:
    entry.post.text = unescape(entry.post.text.replace("\\n", "\n"))
    entry.post.author_name = entry.post.author_name or row.get("author.name") or None
    return entry


def _four_cat(entry: Entry, row: Row) -> Entry | LeftOut:
    """It names a reply's conversation and addressee, but not its parent. The first post stands in."""
    post = entry.post
    if row.get("is_retweet") == "yes":
        return LeftOut("reposts")
    if not post.parent and entry.thread not in (None, post.id):
        post.parent, post.addressee = (
            entry.thread,
            author_of(row.get("replied_author") or row.get("replied_user")),
        )
    post.text = unescape(post.text)
    return entry
