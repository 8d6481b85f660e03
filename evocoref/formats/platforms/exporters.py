"""Correcting rows from the tables of twarc, PRAW and 4CAT, once they are read as any table's are."""

import json
import re
from collections.abc import Callable, Collection, Set
from dataclasses import replace
from functools import lru_cache

from evocoref.formats.entries import BadRecord, Entry, add_title, author_of, name_of, records, repost_entry
from evocoref.formats.platforms import reddit, twitter
from evocoref.formats.platforms.markup import html_text, unescape
from evocoref.formats.tally import LeftOut

Row = dict[str, str]
Correction = Callable[[Entry, Row], Entry | LeftOut]
SUBMISSION_COLUMNS = frozenset({"num_comments", "comms_num", "upvote_ratio"})
TWARC_COLUMNS = frozenset({"referenced_tweets_replied_to_id", "twarc_url", "twarc_version"})
# Each of 4CAT's sources has one of these beside "thread_id" and "body".
FOUR_CAT_COLUMNS = frozenset("unix_timestamp is_retweet replied_to_post account_username image_md5".split())


def exporter_of(header: Collection[str], text_column: str) -> tuple[str, Correction | None]:
    """Recognise the tool that wrote a table. Return its name, and the function that corrects its rows."""
    names = set(map(_snake_case, header))
    is_reddit = "selftext" in names or {"link_id", "parent_id"} <= names or _are_submissions(names)
    if is_reddit and text_column.lower() in ("body", "selftext"):
        return reddit.NAME, _reddit
    if {"conversation_id", "author_username"} <= names or names & TWARC_COLUMNS:
        return "twarc", _twarc
    if {"thread_id", "body", "chat", "reply_to"} <= names:
        return "4CAT", _four_cat_telegram
    return ("4CAT", _four_cat) if {"thread_id", "body"} <= names and names & FOUR_CAT_COLUMNS else ("", None)


def corrected(entry: Entry, row: Row, correct: Correction | None) -> Entry | LeftOut:
    """Correct a row's entry. In any table, a parent such as "t1_abc" marks a Reddit comment."""
    if entry.post.parent and entry.post.parent.startswith(reddit.ID_PREFIXES):
        row, correct = row | {"body": entry.post.text, "parent_id": entry.post.parent}, _reddit
    return correct(entry, {_snake_case(name): cell for name, cell in row.items()}) if correct else entry


@lru_cache(maxsize=1024)
def _snake_case(name: str) -> str:
    """Undo the retyping of a name: people write "parent_id" as "Parent Id", and R as "parent.id"."""
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def _are_submissions(names: Set[str]) -> bool:
    """Recognise submissions whose text is called "body", as many scripts for PRAW call it."""
    of_comments = names & {"selftext", "parent_id", "comment_id"}
    return {"title", "body"} <= names and bool(names & SUBMISSION_COLUMNS) and not of_comments


def _reddit(entry: Entry, cells: Row) -> Entry:
    if _are_submissions(cells.keys()):
        cells["selftext"] = cells.pop("body")
    filled = {name: value for name, value in cells.items() if value.strip().lower() not in ("", "nan", "na")}
    texts = dict.fromkeys(cells.keys() & {"body", "title", "selftext"}, "")
    found = reddit.entry_of(texts | {"id": entry.post.id} | filled)
    post, title_and_text = entry.post, ("title", "selftext")
    post.columns = {name: cell for name, cell in post.columns.items() if name.lower() not in title_and_text}
    if entry.numbered:  # a row number cannot serve as a Reddit id
        return replace(entry, post=replace(post, text=found.post.text, unmarked_text=None))
    post = replace(found.post, columns=post.columns, lang=post.lang, author=found.post.author or post.author)
    return replace(entry, post=post, thread=found.thread or entry.thread, platform=found.platform)


def _twarc(entry: Entry, row: Row) -> Entry:
    entry.post.text = unescape(entry.post.text.replace("\\n", "\n"))
    entry.post.author = entry.post.author or author_of(row.get("retweeted_username"))
    history = re.findall(r"\d+", row.get("edit_history_tweet_ids", ""))
    entry.replaces = twitter.earlier_versions(entry.post.id, history)
    entry.platform = entry.platform or ("" if entry.numbered else twitter.PLATFORM)
    if links := row.get("referenced_tweets", "").strip():  # early releases kept them in one cell, as JSON
        try:
            ids = {link.get("type"): name_of(link.get("id")) for link in records(json.loads(links))}
        except (ValueError, TypeError, RecursionError):
            raise BadRecord('the cell "referenced_tweets" is not JSON. Export it again') from None
        if original := ids.get("retweeted"):
            return repost_entry(original, entry.post.text, entry.post.lang, "repost")
        entry.post.parent = entry.post.parent or ids.get("replied_to")
        entry.post.quoted = entry.post.quoted or ids.get("quoted")
    return entry


def _four_cat(entry: Entry, row: Row) -> Entry | LeftOut:
    """Correct a row of 4CAT. Where a reply names only its conversation, its parent is the first post."""
    post = entry.post
    if row.get("is_retweet") == "yes":
        return LeftOut("reposts")
    if "replied_to_post" in row:  # Bluesky: an at:// id and a link to its page have the same last part
        addresses = post.id, row["replied_to_post"], row.get("quoted_post", ""), entry.thread or ""
        name, post.parent, post.quoted, entry.thread = (text.rpartition("/")[2] or None for text in addresses)
        post.id = name or post.id
    elif row.keys().isdisjoint(("parent", "parent_id")) and entry.thread not in (None, post.id):
        answered = re.match(r">>(\d+)", post.text)  # as on image boards
        post.parent = post.parent or (answered[1] if answered else entry.thread)
        post.addressee = author_of(row.get("replied_author") or row.get("replied_user"))
    if "is_comment_on_comment" in row:  # TikTok: its "thread" is only the parent
        entry.thread = row.get("post_id")
    post.text = html_text(post.text) if post.text.startswith("<p>") else unescape(post.text)
    add_title(post, row.get("subject", "").strip())
    return entry


def _four_cat_telegram(entry: Entry, row: Row) -> Entry:
    """Correct a row from Telegram: an id opens with its chat's name, but a parent does not."""
    post, prefix = entry.post, f"{entry.thread}-"
    if post.id.startswith(prefix):
        post.parent, entry.thread = post.parent and prefix + post.parent.removeprefix(prefix), None
    names = [row.get(f"author_forwarded_from_{part}") for part in ("username", "name", "id")]
    if not any(names):
        names = [row.get("author_username"), post.author_name, post.author]
    post.author, post.author_name = next(filter(None, names), None), names[1] or None
    return entry
