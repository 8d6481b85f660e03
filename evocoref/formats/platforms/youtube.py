"""YouTube: comments and comment threads of the Data API."""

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
from evocoref.formats.platforms.markup import html_text

NAME = "YouTube"


def recognises(record: Record) -> bool:
    snippet = (dig(record, "snippet", own) for own in ("topLevelComment", "textOriginal", "textDisplay"))
    return str(record.get("kind")).startswith("youtube#comment") or any(own is not None for own in snippet)


def read(record: Record) -> Iterator[Entry]:
    for item in records(record["items"]) if "items" in record else [record]:
        yield (first := _entry(dig(item, "snippet", "topLevelComment") or item, None))
        yield from (_entry(own, first.post.id) for own in records(dig(item, "replies", "comments")))


def _entry(comment: object, parent: str | None) -> Entry:
    snippet = dig(comment, "snippet")
    post = Post(
        id_of(dig(comment, "id")),
        text_of(dig(snippet, "textOriginal")) or html_text(dig(snippet, "textDisplay")),
        parent=name_of(dig(snippet, "parentId")) or parent,
        author=author_of(dig(snippet, "authorDisplayName")),
    )
    time = time_of(dig(snippet, "publishedAt"))
    post.columns = columns_of(time, likes=dig(snippet, "likeCount"), video=dig(snippet, "videoId"))
    return Entry(post, None, time, "youtube", account=text_of(dig(snippet, "authorChannelId", "value")))
