"""Reading YouTube's comments, from the Data API, yt-dlp or youtube-comment-downloader."""

from collections.abc import Iterator

from evocoref.formats.entries import Entry, Record, dig, id_of, platform_entry, records, text_of
from evocoref.formats.platforms.markup import html_text

NAME = "YouTube"
API_PATHS = ("snippet.topLevelComment", "snippet.textOriginal", "snippet.textDisplay")
DOWNLOADER_KEYS = frozenset({"cid", "text", "channel", "votes"})


def recognises(record: Record) -> bool:
    is_api = str(record.get("kind")).startswith("youtube#comment") or dig(record, *API_PATHS) is not None
    return is_api or _is_video(record) or record.keys() >= DOWNLOADER_KEYS


def _is_video(record: Record) -> bool:
    return "extractor" in record and "webpage_url" in record and "entries" not in record


def read(record: Record) -> Iterator[Entry]:
    if _is_video(record):
        yield from _read_video(record)
    elif record.keys() >= DOWNLOADER_KEYS:
        yield platform_entry(
            "youtube",
            id=record["cid"],
            text=record["text"],
            parent=id_of(record["cid"]).rpartition(".")[0],  # a reply's id is "PARENT.REPLY"
            author=record.get("author"),
            account=record["channel"],
            time=record.get("time_parsed"),
            columns={"likes": record["votes"]},
        )
    else:
        for item in records(record.get("items", record)):
            yield (first := _api_entry(dig(item, "snippet.topLevelComment") or item, None))
            yield from (_api_entry(reply, first.post.id) for reply in records(dig(item, "replies.comments")))


def _read_video(video: Record) -> Iterator[Entry]:
    """Read yt-dlp's record of a video. Its title and description are the post that the comments answer."""
    text = "\n\n".join(filter(None, (text_of(video.get("title")), text_of(video.get("description")))))
    handle = text_of(video.get("uploader_id"))  # the uploader's comments are signed with this
    first = {**video, "text": text, "author": handle if handle.startswith("@") else video.get("uploader")}
    for position, item in enumerate(records(first, video.get("comments"))):
        parent = video.get("id") if item.get("parent") in (None, "", "root") else item["parent"]
        entry = platform_entry(
            "",
            id=item.get("id"),
            text=item.get("text") or html_text(item.get("html")),
            parent=None if item is first else parent,
            thread=video.get("id"),
            author=item.get("author"),
            account=item.get("author_id"),
            time=item.get("timestamp"),
            columns={"likes": item.get("like_count"), "video": video.get("id")},
        )
        # Times are rounded, as in "1 year ago", so the file's order breaks their ties.
        entry.time = (entry.time or 0) + position / 1e6
        yield entry


def _api_entry(comment: object, parent: str | None) -> Entry:
    return platform_entry(
        "youtube",
        id=dig(comment, "id"),
        text=dig(comment, "snippet.textOriginal") or html_text(dig(comment, "snippet.textDisplay")),
        parent=dig(comment, "snippet.parentId") or parent,
        author=dig(comment, "snippet.authorDisplayName"),
        account=dig(comment, "snippet.authorChannelId.value"),
        time=dig(comment, "snippet.publishedAt"),
        columns={"likes": dig(comment, "snippet.likeCount"), "video": dig(comment, "snippet.videoId")},
    )
