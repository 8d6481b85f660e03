"""Reading Facebook's "Download your information": its owner's posts, comments and chats.

It has no ids and no links, so a post's time serves as its id, and only a chat makes a thread.
"""

from collections.abc import Iterator

from evocoref.formats.entries import Entry, Privacy, Record, dig, platform_entry, records, text_of
from evocoref.formats.tally import LeftOut

NAME = "Facebook's download"
ACTIVITY_LISTS = ("comments_v2", "group_comments_v2", "group_posts_v2")
ACTIVITY_KEYS = frozenset({"timestamp", "data", "title", "attachments", "tags"})
DATA_KEYS = frozenset({"comment", "post", "update_timestamp", "backdated_timestamp"})


def recognises(record: Record) -> bool:
    has_list = any(isinstance(record.get(key), list) for key in ACTIVITY_LISTS)
    return has_list or _is_activity(record) or _is_chat(record)


def _is_activity(record: Record) -> bool:
    if "timestamp" not in record or not record.keys() <= ACTIVITY_KEYS:
        return False
    parts = records(record.get("data"))
    is_wordless = not any(parts) and not record.keys().isdisjoint(("attachments", "title"))
    return is_wordless or any(part and part.keys() <= DATA_KEYS for part in parts)


def _is_chat(record: Record) -> bool:
    """Recognise a chat of Messenger or Instagram. One with end-to-end encryption has a "threadName"."""
    has_senders = any("sender_name" in message for message in records(record.get("messages")))
    return {"participants", "messages"} <= record.keys() and (has_senders or "threadName" in record)


def read(record: Record) -> Iterator[Entry | LeftOut]:
    if _is_chat(record):
        for message in records(record["messages"]):
            time = text_of(dig(message, "timestamp_ms", "timestamp"))
            sender = dig(message, "sender_name", "senderName")
            entry = _entry(time, time[:-3], dig(message, "content", "text"), sender)
            entry.thread = _decoded(dig(record, "thread_path", "title", "threadName")) or "chat"
            entry.privacy = Privacy.PRIVATE_FILE
            yield entry
        return
    for activity in [record] if _is_activity(record) else records(*map(record.get, ACTIVITY_LISTS)):
        time = text_of(activity.get("timestamp"))
        parts = [part for part in records(activity.get("data")) if dig(part, "post", "comment.comment")]
        for part in parts:
            entry = _entry(time, time, dig(part, "post", "comment.comment"), dig(part, "comment.author"))
            entry.post.columns["title"] = _decoded(activity.get("title"))  # "Ana commented on Bo's post."
            yield entry
        if not parts:
            yield LeftOut("posts that hold only a picture or a link")


def _entry(post_id: str, seconds: str, text: object, author: object) -> Entry:
    return platform_entry("", id=post_id or "0", text=_decoded(text), author=_decoded(author), time=seconds)


def _decoded(value: object) -> str:
    """Undo Facebook's escaping of each UTF-8 byte as a character, by which "é" arrives as "Ã©"."""
    text = text_of(value)
    try:
        return text.encode("latin-1").decode("utf-8")
    except UnicodeError:  # the text was not escaped in this way
        return text
