"""Reading Discord's messages, from DiscordChatExporter's JSON or from the API."""

import re
from collections.abc import Iterator, Mapping

from evocoref.formats.entries import Entry, Origin, Privacy, Record, dig, platform_entry, records, text_of
from evocoref.formats.platforms.markup import quoted_lines
from evocoref.formats.tally import LeftOut

NAME = "Discord"
# Types of message, by the exporter's names and the API's numbers. Other types announce joins, pins and so on.
WRITTEN_BY_USERS = ("", "Default", "Reply", "0", "19", "20", "23")
FORWARD = ("Forward", "1")


def recognises(record: Record) -> bool:
    is_export = isinstance(record.get("guild"), Mapping) and isinstance(record.get("messages"), list)
    return is_export or ({"channel_id", "content"} <= record.keys() and bool(dig(record, "author.username")))


def read(record: Record) -> Iterator[Entry | LeftOut]:
    channel_type, previous = text_of(dig(record, "channel.type")), None
    for message in records(record.get("messages", record)):
        if text_of(message.get("type")) not in WRITTEN_BY_USERS:
            yield LeftOut("service messages")
            continue
        entries = [entry := _entry(message, Origin.DIRECT)]
        if channel_type.endswith("Thread"):  # a thread or forum post is one conversation, with few replies
            entry.thread = text_of(dig(record, "channel.id")) or None
            entry.post.parent, previous = entry.post.parent or previous, entry.post.id
        if entry.post.quoted:  # a forward carries a copy of the message, without its id or author
            snapshots = (snapshot.get("message") for snapshot in records(message.get("message_snapshots")))
            copies = records(message.get("forwardedMessage"), *snapshots)
            entries += [_entry({**copy, "id": entry.post.quoted}, Origin.REPOST) for copy in copies]
        entries += [_entry(parent, Origin.EMBEDDED) for parent in records(message.get("referenced_message"))]
        for entry in entries:
            entry.privacy = Privacy.PRIVATE_FILE if channel_type.startswith("Direct") else Privacy.PUBLIC
            yield entry


def _entry(message: Record, origin: Origin) -> Entry:
    reference = dig(message, "reference", "message_reference")
    link = "quoted" if text_of(dig(reference, "type")) in FORWARD else "parent"
    users = records(message.get("mentions"))
    names = {text_of(user.get("id")): dig(user, "username", "name") for user in users}
    text = text_of(message.get("content"))
    text = re.sub(r"<@!?(\d+)>", lambda found: f"@{text_of(names.get(found[1])) or found[1]}", text)
    return platform_entry(
        "discord",
        origin,
        id=message.get("id"),
        text=re.sub(r"(?ms)^>>> (.*)", lambda quotation: quoted_lines(quotation[1]), text),
        unmarked_text=text,
        author=dig(message, "author.username", "author.name"),
        author_name=dig(message, "author.nickname", "author.global_name"),
        account=dig(message, "author.id"),
        time=message.get("timestamp"),
        **{link: dig(reference, "messageId", "message_id")},
    )
