"""Tables of the tools that collect posts. Their rows are read as any others, and then mended."""

import json
import re
from collections.abc import Callable, Collection, Set
from functools import lru_cache
from typing import NamedTuple

from evocoref.formats.entries import (
    BadPost,
    Entry,
    author_of,
    earlier_versions,
    name_of,
    records,
    repost_of,
    titled,
    unescape,
)
from evocoref.formats.platforms import reddit, twitter
from evocoref.formats.platforms.markup import html_text
from evocoref.formats.tally import LeftOut

Row = dict[str, str]
SUBMISSION_COLUMNS = frozenset({"num_comments", "comms_num", "upvote_ratio"})
TWARC_COLUMNS = frozenset({"referenced_tweets_replied_to_id", "twarc_url", "twarc_version"})
# Each of 4CAT's sources has one of these beside "thread_id" and "body".
FOUR_CAT_COLUMNS = frozenset("unix_timestamp is_retweet replied_to_post account_username image_md5".split())


class Exporter(NamedTuple):
    name: str
    mend: Callable[[Entry, Row], Entry | LeftOut]


def mended(entry: Entry, row: Row, exporter: Exporter | None) -> Entry | LeftOut:
    """A row's post, as its collector meant it. A Reddit comment is known by its parent in any table."""
    is_comment = (entry.post.parent or "").startswith(("t1_", "t3_"))
    if not (exporter or is_comment):
        return entry
    cells = {_plain(name): cell for name, cell in row.items()}
    if exporter and not is_comment:
        return exporter.mend(entry, cells)
    return _reddit(entry, cells | {"body": entry.post.text, "parent_id": entry.post.parent or ""})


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
    if {"thread_id", "body", "chat", "reply_to"} <= names:
        return Exporter("4CAT", _four_cat_telegram)
    return (
        Exporter("4CAT", _four_cat) if {"thread_id", "body"} <= names and names & FOUR_CAT_COLUMNS else None
    )


def _are_submissions(names: Set[str]) -> bool:
    """Scripts for PRAW often call a submission's text "body"."""
    of_comments = names & {"selftext", "parent_id", "comment_id"}
    return {"title", "body"} <= names and bool(names & SUBMISSION_COLUMNS) and not of_comments


def _reddit(entry: Entry, cells: Row) -> Entry:
    if _are_submissions(cells.keys()):
        cells["selftext"] = cells.pop("body")
    filled = {name: value for name, value in cells.items() if value.strip().lower() not in ("", "nan", "na")}
    texts = dict.fromkeys(cells.keys() & {"body", "title", "selftext"}, "")
    found = reddit.entry_of(texts | {"id": entry.post.id} | filled)
    for name in [name for name in entry.post.columns if name.lower() in ("title", "selftext")]:
        del entry.post.columns[name]
    if entry.numbered:  # a row's number is no id of Reddit's
        entry.post.text = found.post.text
        return entry
    found.post.columns, found.post.lang = entry.post.columns, entry.post.lang
    found.post.author = found.post.author or entry.post.author
    found.thread, found.time, found.unread_date = found.thread or entry.thread, entry.time, entry.unread_date
    return found


def _twarc(entry: Entry, row: Row) -> Entry:
    entry.post.text = unescape(entry.post.text.replace("\\n", "\n"))
    entry.post.author = entry.post.author or author_of(row.get("retweeted_username"))
    entry.replaces = earlier_versions(entry.post, re.findall(r"\d+", row.get("edit_history_tweet_ids", "")))
    entry.platform = entry.platform or ("" if entry.numbered else twitter.PLATFORM)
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
    """Most sources name a reply's conversation but not its parent. The first post then stands in."""
    post = entry.post
    if row.get("is_retweet") == "yes":
        return LeftOut("reposts")
    if "replied_to_post" in row:  # Bluesky: ids are at:// addresses and links are pages, which end alike
        addresses = post.id, row["replied_to_post"], row.get("quoted_post", ""), entry.thread or ""
        name, post.parent, post.quoted, entry.thread = (text.rpartition("/")[2] or None for text in addresses)
        post.id = name or post.id
    elif row.keys().isdisjoint(("parent", "parent_id")) and entry.thread not in (None, post.id):
        answered = re.match(r">>(\d+)", post.text)  # as on image boards
        post.parent = post.parent or (answered[1] if answered else entry.thread)
        post.addressee = author_of(row.get("replied_author") or row.get("replied_user"))
    if "is_comment_on_comment" in row:  # TikTok: its "thread" is only the parent
        entry.thread = row.get("post_id")
    text = html_text(post.text) if post.text.startswith("<p>") else unescape(post.text)
    post.text = titled(row.get("subject", "").strip(), text)
    return entry


def _four_cat_telegram(entry: Entry, row: Row) -> Entry:
    """An id opens with its chat's name, which a parent lacks. As in Telegram's JSON, a chat is no thread."""
    post, prefix = entry.post, f"{entry.thread}-"
    if post.id.startswith(prefix):
        post.parent, entry.thread = post.parent and prefix + post.parent.removeprefix(prefix), None
    names = [row.get(f"author_forwarded_from_{part}") for part in ("username", "name", "id")]
    if not any(names):
        names = [row.get("author_username"), post.author_name, post.author]
    post.author, post.author_name = next(filter(None, names), None), names[1] or None
    return entry
