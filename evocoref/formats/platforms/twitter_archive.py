"""The archive that a Twitter/X account downloads. Only its owner's public posts are read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evocoref.errors import InputError
from evocoref.formats.entries import Record, dig, records, time_of
from evocoref.formats.json_values import read_values
from evocoref.formats.tally import LeftOut
from evocoref.runtime.files import STDIN, read_pieces

POSTS = ("tweets", "tweet", "community_tweet")
ALIKE = 20  # characters with which a long post and its cut copy both begin
_PART = re.compile(r"\s*window\.YTD\.(\w+)")
_OPENING_HANDLES = re.compile(r"(?:@\w+ )*")


def part_of(head: str) -> str | None:
    """Such as "tweets" or "direct_messages"."""
    return found[1] if (found := _PART.match(head)) else None


def whole_tweets(
    values: Iterable[tuple[int, Any] | InputError], path: Path
) -> Iterator[tuple[int, Any] | InputError | LeftOut]:
    """In the shape of API v1.1. Their author, and the ends of long ones, are in the files beside them."""
    account = next(_beside(path, "account"), {}).get("account")
    user = {"screen_name": dig(account, "username"), "name": dig(account, "accountDisplayName")}
    notes = defaultdict(list)
    for note in _beside(path, "note-tweet"):
        if isinstance(text := dig(note, "noteTweet", "core", "text"), str):
            notes[_second(dig(note, "noteTweet", "createdAt"))].append(text)
    for item in values:
        tweet = None if isinstance(item, InputError) else dig(item[1], "tweet")
        if isinstance(item, InputError) or not isinstance(tweet, dict):
            yield item
        elif (text := str(tweet.get("full_text", ""))).startswith("RT @"):
            yield LeftOut("reposts")
        else:
            edits = dig(tweet, "edit_info", "initial") or dig(
                tweet, "edit_info", "edit", "editControlInitial"
            )
            added: dict[str, Any] = {
                "user": user,
                "edit_history": {"edit_tweet_ids": dig(edits, "editTweetIds")},
            }
            second = _second(tweet.get("created_at"))
            if whole := _whole_text(text, [own for gap in (0, -1, 1) for own in notes.get(second + gap, ())]):
                added["extended_tweet"] = {"full_text": whole}
            yield item[0], added | tweet


def _second(value: Any) -> int:
    return int((time_of(value) if isinstance(value, str) else None) or 0)


def _whole_text(cut: str, notes: list[str]) -> str | None:
    """A note bears no post's id, so it is known by its time and its first words."""
    handles = _OPENING_HANDLES.match(cut)[0]  # type: ignore[index]
    opening = re.split("…|&|https?:", cut.removeprefix(handles))[0][:ALIKE]
    for note in notes:
        if (rest := note.removeprefix(handles)).startswith(opening):
            return handles + rest.replace("&", "&amp;")
    return None


def _beside(path: Path, name: str) -> Iterator[Record]:
    for file in path.parent.iterdir() if path != STDIN else ():
        if re.fullmatch(rf"{name}(-part\d+)?\.js", file.name):
            for item in read_values(read_pieces(file), str(file)):
                if isinstance(item, InputError):
                    raise item
                yield from records([item[1]])
