"""The JSON of Facebook's "Download your information": its owner's comments and posts, and chats.

It has no ids and no links, so a post is known by its time, and only a chat makes a thread.
"""

from collections.abc import Iterator, Mapping

from evocoref.document import Post
from evocoref.formats.entries import Entry, Record, author_of, columns_of, records, text_of, time_of
from evocoref.formats.tally import LeftOut

NAME = "Facebook's download"
LISTS = ("comments_v2", "group_comments_v2", "group_posts_v2")
# A post that only shares a link or a photo has none of its own words.
PARTS = frozenset({"comment", "post", "update_timestamp"})


def recognises(record: Record) -> bool:
    return _is_activity(record) or _is_chat(record) or any(isinstance(record.get(own), list) for own in LISTS)


def _is_activity(record: Record) -> bool:
    if "timestamp" not in record or not record.keys() <= {
        "timestamp",
        "data",
        "title",
        "attachments",
        "tags",
    }:
        return False
    parts = records(record.get("data"))
    is_wordless = "attachments" in record and not any(parts)
    return is_wordless or any(own and own.keys() <= PARTS for own in parts)


def _is_chat(record: Record) -> bool:
    first = next(iter(records(record.get("messages"))), {})
    return "participants" in record and "sender_name" in first and "timestamp_ms" in first


def read(record: Record) -> Iterator[Entry | LeftOut]:
    if _is_chat(record):
        chat = _decoded(record.get("thread_path") or record.get("title")) or "chat"
        for own in records(record["messages"]):
            moment = text_of(own.get("timestamp_ms"))
            yield _entry(moment, own.get("content"), own.get("sender_name"), moment[:-3], chat)
        return
    for item in (
        [record] if _is_activity(record) else [own for key in LISTS for own in records(record.get(key))]
    ):
        moment, parts = text_of(item.get("timestamp")), records(item.get("data"))
        found = [(own["post"], None) for own in parts if own.get("post")]
        comments = (own["comment"] for own in parts if isinstance(own.get("comment"), Mapping))
        found += [(own["comment"], own.get("author")) for own in comments if own.get("comment")]
        for text, author in found:
            entry = _entry(moment, text, author, moment)
            entry.post.columns["title"] = _decoded(item.get("title"))  # says what it answers, in prose
            yield entry
        if not found:
            yield LeftOut("posts that hold only a picture or a link")


def _entry(name: str, text: object, author: object, seconds: str, thread: str | None = None) -> Entry:
    post = Post(name or "0", _decoded(text), author=author_of(_decoded(author)))
    post.columns = columns_of(time := time_of(seconds))
    return Entry(post, thread, time)


def _decoded(value: object) -> str:
    """Facebook escapes each byte of UTF-8 as a character of its own, so that "é" arrives as "Ã©"."""
    text = text_of(value)
    try:
        return text.encode("latin-1").decode("utf-8")
    except UnicodeError:  # someone has mended the file already
        return text
