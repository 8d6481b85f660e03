"""Telegram Desktop's JSON export, of one chat or of all."""

import re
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
KINDS = ("message", "service")


def recognises(record: Record) -> bool:
    if any(isinstance(dig(record, own, "list"), list) for own in ("chats", "left_chats")):
        return True
    first = next((own for own in records(record.get("messages")) if "text" in own), {})
    is_old = "type" in record and first.get("type") in KINDS and not {"from", "actor"}.isdisjoint(first)
    return is_old or _is_message(first) or _is_message(record)


def _is_message(record: Record) -> bool:
    return record.get("type") in KINDS and not {"text_entities", "date_unixtime"}.isdisjoint(record)


def read(record: Record) -> Iterator[Entry | LeftOut]:
    chats = [record, *records(dig(record, "chats", "list")), *records(dig(record, "left_chats", "list"))]
    for chat in [{"messages": [record]}] if _is_message(record) else chats:
        name, messages = text_of(chat.get("id") or chat.get("name")), records(chat.get("messages"))
        # In a forum, every message of a topic replies to the notice that opened it.
        notices = {name_of(own.get("id")) for own in messages if own.get("type") == "service"}
        for message in messages:
            is_notice = message.get("type") in ("service", "unsupported")
            yield LeftOut("service messages") if is_notice else _entry(message, name, notices)


def _entry(message: Record, chat: str, notices: set[str | None]) -> Entry:
    """Ids restart in each chat, so they keep the chat's, if it is known, until the thread is built."""
    parts = text if isinstance(text := message.get("text"), list) else [text]
    parent, elsewhere = name_of(message.get("reply_to_message_id")), name_of(message.get("reply_to_peer_id"))
    prefix = f"{chat}/" if chat else ""
    parent_prefix = f"{re.sub('^(channel|chat|user)', '', elsewhere)}/" if elsewhere else prefix
    post = Post(
        prefix + id_of(message.get("id")),
        "".join(text_of(own.get("text") if isinstance(own, dict) else own) for own in parts),
        parent=parent_prefix + parent if parent and (elsewhere or parent not in notices) else None,
        author=author_of(message.get("from") or message.get("from_id")),
    )
    time = time_of(message.get("date_unixtime") or message.get("date"))
    post.columns = columns_of(time, forwarded_from=message.get("forwarded_from"))
    return Entry(post, None, time, "telegram" if chat else "", account=text_of(message.get("from_id")))
