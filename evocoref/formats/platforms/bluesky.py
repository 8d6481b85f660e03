"""Bluesky: threads, feeds and post views of app.bsky, repository records, and Jetstream events."""

from collections.abc import Iterator, Mapping

from evocoref.document import Post
from evocoref.formats.entries import (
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
from evocoref.formats.tally import LeftOut

NAME = "Bluesky"
POSTS = "app.bsky.feed.post"


def recognises(record: Record) -> bool:
    return (
        str(record.get("$type")).startswith("app.bsky.")
        or str(dig(record, "post", "uri")).startswith("at://")
        or (str(record.get("uri")).startswith("at://") and ("record" in record or "value" in record))
        or str(dig(record, "payload", "$type")).startswith("network.bsky.jetstream.")
        or str(record.get("$type")).startswith("network.bsky.jetstream.")
        or ("did" in record and "time_us" in record)
        or (isinstance(record.get("thread"), Mapping) and not {"$type", "post"}.isdisjoint(record["thread"]))
    )


def read(record: Record) -> Iterator[Entry | LeftOut]:
    if str(dig(record, "payload", "$type")).startswith("network.bsky."):
        record = record["payload"]
    if "did" in record and "collection" in record:  # the newer frame has the commit's fields in the event
        record = {"did": record["did"], "commit": record}
    pending = [(record, Copy.FULL)]
    while pending:
        node, copy = pending.pop()
        if dig(node, "commit", "collection") == POSTS:
            uri = f"at://{node.get('did')}/{POSTS}/{node['commit'].get('rkey')}"
            node = {"uri": uri, "record": node["commit"].get("record")}
        content = node.get("record") or node.get("value")
        if dig(content, "text") is not None or dig(content, "$type") == POSTS:
            yield _entry(node, content, copy)
            embeds = records([node.get("embed")]) + records(node.get("embeds"))
            pending += [(view, Copy.EMBEDDED) for view in records([_quote(embed) for embed in embeds])]
        elif "text" in node:  # a bare record: nothing can reply to it, since it has no address
            yield _entry({"uri": id_of(node.get("uri"))}, node, copy)
        else:  # a wrapper, or a post that is blocked or not found
            around = [node.get(key) for key in ("thread", "post", "parent", "value")]
            around += [dig(node, "reply", "root"), dig(node, "reply", "parent")]
            inner = records(around) + records(node.get("replies"))
            pending += [(own, copy) for own in inner]
            if not inner and copy == Copy.FULL:
                yield LeftOut("events and records that hold no post")


def _quote(embed: object) -> object:
    """What an embed quotes: one level deeper when the post also has media."""
    quote = dig(embed, "record", "record") or dig(embed, "record")
    return quote if f"/{POSTS}/" in str(dig(quote, "uri")) else None


def _entry(view: Record, content: object, copy: Copy) -> Entry:
    uri = id_of(view.get("uri"))
    account = uri.removeprefix("at://").partition("/")[0]
    post = Post(
        uri,
        text_of(dig(content, "text")),
        parent=name_of(dig(content, "reply", "parent", "uri")),
        author=author_of(dig(view, "author", "handle")) or account,
        quoted=name_of(dig(_quote(dig(content, "embed")), "uri")),
        lang=language_of(dig(content, "langs")),
        author_name=name_of(dig(view, "author", "displayName") or dig(view, "author", "display_name")),
    )
    thread = name_of(dig(content, "reply", "root", "uri")) or uri
    time = time_of(dig(content, "createdAt") or dig(content, "created_at"))
    likes, reposts, replies = (view.get(f"{own}Count") for own in ("like", "repost", "reply"))
    post.columns = columns_of(time, likes=likes, reposts=reposts, reply_count=replies)
    return Entry(post, thread, time, "bluesky", copy)
