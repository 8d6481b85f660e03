"""What every reader of posts gives, and the cleaning of the values that they share."""

import math
import re
import reprlib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import IntEnum
from typing import Any

from evocoref.document import Post
from evocoref.errors import InputError

MAX_POST_CHARACTERS = 2_000_000
NO_LANGUAGE = frozenset("und unk mis mul zxx art qam qct qht qme qst".split()) | frozenset(
    "nan none null unknown undefined undetermined unspecified other auto un xx desconocido".split()
)
LANGUAGE_NAMES = {
    "es": "spa spanish español espanol castellano",
    "en": "eng english inglés ingles",
    "fr": "fra fre french français francés",
    "pt": "por portuguese português portugués",
    "nb": "no nor nob norwegian norsk",
}
LANGUAGE_CODES = {name: code for code, names in LANGUAGE_NAMES.items() for name in names.split()}
_YEAR_9999 = 253e9
LONE_SURROGATE = re.compile("[\ud800-\udfff]")

Record = Mapping[str, Any]


class BadPost(Exception):
    """A fault in one record. The reader, which knows the place, makes an InputError of it."""


class NoPosts(BadPost):
    """A record that has neither a text nor a parent."""


class SideFile(InputError):
    """The fault of such a record or table. In a folder, a file of nothing else is a side file."""


class Copy(IntEnum):
    """How far to trust one of several copies of a post."""

    REPOST = 0  # rebuilt from a repost's text, which may be cut short
    EMBEDDED = 1  # shown inside another post
    FULL = 2


class Privacy(IntEnum):
    """Whether a post is a private message, and how plainly the user must then ask for it."""

    PUBLIC = 0
    PRIVATE_FILE = 1  # its file is one private chat
    PRIVATE_PART = 2  # its file holds other posts too


@dataclass(slots=True)
class Entry:
    """A post before its thread is rebuilt.

    The post's `id`, `parent` and `quoted`, and `thread`, are still in full: "t1_abc", "at://...".
    """

    post: Post
    thread: str | None = None
    time: float | None = None
    platform: str = ""  # where set, an id names one post across all files
    copy: Copy = Copy.FULL
    numbered: bool = False  # the id is a row number
    source: str = ""
    line: int | None = None
    replaces: tuple[str, ...] = ()  # the ids that an edited post had before, oldest first
    account: str = ""  # what tells its author from another of the same name
    privacy: Privacy = Privacy.PUBLIC
    unread_date: str = ""  # such as 01/02/2024


def dig(value: Any, *keys: str) -> Any:
    """A nested value, or None where any step is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def records(value: Any) -> list[Record]:
    """The objects in a list that may be missing."""
    return [item for item in value if isinstance(item, Mapping)] if isinstance(value, list) else []


def text_of(value: Any) -> str:
    """A scalar as text. Half an emoji, which a clipped post can end in, becomes U+FFFD."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, Mapping | list | tuple | bytes):
        raise BadPost(f"expected text or a number, but found {reprlib.repr(value)[:40]}")
    text = str(value)
    if len(text) > MAX_POST_CHARACTERS:
        raise BadPost(f"a post is longer than the limit of {MAX_POST_CHARACTERS:,} characters. Split it")
    return LONE_SURROGATE.sub("\ufffd", text)


def name_of(value: Any) -> str | None:
    return text_of(value).strip() or None


def id_of(value: Any) -> str:
    if (name := name_of(value)) is None:
        raise BadPost("a post has no id. Export it again with its id")
    return name


def author_of(value: Any) -> str | None:
    name = text_of(value).strip().removeprefix("@")
    return None if name in ("", "[deleted]", "[removed]", "handle.invalid") else name


def language_of(value: Any) -> str | None:
    """A bare lower-case code: "es-CL" is "es". Codes that name no language are None."""
    if isinstance(value, list):
        value = value[0] if value else None
    code = re.split("[-_]", unicodedata.normalize("NFKC", text_of(value)).strip(" .").lower())[0]
    return None if code in NO_LANGUAGE or not code.isalpha() else LANGUAGE_CODES.get(code, code)


def time_of(value: Any) -> float | None:
    """Seconds, from a number or a date. 01/02/2024 is ambiguous, and so is None."""
    text = text_of(value).strip()
    if re.fullmatch(r"[0-9]{1,20}(\.[0-9]+)?", text):
        return float(text)
    if dotted := re.match(r"(\d\d)\.(\d\d)\.(\d{4})", text):
        text = "-".join(dotted.groups()[::-1]) + text[dotted.end() :]
    text = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text)
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if text else ():
        try:
            moment = parse(text.removesuffix(" UTC"))
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError, IndexError):
            continue
    return None


def columns_of(time: float | None, **counts: Any) -> dict[str, str]:
    """A platform's post as a table shows it: its date in UTC, and those of the counts that it has."""
    dated = time is not None and 0 <= time < _YEAR_9999
    found = (
        {"created_at": datetime.fromtimestamp(time or 0, UTC).isoformat(" ", "seconds")[:19]} if dated else {}
    )
    return found | {name: str(count) for name, count in counts.items() if isinstance(count, str | int)}


def unescape(text: str) -> str:
    """Undo the three escapes of Twitter and Reddit. `html.unescape` would also spoil "?a=1&copy=2"."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def quoted_lines(text: str) -> str:
    """Open each line with ">", by which later stages know that someone else said it."""
    return "\n".join(f"> {line}" if line.strip() else line for line in text.split("\n"))


def titled(title: str, text: str) -> str:
    """A post's text, opened by its title."""
    return text if text.startswith(title) else f"{title}\n\n{text}" if text.strip() else title


def earlier_versions(post: Post, versions: object) -> tuple[str, ...]:
    """The ids before a tweet's last edit. Its history lists them oldest first."""
    ids = [text_of(version) for version in versions] if isinstance(versions, list) else []
    return tuple(ids[: ids.index(post.id)]) if post.id in ids else ()


def repost_of(original: str, text: str, lang: str | None, platform: str) -> Entry:
    """A stand-in for a reposted post, dropped if the export has the post itself."""
    credit = re.match(r"RT @(\w+): ", text)
    author, text = (credit[1], text[credit.end() :]) if credit else (None, text)
    return Entry(Post(original, text, author=author, lang=lang), platform=platform, copy=Copy.REPOST)
