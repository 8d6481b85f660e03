"""Telegram Desktop's JSON export, of one chat or of all."""

import re
from collections.abc import Iterator, Mapping

from evocoref.document import Post
from evocoref.formats.entries import (
    Entry,
    Privacy,
    Record,
    author_of,
    columns_of,
    dig,
    id_of,
    name_of,
    quoted_lines,
    records,
    text_of,
    time_of,
)
from evocoref.formats.tally import LeftOut

NAME = "Telegram"
KINDS = ("message", "service")
PRIVATE_CHATS = ("personal_chat", "saved_messages", "bot_chat", "replies", "verification_codes")
BLOCK_LISTS = ("blocks", "items", "rows", "cells")  # of a rich message


def recognises(record: Record) -> bool:
    if any(isinstance(dig(record, own, "list"), list) for own in ("chats", "left_chats")):
        return True
    messages = records(record.get("messages"))
    first = next((message for message in messages if "text" in message or "rich_message" in message), {})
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
            if message.get("type") in ("service", "unsupported"):
                yield LeftOut("service messages")
                continue
            entry = _entry(message, name, notices)
            if chat.get("type") in PRIVATE_CHATS:
                entry.privacy = Privacy.PRIVATE_FILE if chat is record else Privacy.PRIVATE_PART
            yield entry


def _text(part: object) -> str:
    """The words of a text, of a list of its parts, or of a rich message's block."""
    if isinstance(part, list):
        text, after_quotation = "", False
        for inner in part:
            words, is_quotation = _text(inner), dig(inner, "type") == "blockquote"
            # A quotation has lines of its own, with or without line breaks around it.
            if (is_quotation or after_quotation) and text and words and "\n" not in (text[-1], words[0]):
                text += "\n"
            text, after_quotation = text + words, is_quotation
        return text
    if not isinstance(part, Mapping):
        return text_of(part)
    blocks = [block for key in BLOCK_LISTS for block in records(part.get(key))]
    text = "\n\n".join(filter(None, map(_text, [part.get("title"), part.get("text"), *blocks])))
    text = quoted_lines(text) if part.get("type") in ("blockquote", "quote") else text
    return "\n\n".join(filter(None, [text, _text(part.get("caption"))]))


def _entry(message: Record, chat: str, notices: set[str | None]) -> Entry:
    """Ids restart in each chat, so they keep the chat's, if it is known, until the thread is built."""
    sender = "forwarded_from" if "forwarded_from" in message else "from"  # whose "I" it is
    parent, elsewhere = name_of(message.get("reply_to_message_id")), name_of(message.get("reply_to_peer_id"))
    prefix = f"{chat}/" if chat else ""
    parent_prefix = f"{re.sub('^(channel|chat|user)', '', elsewhere)}/" if elsewhere else prefix
    post = Post(
        prefix + id_of(message.get("id")),
        _text(message.get("text")) or _text(message.get("rich_message")),
        parent=parent_prefix + parent if parent and (elsewhere or parent not in notices) else None,
        author=author_of(message.get(sender) or message.get(f"{sender}_id")),
    )
    time = time_of(message.get("date_unixtime") or message.get("date"))
    forwarded_by = None if sender == "from" else message.get("from")
    post.columns = columns_of(time, forwarded_from=message.get("forwarded_from"), forwarded_by=forwarded_by)
    return Entry(post, None, time, "telegram" if chat else "", account=text_of(message.get(f"{sender}_id")))
