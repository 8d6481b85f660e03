"""Telegram Desktop's JSON export, of one chat or of all."""

from collections.abc import Iterator

from evocoref.document import Post
from evocoref.formats.entries import (
    Entry,
    Record,
    author_of,
    columns_of,
    dig,
    id_of,
    name_of,
    records,
    text_of,
    time_of,
)
from evocoref.formats.tally import LeftOut

NAME = "Telegram"


def recognises(record: Record) -> bool:
    if any(isinstance(dig(record, own, "list"), list) for own in ("chats", "left_chats")):
        return True
    first = next(iter(records(record.get("messages"))), {})
    return "type" in record and first.get("type") in ("message", "service") and "text" in first


def read(record: Record) -> Iterator[Entry | LeftOut]:
    chats = [record, *records(dig(record, "chats", "list")), *records(dig(record, "left_chats", "list"))]
    for chat in chats:
        name, messages = text_of(chat.get("id") or chat.get("name")), records(chat.get("messages"))
        # In a forum, every message of a topic replies to the notice that opened it.
        notices = {name_of(own.get("id")) for own in messages if own.get("type") == "service"}
        for message in messages:
            yield (
                LeftOut("service messages")
                if message.get("type") == "service"
                else _entry(message, name, notices)
            )


def _entry(message: Record, chat: str, notices: set[str | None]) -> Entry:
    """Ids restart in each chat, so they keep the chat's until the thread is built."""
    parts = text if isinstance(text := message.get("text"), list) else [text]
    parent, elsewhere = name_of(message.get("reply_to_message_id")), name_of(message.get("reply_to_peer_id"))
    parent_chat = elsewhere.removeprefix("channel") if elsewhere else chat
    post = Post(
        f"{chat}/{id_of(message.get('id'))}",
        "".join(text_of(own.get("text") if isinstance(own, dict) else own) for own in parts),
        parent=f"{parent_chat}/{parent}" if parent and (elsewhere or parent not in notices) else None,
        author=author_of(message.get("from") or message.get("from_id")),
    )
    time = time_of(message.get("date_unixtime") or message.get("date"))
    post.columns = columns_of(time, forwarded_from=message.get("forwarded_from"))
    return Entry(post, None, time, "telegram", account=text_of(message.get("from_id")))
