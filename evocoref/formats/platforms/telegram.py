"""Reading Telegram Desktop's JSON export, of one chat or of all."""

import re
from collections.abc import Iterator, Mapping

from evocoref.formats.entries import Entry, Privacy, Record, dig, id_of, platform_entry, records, text_of
from evocoref.formats.platforms.markup import quoted_lines
from evocoref.formats.tally import LeftOut

NAME = "Telegram"
KINDS = ("message", "service")
CHAT_LISTS = ("chats.list", "left_chats.list")
PRIVATE_CHATS = ("personal_chat", "saved_messages", "bot_chat", "replies", "verification_codes")
BLOCK_LISTS = ("blocks", "items", "rows", "cells")  # of a rich message


def recognises(record: Record) -> bool:
    has_chats = any(isinstance(dig(record, path), list) for path in CHAT_LISTS)
    messages = records(record.get("messages"))
    first = next((message for message in messages if "text" in message or "rich_message" in message), {})
    is_old_export = "type" in record and first.get("type") in KINDS and ("from" in first or "actor" in first)
    return has_chats or is_old_export or _is_message(first) or _is_message(record)


def _is_message(record: Record) -> bool:
    return record.get("type") in KINDS and not {"text_entities", "date_unixtime"}.isdisjoint(record)


def read(record: Record) -> Iterator[Entry | LeftOut]:
    chats = records(record, *(dig(record, path) for path in CHAT_LISTS))
    for chat in [{"messages": [record]}] if _is_message(record) else chats:
        messages = records(chat.get("messages"))
        # In a forum, every message of a topic replies to the notice that opened it.
        notices = {_number(message.get("id")) for message in messages if message.get("type") == "service"}
        for message in messages:
            if message.get("type") in ("service", "unsupported"):
                yield LeftOut("service messages")
                continue
            entry = _entry(message, _number(dig(chat, "id", "name")), notices)
            if chat.get("type") in PRIVATE_CHATS:
                entry.privacy = Privacy.PRIVATE_FILE if chat is record else Privacy.PRIVATE_PART
            yield entry


def _entry(message: Record, chat: str, notices: set[str]) -> Entry:
    """Read a message. Ids restart in each chat, so they are prefixed with the chat's id for now."""
    writer = "forwarded_from" if "forwarded_from" in message else "from"
    parent, other_chat = _number(message.get("reply_to_message_id")), text_of(message.get("reply_to_peer_id"))
    prefix = f"{chat}/" if chat else ""
    parent_prefix = f"{re.sub('^(channel|chat|user)', '', other_chat)}/" if other_chat else prefix
    parts = text if isinstance(text := message.get("text"), list) else []
    forward = {"forwarded_from": message.get("forwarded_from"), "forwarded_by": message.get("from")}
    return platform_entry(
        "telegram" if chat else "",
        id=prefix + id_of(_number(message.get("id"))),
        text=_text(text) or _text(message.get("rich_message")),
        unmarked_text="".join(_text(dig(part, "text") or part) for part in parts) or None,
        parent=parent_prefix + parent if parent and (other_chat or parent not in notices) else None,
        author=dig(message, writer, f"{writer}_id"),
        account=message.get(f"{writer}_id"),
        time=dig(message, "date_unixtime", "date"),
        columns={} if writer == "from" else forward,
    )


def _number(value: object) -> str:
    return text_of(value).removesuffix(".0")  # pandas writes ids as floats if their column has gaps


def _text(part: object) -> str:
    """Return the words of a string, of a list of parts, or of a block of a rich message."""
    if isinstance(part, list):
        text, after_quotation = "", False
        for inner in part:
            words, is_quotation = _text(inner), dig(inner, "type") == "blockquote"
            # A quotation must stand on separate lines, and the export may have no line break around it.
            if (is_quotation or after_quotation) and text and words and "\n" not in (text[-1], words[0]):
                text += "\n"
            text, after_quotation = text + words, is_quotation
        return text
    if not isinstance(part, Mapping):
        return text_of(part)
    blocks = records(*map(part.get, BLOCK_LISTS))
    text = "\n\n".join(filter(None, map(_text, [part.get("title"), part.get("text"), *blocks])))
    text = quoted_lines(text) if part.get("type") in ("blockquote", "quote") else text
    return "\n\n".join(filter(None, [text, _text(part.get("caption"))]))
