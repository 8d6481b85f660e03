"""The JSON of Facebook's "Download your information": its owner's comments and posts, and chats.

It has no ids and no links, so a post is known by its time, and only a chat makes a thread.
"""

from collections.abc import Iterator, Mapping

from evocoref.document import Post
from evocoref.formats.entries import Entry, Privacy, Record, author_of, columns_of, records, text_of, time_of
from evocoref.formats.tally import LeftOut

NAME = "Facebook's download"
ACTIVITY_KEYS = frozenset({"timestamp", "data", "title", "attachments", "tags"})
LISTS = ("comments_v2", "group_comments_v2", "group_posts_v2")
# A post that only shares a link or a photo has none of its own words.
PARTS = frozenset({"comment", "post", "update_timestamp", "backdated_timestamp"})


def recognises(record: Record) -> bool:
    return _is_activity(record) or _is_chat(record) or any(isinstance(record.get(own), list) for own in LISTS)


def _is_activity(record: Record) -> bool:
    if "timestamp" not in record or not record.keys() <= ACTIVITY_KEYS:
        return False
    parts = records(record.get("data"))
    is_wordless = not any(parts) and not record.keys().isdisjoint(("attachments", "title"))
    return is_wordless or any(part and part.keys() <= PARTS for part in parts)


def _is_chat(record: Record) -> bool:
    """Whether it is a chat of Messenger or Instagram. One with end-to-end encryption has other keys."""
    has_senders = any("sender_name" in message for message in records(record.get("messages")))
    return {"participants", "messages"} <= record.keys() and (has_senders or "threadName" in record)


def read(record: Record) -> Iterator[Entry | LeftOut]:
    if _is_chat(record):
        chat = (
            _decoded(record.get("thread_path") or record.get("title") or record.get("threadName")) or "chat"
        )
        for message in records(record["messages"]):
            moment = text_of(message.get("timestamp_ms") or message.get("timestamp"))
            sender = message.get("sender_name") or message.get("senderName")
            entry = _entry(moment, message.get("content") or message.get("text"), sender, moment[:-3], chat)
            entry.privacy = Privacy.PRIVATE_FILE
            yield entry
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
