"""Discord: the JSON of DiscordChatExporter, and messages of the API."""

import re
from collections.abc import Iterator, Mapping

from evocoref.document import Post
from evocoref.formats.entries import (
    Copy,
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

NAME = "Discord"
# What people write, by the exporter's names and the API's numbers. The rest tell of joins, pins and the like.
WRITTEN = ("", "Default", "Reply", "0", "19", "20", "23")
FORWARD = ("Forward", "1")


def recognises(record: Record) -> bool:
    is_export = isinstance(record.get("guild"), Mapping) and isinstance(record.get("messages"), list)
    return is_export or (
        "channel_id" in record and "content" in record and dig(record, "author", "username") is not None
    )


def read(record: Record) -> Iterator[Entry | LeftOut]:
    channel_type, previous = text_of(dig(record, "channel", "type")), None
    for message in records(record["messages"]) if "messages" in record else [record]:
        if text_of(message.get("type")) not in WRITTEN:
            yield LeftOut("service messages")
            continue
        entries = [entry := _entry(message, Copy.FULL)]
        if channel_type.endswith("Thread"):  # or a forum's post: one conversation, whose turns seldom reply
            entry.thread = name_of(dig(record, "channel", "id"))
            entry.post.parent, previous = entry.post.parent or previous, entry.post.id
        # A forward has no words of its own, and the copy that it carries names no author.
        snapshots = (own.get("message") for own in records(message.get("message_snapshots")))
        for copy in records([message.get("forwardedMessage"), *snapshots]):
            if entry.post.quoted:
                entries.append(_entry({**copy, "id": entry.post.quoted}, Copy.REPOST))
        entries += [_entry(parent, Copy.EMBEDDED) for parent in records([message.get("referenced_message")])]
        for entry in entries:
            entry.privacy = Privacy.PRIVATE_FILE if channel_type.startswith("Direct") else Privacy.PUBLIC
            yield entry


def _entry(message: Record, copy: Copy) -> Entry:
    author, reference = message.get("author"), message.get("reference") or message.get("message_reference")
    other = name_of(dig(reference, "messageId") or dig(reference, "message_id"))
    forwards = text_of(dig(reference, "type")) in FORWARD
    names = {name_of(own.get("id")): _user_name(own) for own in records(message.get("mentions"))}
    text = text_of(message.get("content"))
    text = re.sub(r"<@!?(\d+)>", lambda found: f"@{names.get(found[1]) or found[1]}", text)
    post = Post(
        id_of(message.get("id")),
        re.sub(r"(?ms)^>>> (.*)", lambda rest: quoted_lines(rest[1]), text),
        parent=None if forwards else other,
        author=_user_name(author),
        quoted=other if forwards else None,
        author_name=name_of(dig(author, "nickname") or dig(author, "global_name")),
    )
    time = time_of(message.get("timestamp"))
    post.columns = columns_of(time)
    return Entry(post, None, time, "discord", copy, account=text_of(dig(author, "id")))


def _user_name(user: object) -> str | None:
    return author_of(dig(user, "username") or dig(user, "name"))
