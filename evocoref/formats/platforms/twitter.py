"""Reading Twitter/X: API v2 (in pages, or flattened by twarc), API v1.1, and the objects of the website."""

from collections.abc import Iterator, Mapping

from evocoref.formats.columns import find_columns
from evocoref.formats.entries import (
    Entry,
    Origin,
    Record,
    dig,
    platform_entry,
    records,
    repost_entry,
    text_of,
)
from evocoref.formats.platforms.markup import unescape
from evocoref.formats.tally import LeftOut

NAME, PLATFORM = "Twitter/X", "twitter"
# The API spells each of these with "tweet" or with "post".
REFERENCES = ("referenced_tweets", "referenced_posts")
VERSIONS = ("edit_history_tweet_ids", "edit_history_post_ids")
QUOTED_ID = ("quoted_status_id_str", "quoted_status_id", "quoted_status.id_str", "quoted_status.id")
USER_KEYS = frozenset({"screen_name", "id_str"})
V2_KEYS = frozenset({*REFERENCES, *VERSIONS, "note_tweet", "note_post", "__twarc"})


def recognises(record: Record) -> bool:
    return _is_v1(tweet := _unwrapped(record)) or _is_v2(record) or _is_page(record) or _is_website(tweet)


def read(record: Record) -> Iterator[Entry | LeftOut]:
    if _is_website(tweet := _unwrapped(record)):
        yield from _read_v1(_website_as_v1(tweet))
    elif _is_page(record):
        users = {text_of(user.get("id")): user for user in records(dig(record, "includes.users"))}
        for tweet in records(record.get("data"), dig(record, "includes.tweets", "includes.posts")):
            yield from _read_v2(tweet, users)
    else:
        yield from _read_v1(tweet) if _is_v1(tweet) else _read_v2(record, {})


def earlier_versions(post_id: str, history: object) -> tuple[str, ...]:
    """Return the ids that come before a tweet's id in its history of edits."""
    ids = list(map(text_of, history)) if isinstance(history, list) else []
    return tuple(ids[: ids.index(post_id)]) if post_id in ids else ()


def _unwrapped(record: Record) -> Record:
    return record["tweet"] if isinstance(record.get("tweet"), Mapping) else record


def _is_v1(record: Record) -> bool:
    """Recognise API v1.1. Other tools use the key id_str too, but have other keys for parents or authors."""
    if "id_str" not in record or not ("full_text" in record or "text" in record):
        return False
    columns, user = find_columns(record, {}), record.get("user")
    parent, author = columns.get("parent", "in_reply_to_status_id"), columns.get("author", "user")
    is_account = isinstance(user, Mapping) and (user.keys() & USER_KEYS or user.keys() <= {"id"})
    user_fits = is_account or (user is None and "thread" not in columns)
    return parent.startswith("in_reply_to_status_id") and author == "user" and bool(user_fits)


def _is_v2(record: Record) -> bool:
    """Recognise API v2. Other tools use conversation_id and author_id too, but have a key for the parent."""
    has_keys = {"conversation_id", "author_id"} <= record.keys() or not V2_KEYS.isdisjoint(record)
    return has_keys and {"text", "id"} <= record.keys() and "parent" not in find_columns(record, {})


def _is_page(record: Record) -> bool:
    if not (data := records(record.get("data"))):  # a search or a look-up that found nothing
        return dig(record, "meta.result_count") is not None or record.keys() - {"__twarc"} == {"errors"}
    return "text" in data[0] and ("includes" in record or any(map(_is_v2, data)))


def _is_website(record: Record) -> bool:
    """Recognise a tweet as the website loads it, which is how Zeeschuimer and 4CAT collect it."""
    return dig(record, "legacy.full_text") is not None


def _website_as_v1(tweet: Record) -> Record:
    account = dig(tweet, "core.user_results.result")
    user = {"id_str": dig(tweet, "legacy.user_id_str")}
    for details in records(dig(account, "legacy"), dig(account, "core"), tweet.get("user")):
        user |= details
    v1 = {"id_str": tweet.get("rest_id"), **tweet["legacy"], "user": user}
    v1["full_text"] = dig(tweet, "note_tweet.note_tweet_results.result.text", "legacy.full_text")
    v1["edit_history"] = tweet.get("edit_control")
    for key, holder in (("retweeted_status", tweet["legacy"]), ("quoted_status", tweet)):
        for inner in filter(_is_website, map(_unwrapped, records(dig(holder, f"{key}_result.result")))):
            v1[key] = _website_as_v1(inner)
    return v1


def _read_v2(tweet: Record, users: Mapping[str, Record], origin: Origin = Origin.DIRECT) -> Iterator[Entry]:
    references = records(dig(tweet, *REFERENCES))
    links = {text_of(link.get("type")): text_of(link.get("id")) for link in references}
    user = tweet.get("author") or users.get(text_of(tweet.get("author_id")))
    user = user or tweet.get(find_columns(tweet, {}).get("author", ""))  # a key that a script has added
    metrics = {"likes": "like", "reposts": "repost", "reply_count": "reply"}
    if dig(tweet, "public_metrics.retweet_count") is not None:
        metrics["reposts"] = "retweet"
    entry = platform_entry(
        PLATFORM,
        origin,
        id=tweet.get("id"),
        text=unescape(text_of(dig(tweet, "note_tweet.text", "note_post.text", "text"))),
        parent=links.get("replied_to"),
        quoted=links.get("quoted"),
        thread=tweet.get("conversation_id"),
        author=(user if isinstance(user, str) else dig(user, "username"))
        or dig(tweet, "username", "author_id"),
        author_name=dig(user, "name"),
        lang=tweet.get("lang"),
        time=tweet.get("created_at"),
        columns={name: dig(tweet, f"public_metrics.{key}_count") for name, key in metrics.items()},
    )
    entry.replaces = earlier_versions(entry.post.id, dig(tweet, *VERSIONS))
    original_id = links.get("retweeted") or links.get("reposted")
    yield repost_entry(original_id, entry.post.text, entry.post.lang, PLATFORM) if original_id else entry
    for reference in references:
        if "text" in reference:  # twarc puts the whole tweet there
            yield from _read_v2(reference, users, Origin.EMBEDDED)


def _read_v1(tweet: Record, origin: Origin = Origin.DIRECT) -> Iterator[Entry | LeftOut]:
    yield LeftOut("reposts") if records(tweet.get("retweeted_status")) else _v1_entry(tweet, origin)
    for inner in records(tweet.get("quoted_status"), tweet.get("retweeted_status")):
        yield from _read_v1(inner, Origin.EMBEDDED)


def _v1_entry(tweet: Record, origin: Origin) -> Entry:
    """Read a tweet of API v1.1. An id's string form comes first, since JavaScript rounds the number."""
    counts = {"likes": "favorite_count", "reposts": "retweet_count", "reply_count": "reply_count"}
    entry = platform_entry(
        PLATFORM,
        origin,
        id=dig(tweet, "id_str", "id"),
        text=unescape(text_of(dig(tweet, "extended_tweet.full_text", "full_text", "text"))),
        parent=dig(tweet, "in_reply_to_status_id_str", "in_reply_to_status_id"),
        quoted=dig(tweet, *QUOTED_ID),
        author=dig(tweet, "user.screen_name", "user.id_str", "user.id"),
        author_name=dig(tweet, "user.name"),
        lang=tweet.get("lang"),
        time=tweet.get("created_at"),
        columns={name: tweet.get(key) for name, key in counts.items()},
    )
    entry.replaces = earlier_versions(entry.post.id, dig(tweet, "edit_history.edit_tweet_ids"))
    return entry
