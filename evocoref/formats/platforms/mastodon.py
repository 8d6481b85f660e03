"""Mastodon: statuses of the REST API, alone, in lists or in a context, and an archive's outbox.json."""

from collections.abc import Iterator, Mapping
from html.parser import HTMLParser

from evocoref.document import Post
from evocoref.formats.entries import (
    BadPost,
    Copy,
    Entry,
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

BLOCKS = frozenset("p blockquote pre li ul ol h1 h2 h3 h4 h5 h6".split())


def recognises(record: Record) -> bool:
    return _is_status(record) or _is_note(record) or (record.get("type") == "Announce" and "actor" in record)


def read(record: Record) -> Iterator[Entry]:
    if _is_note(record):
        yield _read_note(record)
    pending = [(record, Copy.FULL)] if _is_status(record) else []
    while pending:
        status, copy = pending.pop()
        if isinstance(status.get("reblog"), Mapping):
            pending.append((status["reblog"], Copy.EMBEDDED))
            continue
        quote = status.get("quote")
        quoted = _field(quote, "quoted_status") or quote  # some forks put the status itself under "quote"
        pending += [(inner, Copy.EMBEDDED) for inner in records([quoted]) if _is_status(inner)]
        quoted_id = name_of(dig(quoted, "id") or _field(quote, "quoted_status_id"))
        # A deleted status has "text" in place of "content".
        body = _plain_text(status.get("content"), quoted_id) or text_of(status.get("text"))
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
        yield Entry(post, None, time, "mastodon", copy)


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
    post = Post(
        id_of(note.get("id")),
        _with_warning(note.get("summary"), _plain_text(note.get("content"), quoted)),
        parent=name_of(note.get("inReplyTo")),
        author=author_of(text_of(note["attributedTo"]).rpartition("/")[2]),
        quoted=quoted,
        lang=language_of(list(languages)) if isinstance(languages, Mapping) else None,
    )
    time = time_of(note.get("published"))
    post.columns = columns_of(
        time, likes=dig(note, "likes", "totalItems"), reposts=dig(note, "shares", "totalItems")
    )
    return Entry(post, None, time, "mastodon")


def _with_warning(warning: object, body: str) -> str:
    return "\n\n".join(filter(None, [text_of(warning), body]))


class _Text(HTMLParser):
    def __init__(self, has_quote: bool) -> None:
        super().__init__()
        self.blocks: list[list[str]] = [[]]
        self.has_quote = has_quote
        self.hidden_tag = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.has_quote and "quote-inline" in (dict(attrs).get("class") or ""):
            self.hidden_tag = tag  # "RE: address", added for clients that cannot show quotes
        elif tag == "br":
            self.handle_data("\n")
        elif tag in BLOCKS:
            self.blocks.append([])

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden_tag:
            self.hidden_tag = ""
        if tag in BLOCKS:
            self.blocks.append([])

    def handle_data(self, data: str) -> None:
        if not self.hidden_tag:
            self.blocks[-1].append(data)


def _plain_text(html: object, quoted: str | None) -> str:
    parser = _Text(has_quote=quoted is not None)
    try:
        parser.feed(text_of(html))
        parser.close()
    except (AssertionError, ValueError) as error:  # how html.parser refuses "<![x" and huge references
        raise BadPost(f"a status's content is not HTML ({error}). Export it again") from error
    return "\n\n".join(filter(None, ("".join(block).strip() for block in parser.blocks)))
