"""Reading Reddit's listings from the API, and dumps with one comment or submission a line."""

from collections.abc import Iterator, Mapping

from evocoref.formats.entries import Entry, Record, dig, id_of, name_of, platform_entry, records, text_of
from evocoref.formats.platforms.markup import markdown_text, unescape
from evocoref.formats.tally import LeftOut

NAME = "Reddit"
KINDS = ("Listing", "t1", "t3", "more")
ERASED = ("[deleted]", "[removed]", "[ Removed by Reddit ]")
COMMENT, SUBMISSION = ID_PREFIXES = "t1_", "t3_"


def recognises(record: Record) -> bool:
    is_reply = "link_id" in record or str(record.get("parent_id")).startswith(ID_PREFIXES)
    return _is_wrapper(record) or ("body" in record and is_reply) or "selftext" in record


def _is_wrapper(record: Record) -> bool:
    return record.get("kind") in KINDS and isinstance(record.get("data"), Mapping)


def read(record: Record) -> Iterator[Entry | LeftOut]:
    if _is_wrapper(record):
        inner = records(dig(record, "data.children" if record["kind"] == "Listing" else "data"))
    else:
        is_stub = record.keys().isdisjoint(("body", "title", "selftext"))
        yield LeftOut("stubs for comments that were not fetched") if is_stub else entry_of(record)
        inner = records(*map(record.get, ("replies", "comments", "crosspost_parent_list")))
    for nested in inner:
        yield from read(nested)


def entry_of(data: Record) -> Entry:
    """Read a comment or a submission. The two are numbered apart, so ids keep their prefixes for now."""
    has_title = "title" in data or "selftext" in data  # a table of both kinds has every column in each row
    is_comment = "body" in data and (not has_title or name_of(data["body"]) or name_of(data.get("parent_id")))
    post_id = _prefixed(id_of(dig(data, "id", "name", "comment_id")), COMMENT if is_comment else SUBMISSION)
    title = "" if is_comment else unescape(text_of(data.get("title")))
    body = text_of(data.get("body" if is_comment else "selftext"))
    parts = title, "" if body in ERASED else markdown_text(unescape(body))
    link, parent = name_of(data.get("link_id")), name_of(data.get("parent_id"))
    thread = _prefixed(link, SUBMISSION) if link else None if is_comment else post_id
    parent = parent and _prefixed(parent, SUBMISSION if thread == SUBMISSION + parent else COMMENT)
    return platform_entry(
        "reddit",
        id=post_id,
        text="\n\n".join(part for part in parts if part and part not in ERASED),
        parent=(parent or thread) if is_comment else None,
        quoted=data.get("crosspost_parent"),
        thread=thread,
        author=data.get("author"),
        time=data.get("created_utc"),
        columns={"score": data.get("score"), "subreddit": data.get("subreddit")},
    )


def _prefixed(post_id: str, prefix: str) -> str:
    return post_id if post_id.startswith(ID_PREFIXES) else prefix + post_id
