"""Mastodon: statuses of the REST API, alone, in lists or in a context."""

from collections.abc import Iterator, Mapping
from html.parser import HTMLParser

from evocoref.document import Post
from evocoref.formats.entries import (
    BadPost,
    Copy,
    Entry,
    Record,
    author_of,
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
    return "content" in record and isinstance(record.get("account"), Mapping)


def read(record: Record) -> Iterator[Entry]:
    pending = [(record, Copy.FULL)]
    while pending:
        status, copy = pending.pop()
        if isinstance(status.get("reblog"), Mapping):
            pending.append((status["reblog"], Copy.EMBEDDED))
            continue
        quote = status.get("quote")
        quoted = dig(quote, "quoted_status") or quote  # some forks put the status itself under "quote"
        pending += [(inner, Copy.EMBEDDED) for inner in records([quoted]) if recognises(inner)]
        quoted_id = name_of(dig(quoted, "id") or dig(quote, "quoted_status_id"))
        body = _plain_text(text_of(status.get("content")), has_quote=quoted_id is not None)
        post = Post(
            id_of(status.get("id")),
            "\n\n".join(filter(None, [text_of(status.get("spoiler_text")), body])),
            parent=name_of(status.get("in_reply_to_id")),
            # A mention shows the user name without its server, so this is what "@name" must match.
            author=author_of(dig(status, "account", "username") or dig(status, "account", "acct")),
            quoted=quoted_id,
            lang=language_of(status.get("language")),
            author_name=name_of(dig(status, "account", "display_name")),
        )
        yield Entry(post, None, time_of(status.get("created_at")), "mastodon", copy)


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


def _plain_text(html: str, has_quote: bool) -> str:
    parser = _Text(has_quote)
    try:
        parser.feed(html)
        parser.close()
    except (AssertionError, ValueError) as error:  # how html.parser refuses "<![x" and huge references
        raise BadPost(f"a status's content is not HTML ({error}). Export it again") from error
    return "\n\n".join(filter(None, ("".join(block).strip() for block in parser.blocks)))
