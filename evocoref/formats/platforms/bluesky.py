"""Reading Bluesky's threads, feeds, post views, repository records and Jetstream events."""

from collections.abc import Iterator, Mapping

from evocoref.formats.entries import Entry, Origin, Record, author_of, dig, id_of, platform_entry, records
from evocoref.formats.tally import LeftOut

NAME = "Bluesky"
POSTS = "app.bsky.feed.post"


def recognises(record: Record) -> bool:
    return (
        str(dig(record, "payload.$type", "$type")).startswith(("app.bsky.", "network.bsky.jetstream."))
        or str(dig(record, "post.uri")).startswith("at://")
        or (str(record.get("uri")).startswith("at://") and ("record" in record or "value" in record))
        or ("did" in record and "time_us" in record)
        or (isinstance(record.get("thread"), Mapping) and not {"$type", "post"}.isdisjoint(record["thread"]))
    )


def read(record: Record, origin: Origin = Origin.DIRECT) -> Iterator[Entry | LeftOut]:
    if dig(record, "payload.$type"):
        record = record["payload"]
    commit = record if "did" in record and "collection" in record else record.get("commit")  # of Jetstream
    if dig(commit, "collection") == POSTS:
        uri = f"at://{record.get('did')}/{POSTS}/{dig(commit, 'rkey')}"
        record = {"uri": uri, "record": dig(commit, "record")}
    content = dig(record, "record", "value")
    if dig(content, "text") is not None or dig(content, "$type") == POSTS:
        yield _entry(record, content, origin)
        for quoted in records(*map(_quoted, records(record.get("embed"), record.get("embeds")))):
            yield from read(quoted, Origin.EMBEDDED)
    elif "text" in record:  # a record without a view around it
        yield _entry({"uri": record.get("uri")}, record, origin)
    else:  # a wrapper, or a post that is blocked or not found
        paths = ("thread", "post", "parent", "value", "reply.root", "reply.parent", "replies")
        if not (inner := records(*(dig(record, path) for path in paths))) and origin == Origin.DIRECT:
            yield LeftOut("events and records that hold no post")
        for view in inner:
            yield from read(view, origin)


def _quoted(embed: object) -> object:
    """Return the post that an embed quotes. It lies one level deeper if the embed also has media."""
    quoted = dig(embed, "record.record", "record")
    return quoted if f"/{POSTS}/" in str(dig(quoted, "uri")) else None


def _entry(view: Record, content: object, origin: Origin) -> Entry:
    uri = id_of(view.get("uri"))
    likes, reposts, replies = map(view.get, ("likeCount", "repostCount", "replyCount"))
    return platform_entry(
        "bluesky",
        origin,
        id=uri,
        text=dig(content, "text"),
        parent=dig(content, "reply.parent.uri"),
        quoted=dig(_quoted(dig(content, "embed")), "uri"),
        thread=dig(content, "reply.root.uri") or uri,
        author=author_of(dig(view, "author.handle")) or uri.removeprefix("at://").partition("/")[0],
        author_name=dig(view, "author.displayName", "author.display_name"),
        lang=dig(content, "langs"),
        time=dig(content, "createdAt", "created_at"),
        columns={"likes": likes, "reposts": reposts, "reply_count": replies},
    )
