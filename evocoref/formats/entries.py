"""What readers yield, and the conversion of raw values to a post's fields."""

import math
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import IntEnum
from typing import Any, TypeVar

from evocoref.document import Document, Post
from evocoref.errors import InputError
from evocoref.formats.tally import FormatFound, LeftOut

MAX_POST_CHARACTERS = 2_000_000
NO_LANGUAGE = frozenset(
    """und unk mis mul zxx art qam qct qht qme qst
    nan none null unknown undefined undetermined unspecified other auto un xx desconocido""".split()
)
LANGUAGE_NAMES = {
    "es": "spa spanish español espanol castellano",
    "en": "eng english inglés ingles",
    "fr": "fra fre french français francés",
    "pt": "por portuguese português portugués",
    "nb": "no nor nob norwegian norsk",
}
LANGUAGE_CODES = {name: code for code, names in LANGUAGE_NAMES.items() for name in names.split()}
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_YEAR_9999 = 253e9  # in seconds since 1970

Record = Mapping[str, Any]
T = TypeVar("T")


class BadRecord(Exception):
    """A fault in one record. The reader adds the file and line, and turns it into an InputError."""


class NoPostsError(InputError):
    """A record or table has no text and no parent. In a folder, a file with only such faults is skipped."""


class Origin(IntEnum):
    """Where a copy of a post comes from. Of several copies, one with a higher origin is preferred."""

    REPOST = 0  # rebuilt from a repost's text, which may be cut short
    EMBEDDED = 1  # shown inside another post
    DIRECT = 2


class Privacy(IntEnum):
    """Whether a post is a private message, and what the user must do to have it read."""

    PUBLIC = 0
    PRIVATE_FILE = 1  # its file is one private chat, so naming the file is enough
    PRIVATE_PART = 2  # its file holds other posts too, so --include must match it


@dataclass(slots=True)
class Entry:
    """A post that is not yet in a thread. Its ids still have their prefixes, as in "t1_abc"."""

    post: Post
    thread: str | None = None
    time: float | None = None
    platform: str = ""  # if set, an id names one post across all files
    origin: Origin = Origin.DIRECT
    numbered: bool = False  # the id is a row number
    source: str = ""
    line: int | None = None
    account: str = ""  # distinguishes authors who share a name
    replaces: tuple[str, ...] = ()  # the ids that an edited post had before, oldest first
    privacy: Privacy = Privacy.PUBLIC
    ambiguous_date: str = ""  # such as 01/02/2024


Item = Entry | Document | LeftOut | FormatFound | InputError  # what a reader yields


def with_source(items: Iterable[T], source: str) -> Iterator[T | InputError]:
    """Set the source of each post and document. A fault that stops the reader becomes the last item."""
    try:
        for item in items:
            if isinstance(item, Entry | Document):
                item.source = item.source or source
            yield item
    except InputError as fault:
        yield fault


def platform_entry(platform: str, origin: Origin = Origin.DIRECT, **fields: Any) -> Entry:
    """Build an entry from a platform's raw values, named as the fields of `Post` and `Entry`."""
    raw = fields.get
    post = Post(id_of(raw("id")), text_of(raw("text")), name_of(raw("parent")), author_of(raw("author")))
    post.quoted, post.lang = name_of(raw("quoted")), language_of(raw("lang"))
    post.author_name = name_of(raw("author_name"))
    if raw("unmarked_text") != post.text:
        post.unmarked_text = raw("unmarked_text")
    if (time := time_of(raw("time"))) is not None and 0 <= time < _YEAR_9999:
        post.columns["created_at"] = datetime.fromtimestamp(time, UTC).isoformat(" ", "seconds")[:19]
    columns = raw("columns", {})
    post.columns |= {name: str(cell) for name, cell in columns.items() if isinstance(cell, str | int)}
    return Entry(post, name_of(raw("thread")), time, platform, origin, account=text_of(raw("account")))


def repost_entry(original_id: str, text: str, lang: str | None, platform: str) -> Entry:
    """Build a stand-in for a reposted post. It is dropped if the export has the post itself."""
    credit = re.match(r"RT @(\w+): ", text)
    author, text = (credit[1], text[credit.end() :]) if credit else (None, text)
    return Entry(Post(original_id, text, author=author, lang=lang), platform=platform, origin=Origin.REPOST)


def dig(record: Any, *paths: str) -> Any:
    """Return the value at a dotted path such as "user.name", or None. Of several, the first filled one."""
    for path in paths:
        value = record
        for key in path.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        if value:
            break
    return value


def records(*values: Any) -> list[Record]:
    """Return the JSON objects among the values, and in those of them that are lists."""
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, Mapping)]


def text_of(value: Any) -> str:
    """Convert a scalar to text. Half an emoji, which a clipped post can end in, becomes U+FFFD."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, Mapping | list | tuple | bytes):
        raise BadRecord(f"expected text or a number, but found {reprlib.repr(value)[:40]}")
    text = str(value)
    if len(text) > MAX_POST_CHARACTERS:
        raise BadRecord(f"a post is longer than the limit of {MAX_POST_CHARACTERS:,} characters. Split it")
    return LONE_SURROGATE.sub("\ufffd", text)


def name_of(value: Any) -> str | None:
    return text_of(value).strip() or None


def id_of(value: Any) -> str:
    if (name := name_of(value)) is None:
        raise BadRecord("a post has no id. Export it again with its id")
    return name


def author_of(value: Any) -> str | None:
    name = text_of(value).strip().removeprefix("@")
    return None if name in ("", "[deleted]", "[removed]", "handle.invalid") else name


def language_of(value: Any) -> str | None:
    """Convert a language tag to a bare code: "es-CL" is "es". A tag that names no language gives None."""
    if isinstance(value, list):
        value = value[0] if value else None
    code = re.split("[-_]", unicodedata.normalize("NFKC", text_of(value)).strip(" .").lower())[0]
    return None if code in NO_LANGUAGE or not code.isalpha() else LANGUAGE_CODES.get(code, code)


def time_of(value: Any) -> float | None:
    """Convert a number or a date to seconds. An ambiguous date, such as 01/02/2024, gives None."""
    text = text_of(value).strip()
    if re.fullmatch(r"[0-9]{1,20}(\.[0-9]+)?", text):
        return float(text)
    text = re.sub(r"^(\d\d)\.(\d\d)\.(\d{4})", r"\3-\2-\1", text)
    text = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text)
    for parse in (datetime.fromisoformat, parsedate_to_datetime) if text else ():
        try:
            moment = parse(text.removesuffix(" UTC"))
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError, IndexError):
            continue
    return None


def add_title(post: Post, title: str) -> None:
    """Put a title before a post's text, unless the text opens with it already."""
    if not post.text.startswith(title):
        post.unmarked_text = post.unmarked_text or post.text
        post.text = f"{title}\n\n{post.text}" if post.text.strip() else title
