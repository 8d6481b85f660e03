"""Reddit: the API's listings, and dumps of one comment or submission a line."""

from collections.abc import Iterator, Mapping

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
    unescape,
)
from evocoref.formats.platforms.markup import markdown_text
from evocoref.formats.tally import LeftOut

NAME = "Reddit"
KINDS = ("Listing", "t1", "t3", "more")
ERASED = ("[deleted]", "[removed]", "[ Removed by Reddit ]")


def recognises(record: Record) -> bool:
    return _is_thing(record) or _is_comment(record) or "selftext" in record


def read(record: Record) -> Iterator[Entry | LeftOut]:
    pending = [record]
    while pending:
        node = pending.pop()
        if _is_thing(node):
            pending += records(dig(node, "data", "children")) if node["kind"] == "Listing" else [node["data"]]
            continue
        if "body" in node or "title" in node or "selftext" in node:
            yield entry_of(node)
        else:
            yield LeftOut("stubs for comments that were not fetched")
        for key in ("replies", "comments", "crosspost_parent_list"):
            pending += records([node.get(key)]) + records(node.get(key))


def _is_thing(record: Record) -> bool:
    return record.get("kind") in KINDS and isinstance(record.get("data"), Mapping)


def _is_comment(record: Record) -> bool:
    return "body" in record and (
        "link_id" in record or str(record.get("parent_id")).startswith(("t1_", "t3_"))
    )


def entry_of(data: Record) -> Entry:
    """Comments and submissions are numbered apart, so ids keep their prefix until the thread is built."""
    # A table of both kinds has every column in each row.
    mixed = "title" in data or "selftext" in data
    comment = "body" in data and (not mixed or any(name_of(data.get(own)) for own in ("body", "parent_id")))
    name = _full_name(
        id_of(data.get("id") or data.get("name") or data.get("comment_id")), "t1_" if comment else "t3_"
    )
    title = "" if comment else unescape(text_of(data.get("title")))
    body = text_of(data.get("body" if comment else "selftext"))
    parts = title, "" if body in ERASED else markdown_text(unescape(body))
    link, parent = name_of(data.get("link_id")), name_of(data.get("parent_id"))
    thread = _full_name(link, "t3_") if link else None if comment else name
    if parent:
        parent = _full_name(parent, "t3_" if thread == f"t3_{parent}" else "t1_")
    post = Post(
        name,
        "\n\n".join(part for part in parts if part and part not in ERASED),
        parent=(parent or thread) if comment else None,
        author=author_of(data.get("author")),
        quoted=name_of(data.get("crosspost_parent")),
    )
    time = time_of(data.get("created_utc"))
    post.columns = columns_of(time, score=data.get("score"), subreddit=data.get("subreddit"))
    return Entry(post, thread, time, "reddit")


def _full_name(name: str, prefix: str) -> str:
    return name if name.startswith(("t1_", "t3_")) else prefix + name
