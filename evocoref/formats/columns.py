"""Finding which column or key holds each field of a post, and reading a row by those columns."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from evocoref.document import Post
from evocoref.formats.entries import (
    BadRecord,
    Entry,
    Record,
    add_title,
    author_of,
    dig,
    language_of,
    name_of,
    records,
    repost_entry,
    text_of,
    time_of,
)

# The names of each field, best first. Case, accents, spaces and punctuation are ignored.
SYNONYMS = {
    "text": "extended_tweet.full_text full_text text tweet_text post_text comment_text comment_body "
    "message_text raw_content body content message tweet comment post utterance contents texto contenido "
    "mensaje comentario tuit publicacion cuerpo",
    "id": "id_str id comment_id tweet_id status_id message_id post_id utterance_id uri identificador "
    "id_comentario id_mensaje id_tweet id_tuit id_post",
    "parent": "parent parent_id in_reply_to_status_id_str in_reply_to_status_id in_reply_to_tweet_id "
    "in_reply_to_id referenced_tweets.replied_to.id reply_to_status_id reply_to_id parent_comment_id "
    "parent_post_id parent_tweet_id parent_uri replied_to_id in_reply_to reply_to replied_to padre id_padre "
    "reply_to_message_id reply_to_msg_id parent_message_id reply_to_comment_id reply_to_post_id "
    "respuesta_a responde_a en_respuesta_a",
    "author": "author author.username author_handle username screen_name user.screen_name user.username "
    "handle account_username user speaker sender from autor usuario hablante author_name author_id user_id",
    "thread": "thread thread_id conversation_id conversation link_id submission_id root_id dialogue_id hilo "
    "id_hilo conversacion id_conversacion",
    "lang": "lang language lang_code language_code language_guess idioma lengua",
    "quoted": "quoted quoted_id quoted_status_id_str quoted_status_id quoted_tweet_id "
    "referenced_tweets.quoted.id quote_id quote_tweet_id",
    "repost": "repost_of retweet_of retweeted_status_id retweeted_tweet_id retweeted_id "
    "referenced_tweets.retweeted.id retweet_status_id",
    "time": "created_at created_time created_utc timestamp datetime created published_at date time "
    "fecha_hora fecha",
    "author_name": "author_name display_name author_display_name user.name author_fullname",
    "addressee": "addressee",
    "position": "sibling_order",
}
TITLES = ("title", "titulo", "headline")
# Fields that are not copied to `Post.columns`, since written tables have them already.
WRITTEN_FIELDS = ("text", "title", "id", "parent", "author", "thread", "lang", "position")
REPLY_KEYS = ("replies", "children", "comments", "answers", "responses", "respuestas", "comentarios", "kids")
NO_ID = ("0", "-1", "root")  # these mean "none", unless a post has such an id
FLAGS = ("no", "yes", "true")  # in a column of reposts, these are not ids
NULLS = frozenset(["", "null", "none", "nan", "na", "n/a", "#n/a", "<na>", "\\n", "-", "false"])
ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+|\d{16,}\.0")
GROUPED = re.compile(r"[1-9]\d{0,2}(([,\s]\d{3})+|(\.\d{3}){2,})")  # not 1.002, which may be a real id
SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[A-Z/0]+[!?]")
HANDLE_KEYS = ("username", "screen_name", "handle", "acct", "name", "id")


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


FOLDED = {field: [_fold(name) for name in names.split()] for field, names in SYNONYMS.items()}


def find_columns(names: Iterable[Any], chosen: Mapping[str, str]) -> dict[str, Any]:
    """Map each field to its column. `chosen` has the user's names, which replace the usual ones."""
    return dict(_find_columns(tuple(names), tuple(chosen.items())))


@lru_cache(maxsize=64)
def _find_columns(names: tuple[Any, ...], chosen: tuple[tuple[str, str], ...]) -> dict[str, Any]:
    by_fold = {_fold(str(name)): name for name in reversed(names)}
    found = {field: name if name in names else by_fold.get(_fold(name)) for field, name in chosen}
    free = {fold: name for fold, name in by_fold.items() if name not in found.values()}
    for field, folds in FOLDED.items():
        if field not in found:
            found[field] = next((free[fold] for fold in folds if fold in free), None)
    if found["text"] is not None and "text" not in dict(chosen):
        if _fold(str(found["text"])).endswith("fulltext"):  # filled only where the text was cut short
            found["short_text"] = free.get("text")
        # In a table of comments, a title belongs to the page that they comment on.
        if not any(re.search("comment|comentario", _fold(str(found[field]))) for field in ("text", "id")):
            found["title"] = next((free[fold] for fold in TITLES if fold in free), None)
    return {field: name for field, name in found.items() if name is not None}


def is_reply_key(name: Any) -> bool:
    """Recognise a key that holds replies, also with a word before it, as in "topReplies"."""
    return _fold(str(name)).endswith(REPLY_KEYS)


def with_index_as_id(columns: dict[str, Any], names: Sequence[Any]) -> dict[str, Any]:
    """Use a first column that looks like pandas' index as the id, if rows have parents and no ids."""
    if "parent" in columns and "id" not in columns and _fold(str(names[0])) in ("", "unnamed0", "index"):
        return columns | {"id": names[0]}
    return columns


def index_holds_ids(name: object, columns: Mapping[str, Any], chosen: Mapping[str, str]) -> bool:
    """Say whether pandas' index holds the ids: it is named as an id, or rows have parents and no ids."""
    return "id" not in columns and ("parent" in columns or "id" in find_columns([name], chosen))


def missing_column(field: str, names: Iterable[Any], chosen: Mapping[str, str], fix: str = "") -> str:
    """Return the error message for a field that has no column."""
    wanted = f'no column is named "{chosen[field]}"' if field in chosen else f"found no {field} column"
    present = ", ".join(str(name) for name in names if str(name).strip())[:200] or "none"
    return f"{wanted}; the columns are: {present}. Name the right one with {fix or f'--{field}-column'}"


def read_row(row: Record, columns: Mapping[str, Any], number: int) -> Entry:
    """Read the post in a row or object. `number` is its id if it has none."""
    value = {field: row.get(name) for field, name in columns.items()}.get
    post = Post(str(number), text_of(value("text")), _identifier(value("parent")))
    if "short_text" in columns and not _present(post.text):
        post.text = text_of(value("short_text"))
    has_new_title = post.parent in (None, *NO_ID) or not post.text.strip()  # a reply repeats its parent's
    if has_new_title and isinstance(title := _present(value("title")), str):
        add_title(post, text_of(title).strip())
    post.lang = language_of(_present(value("lang")))
    if (original_id := _identifier(value("repost"))) and original_id.lower() not in (*NO_ID, *FLAGS):
        return repost_entry(original_id, post.text, post.lang, "repost")
    author, post_id = value("author"), _identifier(value("id"))
    post.id, post.quoted = post_id or post.id, _identifier(value("quoted"))
    post.author = author_of(_present(dig(author, *HANDLE_KEYS) if isinstance(author, Mapping) else author))
    post.author_name = name_of(_present(value("author_name") or dig(author, "name", "display_name")))
    post.addressee = name_of(value("addressee"))
    written = {"", *(columns[field] for field in WRITTEN_FIELDS if field in columns)}
    post.columns = dict(_flattened({name: cell for name, cell in row.items() if name not in written}))
    time = value("position") if "position" in columns else value("time")
    date = "" if isinstance(time, Mapping | list) else text_of(time)
    entry = Entry(post, _identifier(value("thread")), time_of(date), numbered=post_id is None)
    entry.account = text_of(dig(author, "id"))
    if entry.time is None and re.search(r"\d[/-]\d", date):
        entry.ambiguous_date = date
    return entry


def _flattened(row: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each column's name and text. A nested object gives a column for each key, and replies none."""
    for key, value in row.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{name}.")
        elif not isinstance(value, list):
            yield name, "" if value is None or value != value else str(value)  # NaN differs from itself
        elif name.partition(".")[0] not in REPLY_KEYS or (value and not records(value)):
            yield name, json.dumps(value, ensure_ascii=False, default=str)


def _present(value: Any) -> Any:
    """Turn the nulls of databases, R and pandas into None. "Nan" and "Na" stay, as they may be names."""
    absent = isinstance(value, str) and value.strip().lower() in NULLS and value.strip() not in ("Nan", "Na")
    return None if absent or value is False else value


def _identifier(value: Any) -> str | None:
    """Read an id, undoing the formatting of spreadsheets. Raise if they have lost its digits."""
    if isinstance(value, Mapping):  # a link such as "reply_to": {"message_id": 7}
        inner = find_columns(value, {})
        value = value.get(inner.get("id") or inner.get("parent"), value)
    text = text_of(_present(text_of(value))).strip()
    if text.isdigit():
        return unicodedata.normalize("NFKC", text)
    if GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    if SPREADSHEET_ERROR.fullmatch(text):
        raise BadRecord(f"an id is the spreadsheet error {text}. Fix the cell, or use the original export")
    if (power := re.fullmatch(r"(\d)[.,]?(\d*)E\+(\d{1,2})", text)) and len(power[2]) == int(power[3]):
        return power[1] + power[2]  # 1.01E+02 still shows every digit
    if ROUNDED.fullmatch(text):
        raise BadRecord(
            f"the id {text} has lost digits, as happens when a spreadsheet takes ids for numbers. "
            "Use the original export, or import its id columns as text"
        )
    # ="101" and '101 are how people keep an id as text; 101.0 is what pandas makes of a column with gaps.
    guarded = re.fullmatch(r"=\"(.*)\"|'(\d+)|(-?\d+)[.,]00?", text)
    return (guarded[guarded.lastindex or 0] if guarded else text) or None
