"""Mastodon: statuses of the REST API, alone, in lists or in a context, and an archive's outbox.json."""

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
    language_of,
    name_of,
    records,
    text_of,
    time_of,
)
from evocoref.formats.platforms.markup import html_text
from evocoref.formats.tally import LeftOut

NAME = "Mastodon"


def recognises(record: Record) -> bool:
    return _is_status(record) or _is_note(record) or (record.get("type") == "Announce" and "actor" in record)


def read(record: Record) -> Iterator[Entry | LeftOut]:
    if _is_note(record):
        yield _read_note(record)
    elif not _is_status(record):
        yield LeftOut("reposts")
    pending = [(record, Copy.FULL)] if _is_status(record) else []
    while pending:
        status, copy = pending.pop()
        if isinstance(status.get("reblog"), Mapping):
            pending.append((status["reblog"], Copy.EMBEDDED))
            yield LeftOut("reposts")
            continue
        quote = status.get("quote")
        quoted = _field(quote, "quoted_status") or quote  # some forks put the status itself under "quote"
        pending += [(inner, Copy.EMBEDDED) for inner in records([quoted]) if _is_status(inner)]
        quoted_id = name_of(dig(quoted, "id") or _field(quote, "quoted_status_id"))
        # A deleted status has "text" in place of "content".
        body = html_text(status.get("content"), quoted_id) or text_of(status.get("text"))
        account = status.get("account")
        post = Post(
            id_of(status.get("id")),
            _with_warning(_field(status, "spoiler_text"), body),
            parent=name_of(_field(status, "in_reply_to_id")),
            # A mention shows the user name without its server, so this is what "@name" must match.
            author=author_of(dig(account, "username") or dig(account, "acct")),
            quoted=quoted_id,
            lang=language_of(status.get("language")),
            author_name=name_of(_field(account, "display_name")),
        )
        time = time_of(_field(status, "created_at"))
        likes, reposts, replies = (
            _field(status, f"{own}_count") for own in ("favourites", "reblogs", "replies")
        )
        post.columns = columns_of(time, likes=likes, reposts=reposts, reply_count=replies)
        privacy = Privacy.PRIVATE_PART if status.get("visibility") == "direct" else Privacy.PUBLIC
        yield Entry(
            post, None, time, "mastodon", copy, account=text_of(dig(account, "acct")), privacy=privacy
        )


def _is_status(record: Record) -> bool:
    has_body = "content" in record or ("text" in record and "visibility" in record)
    return has_body and isinstance(record.get("account"), Mapping)


def _is_note(record: Record) -> bool:
    return record.get("type") in ("Note", "Question") and "attributedTo" in record


def _field(record: object, name: str) -> object:
    """JavaScript clients rename in_reply_to_id to inReplyToId."""
    first, *rest = name.split("_")
    return dig(record, name) or dig(record, first + "".join(word.title() for word in rest))


def _read_note(note: Record) -> Entry:
    """A post in ActivityPub, where ids and authors are addresses."""
    quoted, languages = name_of(note.get("quote")), note.get("contentMap")
    # A newer account's address ends in a number, but its posts' pages still show its name.
    shown = re.search(r"/@([^/]+)/", url) if isinstance(url := note.get("url"), str) else None
    post = Post(
        id_of(note.get("id")),
        _with_warning(note.get("summary"), html_text(note.get("content"), quoted)),
        parent=name_of(note.get("inReplyTo")),
        author=author_of(shown[1] if shown else text_of(note["attributedTo"]).rpartition("/")[2]),
        quoted=quoted,
        lang=language_of(list(languages)) if isinstance(languages, Mapping) else None,
    )
    time = time_of(note.get("published"))
    post.columns = columns_of(
        time, likes=dig(note, "likes", "totalItems"), reposts=dig(note, "shares", "totalItems")
    )
    is_direct = note.get("to") and not re.search("Public|followers", str([note["to"], note.get("cc")]))
    privacy = Privacy.PRIVATE_PART if is_direct else Privacy.PUBLIC
    return Entry(post, None, time, "mastodon", account=text_of(note["attributedTo"]), privacy=privacy)


def _with_warning(warning: object, body: str) -> str:
    return "\n\n".join(filter(None, [text_of(warning), body]))
