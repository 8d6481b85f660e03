"""Twitter/X: API v2 (pages with `includes`, or flattened by twarc), API v1.1, and the site's own objects."""

from collections.abc import Iterator, Mapping

from evocoref.document import Post
from evocoref.formats.columns import find_columns
from evocoref.formats.entries import (
    Copy,
    Entry,
    Record,
    author_of,
    columns_of,
    dig,
    earlier_versions,
    id_of,
    language_of,
    name_of,
    records,
    repost_of,
    text_of,
    time_of,
    unescape,
)
from evocoref.formats.tally import LeftOut

NAME, PLATFORM = "Twitter/X", "twitter"
# The API spells each of these with "tweet" or with "post".
REFERENCES = ("referenced_tweets", "referenced_posts")
VERSIONS = ("edit_history_tweet_ids", "edit_history_post_ids")
LONG_TEXT = ("note_tweet", "note_post")
V2_FIELDS = frozenset({*REFERENCES, *VERSIONS, *LONG_TEXT, "__twarc"})


def recognises(record: Record) -> bool:
    return _is_v1(_unwrapped(record)) or _is_v2(record) or _is_page(record) or _is_site(_unwrapped(record))


def read(record: Record) -> Iterator[Entry | LeftOut]:
    if _is_site(tweet := _unwrapped(record)):
        yield from _read_v1(_from_site(tweet))
    elif _is_page(record):
        users = {name_of(user.get("id")): user for user in records(dig(record, "includes", "users"))}
        for tweet in _data(record) + records(_either(record.get("includes"), ("tweets", "posts"))):
            yield from _read_v2(tweet, users)
    elif _is_v1(tweet := _unwrapped(record)):
        yield from _read_v1(tweet)
    else:
        yield from _read_v2(record, {})


def _either(record: object, names: tuple[str, str]) -> object:
    return dig(record, names[0]) or dig(record, names[1])


def _unwrapped(record: Record) -> Record:
    """The archive's tweets.js puts each tweet under "tweet"."""
    return record["tweet"] if isinstance(record.get("tweet"), Mapping) else record


def _is_v1(record: Record) -> bool:
    """Other tools borrow the name id_str, but then give parents and authors their own way."""
    if "id_str" not in record or not ("full_text" in record or "text" in record):
        return False
    columns = find_columns(record, {})
    parent, author = columns.get("parent", "in_reply_to_status_id"), columns.get("author", "user")
    user = record.get("user")
    is_twitters = isinstance(user, Mapping) and ("screen_name" in user or user.keys() <= {"id", "id_str"})
    usual = is_twitters or (user is None and "thread" not in columns) or dig(user, "id_str") is not None
    return parent.startswith("in_reply_to_status_id") and author == "user" and usual


def _is_site(record: Record) -> bool:
    """As the site's pages get it, which Zeeschuimer and 4CAT collect."""
    return dig(record, "legacy", "full_text") is not None


def _from_site(tweet: Record) -> Record:
    """In the shape of API v1.1, which its "legacy" part nearly has."""
    legacy, account = tweet["legacy"], dig(tweet, "core", "user_results", "result")
    users = records([dig(account, "legacy"), dig(account, "core"), tweet.get("user")])
    found = {"id_str": tweet.get("rest_id"), **legacy}
    found["user"] = {"id_str": legacy.get("user_id_str")} | {k: v for own in users for k, v in own.items()}
    found["full_text"] = (
        dig(tweet, "note_tweet", "note_tweet_results", "result", "text") or legacy["full_text"]
    )
    found["edit_history"] = tweet.get("edit_control")
    for name, holder in (("retweeted_status", legacy), ("quoted_status", tweet)):
        for inner in map(_unwrapped, records([dig(holder, f"{name}_result", "result")])):
            if _is_site(inner):
                found[name] = _from_site(inner)
    return found


def _is_v2(record: Record) -> bool:
    if "text" not in record or "id" not in record:
        return False
    # Other tools borrow the names conversation_id and author_id, but then link replies their own way.
    linked = "parent" in find_columns(record, {})
    usual = "conversation_id" in record and "author_id" in record
    return not linked and (usual or not V2_FIELDS.isdisjoint(record))


def _data(page: Record) -> list[Record]:
    data = page.get("data")
    return [data] if isinstance(data, Mapping) else records(data)


def _is_page(record: Record) -> bool:
    data = _data(record)
    if not data:  # a search or a look-up that found nothing
        return dig(record, "meta", "result_count") is not None or record.keys() - {"__twarc"} == {"errors"}
    return "text" in data[0] and ("includes" in record or any(map(_is_v2, data)))


def _read_v2(first: Record, users: Mapping[str | None, Record]) -> Iterator[Entry]:
    pending = [(first, Copy.FULL)]
    while pending:
        tweet, copy = pending.pop()
        references = records(_either(tweet, REFERENCES))
        pending += [(flattened, Copy.EMBEDDED) for flattened in references if "text" in flattened]
        links = {name_of(link.get("type")): name_of(link.get("id")) for link in references}
        text = unescape(text_of(dig(_either(tweet, LONG_TEXT), "text") or tweet.get("text")))
        lang = language_of(tweet.get("lang"))
        if original := links.get("retweeted") or links.get("reposted"):
            yield repost_of(original, text, lang, PLATFORM)
            continue
        user = tweet.get("author") or users.get(name_of(tweet.get("author_id")))
        user = user or tweet.get(find_columns(tweet, {}).get("author", ""))  # as a script added it
        handle = user if isinstance(user, str) else dig(user, "username") or tweet.get("username")
        post = Post(
            id_of(tweet.get("id")),
            text,
            parent=links.get("replied_to"),
            author=author_of(handle or tweet.get("author_id")),
            quoted=links.get("quoted"),
            lang=lang,
            author_name=name_of(dig(user, "name")),
        )
        thread, time = name_of(tweet.get("conversation_id")), time_of(tweet.get("created_at"))
        counts = {
            own: dig(tweet, "public_metrics", f"{own}_count")
            for own in ("like", "retweet", "repost", "reply")
        }
        reposts = counts["repost"] if counts["retweet"] is None else counts["retweet"]
        post.columns = columns_of(time, likes=counts["like"], reposts=reposts, reply_count=counts["reply"])
        yield Entry(
            post, thread, time, PLATFORM, copy, replaces=earlier_versions(post, _either(tweet, VERSIONS))
        )


def _read_v1(first: Record) -> Iterator[Entry | LeftOut]:
    pending = [(first, Copy.FULL)]
    while pending:
        tweet, copy = pending.pop()
        original, quoted = tweet.get("retweeted_status"), tweet.get("quoted_status")
        pending += [(inner, Copy.EMBEDDED) for inner in records([original, quoted])]
        if isinstance(original, Mapping):
            yield LeftOut("reposts")
            continue
        text = dig(tweet, "extended_tweet", "full_text") or tweet.get("full_text") or tweet.get("text")
        post = Post(
            id_of(_v1_id(tweet, "id")),
            unescape(text_of(text)),
            parent=_v1_id(tweet, "in_reply_to_status_id"),
            author=author_of(dig(tweet, "user", "screen_name") or _v1_id(tweet.get("user"), "id")),
            quoted=_v1_id(tweet, "quoted_status_id") or _v1_id(quoted, "id"),
            lang=language_of(tweet.get("lang")),
            author_name=name_of(dig(tweet, "user", "name")),
        )
        earlier = earlier_versions(post, dig(tweet, "edit_history", "edit_tweet_ids"))
        time, likes, reposts = (
            time_of(tweet.get("created_at")),
            *map(tweet.get, ("favorite_count", "retweet_count")),
        )
        post.columns = columns_of(time, likes=likes, reposts=reposts, reply_count=tweet.get("reply_count"))
        yield Entry(post, None, time, PLATFORM, copy, replaces=earlier)


def _v1_id(record: object, field: str) -> str | None:
    """The string form comes first: JavaScript rounds the number."""
    return name_of(dig(record, f"{field}_str") or dig(record, field))
