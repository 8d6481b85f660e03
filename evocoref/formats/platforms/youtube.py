"""YouTube: the Data API's comments and threads, yt-dlp's videos, and youtube-comment-downloader's lines."""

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
    is_comment = str(record.get("kind")).startswith("youtube#comment") or any(
        own is not None for own in snippet
    )
    return is_comment or _is_video(record) or _is_downloaded(record)


def _is_downloaded(record: Record) -> bool:
    return {"cid", "text", "channel", "votes"} <= record.keys()


def _is_video(record: Record) -> bool:
    return "extractor" in record and "webpage_url" in record and "entries" not in record


def read(record: Record) -> Iterator[Entry]:
    if _is_video(record):
        yield from _read_video(record)
        return
    if _is_downloaded(record):
        yield _downloaded(record)
        return
    for item in records(record["items"]) if "items" in record else [record]:
        yield (first := _entry(dig(item, "snippet", "topLevelComment") or item, None))
        yield from (_entry(own, first.post.id) for own in records(dig(item, "replies", "comments")))


def _read_video(video: Record) -> Iterator[Entry]:
    """Its title and description are the post that the comments answer."""
    name = id_of(video.get("id"))
    text = "\n\n".join(filter(None, (text_of(video.get(own)) for own in ("title", "description"))))
    # Comments are signed with a channel's handle, which is its id here.
    handle = text_of(video.get("uploader_id"))
    first = {**video, "text": text, "author": handle if handle.startswith("@") else video.get("uploader")}
    for position, item in enumerate([first, *records(video.get("comments"))]):
        parent = name_of(item.get("parent"))
        post = Post(
            id_of(item.get("id")),
            text_of(item.get("text")) or html_text(item.get("html")),
            parent=None if item is first else name if parent in (None, "root") else parent,
            author=author_of(item.get("author")),
        )
        time = time_of(item.get("timestamp"))
        post.columns = columns_of(time, likes=item.get("like_count"), video=name)
        # Times are rounded, as in "1 year ago", so the file's order breaks their ties.
        yield Entry(post, name, (time or 0) + position / 1e6, account=text_of(item.get("author_id")))


def _downloaded(comment: Record) -> Entry:
    """A reply's id is its parent's, a full stop, and its own."""
    name, time = id_of(comment["cid"]), time_of(comment.get("time_parsed"))
    post = Post(name, text_of(comment["text"]), author=author_of(comment.get("author")))
    post.parent, post.columns = name.rpartition(".")[0] or None, columns_of(time, likes=comment["votes"])
    return Entry(post, None, time, "youtube", account=text_of(comment["channel"]))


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
