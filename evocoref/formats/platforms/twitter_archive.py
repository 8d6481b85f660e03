"""Reading the archive that a Twitter/X account downloads. Only its owner's public posts are read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evocoref.errors import InputError
from evocoref.formats.entries import dig, time_of
from evocoref.formats.json_values import Value, read_values
from evocoref.formats.tally import LeftOut
from evocoref.runtime.files import STDIN, read_pieces

PUBLIC_PARTS = ("tweets", "tweet", "community_tweet")
MATCHED_CHARACTERS = 20  # how much of a long post's start is compared with its shortened copy


def part_of(head: str) -> str | None:
    """Return the part of an archive that a file holds, such as "tweets" or "direct_messages"."""
    return found[1] if (found := re.match(r"\s*window\.YTD\.(\w+)", head)) else None


def whole_tweets(values: Iterable[Value], path: Path) -> Iterator[Value | LeftOut]:
    """Add to each tweet its author and, if it is long, its whole text. Both are in files beside `path`."""
    account = dig(next(_values_beside(path, "account"), None), "account")
    user = {"screen_name": dig(account, "username"), "name": dig(account, "accountDisplayName")}
    long_texts = defaultdict(list)
    for note in _values_beside(path, "note-tweet"):
        if isinstance(text := dig(note, "noteTweet.core.text"), str):
            long_texts[_second(dig(note, "noteTweet.createdAt"))].append(text)
    for item in values:
        if isinstance(item, InputError) or not isinstance(tweet := dig(item[1], "tweet"), dict):
            yield item
        elif (text := str(tweet.get("full_text", ""))).startswith("RT @"):
            yield LeftOut("reposts")
        else:
            edits = dig(tweet, "edit_info.initial", "edit_info.edit.editControlInitial")
            second = _second(tweet.get("created_at"))
            candidates = (long for gap in (0, -1, 1) for long in long_texts.get(second + gap, ()))
            added = {"user": user, "edit_history": {"edit_tweet_ids": dig(edits, "editTweetIds")}}
            yield item[0], {**added, "extended_tweet": {"full_text": _whole_text(text, candidates)}, **tweet}


def _second(value: Any) -> int:
    return int(time_of(str(value)[:100]) or 0)


def _whole_text(shortened: str, candidates: Iterable[str]) -> str | None:
    """Find a long text by its first words, since the archive gives it no tweet's id."""
    handles = re.match(r"(?:@\w+ )*", shortened)[0]  # type: ignore[index]
    opening = re.split("…|&|https?:", shortened.removeprefix(handles))[0][:MATCHED_CHARACTERS]
    texts = (text.removeprefix(handles) for text in candidates)
    return next((handles + text.replace("&", "&amp;") for text in texts if text.startswith(opening)), None)


def _values_beside(path: Path, name: str) -> Iterator[Any]:
    for file in path.parent.iterdir() if path != STDIN else ():
        if re.fullmatch(rf"{name}(-part\d+)?\.js", file.name):
            for item in read_values(read_pieces(file), str(file)):
                if isinstance(item, InputError):
                    raise item
                yield item[1]
