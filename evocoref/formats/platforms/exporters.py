"""Tables of the tools that collect posts. Their rows are read as any others, and then mended."""

import json
import re
from collections.abc import Callable, Collection, Set
from functools import lru_cache
from typing import NamedTuple

from evocoref.formats.entries import BadPost, Entry, author_of, name_of, records, repost_of, unescape
from evocoref.formats.platforms import reddit
from evocoref.formats.tally import LeftOut

Row = dict[str, str]
SUBMISSION_COLUMNS = frozenset({"num_comments", "comms_num", "upvote_ratio"})
TWARC_COLUMNS = frozenset({"referenced_tweets_replied_to_id", "twarc_url", "twarc_version"})


class Exporter(NamedTuple):
    name: str
    mend_plain: Callable[[Entry, Row], Entry | LeftOut]

    def mend(self, entry: Entry, row: Row) -> Entry | LeftOut:
        return self.mend_plain(entry, {_plain(name): cell for name, cell in row.items()})


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    """People retype "parent_id" as "Parent Id", and R makes it "parent.id"."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def exporter_of(header: Collection[str], text_column: str) -> Exporter | None:
    names = set(map(_plain, header))
    is_reddit = "selftext" in names or {"link_id", "parent_id"} <= names or _are_submissions(names)
    if is_reddit and text_column.lower() in ("body", "selftext"):
        return Exporter(reddit.NAME, _reddit)
    if {"conversation_id", "author_username"} <= names or names & TWARC_COLUMNS:
        return Exporter("twarc", _twarc)
    return Exporter("4CAT", _four_cat) if {"thread_id", "body", "is_retweet"} <= names else None


def _are_submissions(names: Set[str]) -> bool:
    """Scripts for PRAW often call a submission's text "body"."""
    of_comments = names & {"selftext", "parent_id", "comment_id"}
    return {"title", "body"} <= names and bool(names & SUBMISSION_COLUMNS) and not of_comments


def _reddit(entry: Entry, cells: Row) -> Entry:
    if _are_submissions(cells.keys()):
        cells["selftext"] = cells.pop("body")
    filled = {name: value for name, value in cells.items() if value.strip().lower() not in ("", "nan", "na")}
    texts = dict.fromkeys(cells.keys() & {"body", "title", "selftext"}, "")
    own = reddit.entry_of(texts | {"id": entry.post.id} | filled)
    for name in [name for name in entry.post.columns if name.lower() in ("title", "selftext")]:
        del entry.post.columns[name]
    if entry.numbered:  # a row's number is no id of Reddit's
        entry.post.text = own.post.text
        return entry
    own.post.columns, own.post.lang = entry.post.columns, entry.post.lang
    own.post.author, own.time = own.post.author or entry.post.author, entry.time
    return own


def _twarc(entry: Entry, row: Row) -> Entry:
    entry.post.text = unescape(entry.post.text.replace("\\n", "\n"))
    entry.post.author_name = entry.post.author_name or row.get("author_name") or None
    if links := row.get("referenced_tweets", "").strip():  # early releases kept them in one cell, as JSON
        try:
            ids = {link.get("type"): name_of(link.get("id")) for link in records(json.loads(links))}
        except (ValueError, TypeError, RecursionError):
            raise BadPost('the cell "referenced_tweets" is not JSON. Export it again') from None
        if original := ids.get("retweeted"):
            return repost_of(original, entry.post.text, entry.post.lang, "repost")
        entry.post.parent = entry.post.parent or ids.get("replied_to")
        entry.post.quoted = entry.post.quoted or ids.get("quoted")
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
