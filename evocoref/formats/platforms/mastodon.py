"""Reading Mastodon's statuses, from the REST API or from an archive's outbox.json."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from evocoref.formats.entries import Entry, Origin, Privacy, Record, dig, platform_entry, records, text_of
from evocoref.formats.platforms.markup import html_text
from evocoref.formats.tally import LeftOut

NAME = "Mastodon"


def recognises(record: Record) -> bool:
    return _is_status(record) or _is_note(record) or (record.get("type") == "Announce" and "actor" in record)


def _is_status(record: Record) -> bool:
    has_body = "content" in record or ("text" in record and "visibility" in record)
    return has_body and isinstance(record.get("account"), Mapping)


def _is_note(record: Record) -> bool:
    return record.get("type") in ("Note", "Question") and "attributedTo" in record


def read(record: Record, origin: Origin = Origin.DIRECT) -> Iterator[Entry | LeftOut]:
    if _is_note(record):
        yield _note_entry(record)
    elif _is_status(record) and not isinstance(record.get("reblog"), Mapping):
        quoted = dig(record, "quote.quoted_status", "quote.quotedStatus", "quote")  # the last in some forks
        yield _status_entry(record, quoted, origin)
        if isinstance(quoted, Mapping) and _is_status(quoted):
            yield from read(quoted, Origin.EMBEDDED)
    else:
        yield LeftOut("reposts")
        for original in records(record.get("reblog")):
            yield from read(original, Origin.EMBEDDED)


def _status_entry(status: Record, quoted: object, origin: Origin) -> Entry:
    """Read a status of the REST API. JavaScript clients spell its keys in camel case."""
    quoted_id = dig(quoted, "id") or dig(status, "quote.quoted_status_id", "quote.quotedStatusId")
    counts = {"likes": "favourites", "reposts": "reblogs", "reply_count": "replies"}
    entry = platform_entry(
        "mastodon",
        origin,
        id=status.get("id"),
        parent=dig(status, "in_reply_to_id", "inReplyToId"),
        quoted=quoted_id,
        author=dig(status, "account.username", "account.acct"),  # "@name" in a text omits the server
        author_name=dig(status, "account.display_name", "account.displayName"),
        account=dig(status, "account.acct"),
        lang=status.get("language"),
        time=dig(status, "created_at", "createdAt"),
        columns={name: dig(status, f"{key}_count", f"{key}Count") for name, key in counts.items()},
        **_texts(status, dig(status, "spoiler_text", "spoilerText"), bool(quoted_id)),
    )
    entry.privacy = Privacy.PRIVATE_PART if status.get("visibility") == "direct" else Privacy.PUBLIC
    return entry


def _note_entry(note: Record) -> Entry:
    """Read a post in ActivityPub, where ids and authors are addresses."""
    # A newer account's address ends in a number, but the pages of its posts still show its name.
    name_in_page = re.search(r"/@([^/]+)/", str(note.get("url")))
    entry = platform_entry(
        "mastodon",
        id=note.get("id"),
        parent=note.get("inReplyTo"),
        quoted=note.get("quote"),
        author=name_in_page[1] if name_in_page else text_of(note["attributedTo"]).rpartition("/")[2],
        account=note["attributedTo"],
        lang=[lang for contents in records(note.get("contentMap")) for lang in contents],
        time=note.get("published"),
        columns={"likes": dig(note, "likes.totalItems"), "reposts": dig(note, "shares.totalItems")},
        **_texts(note, note.get("summary"), bool(note.get("quote"))),
    )
    is_direct = note.get("to") and not re.search("Public|followers", str([note["to"], note.get("cc")]))
    entry.privacy = Privacy.PRIVATE_PART if is_direct else Privacy.PUBLIC
    return entry


def _texts(record: Record, content_warning: object, has_quote: bool) -> dict[str, Any]:
    """Return a post's `text` and `unmarked_text`. A deleted status has "text" in place of "content"."""
    html = text_of(record.get("content"))
    parts = text_of(content_warning), html_text(html, has_quote) or text_of(record.get("text"))
    text = "\n\n".join(filter(None, parts))
    return {"text": text, "unmarked_text": re.sub("(?m)^> ", "", text) if "<blockquote" in html else None}
