"""Building a corpus document's posts, from its speaker turns or from its `# post` comments."""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Any

from evocoref.document import Post, Sentence
from evocoref.errors import InputError
from evocoref.formats.corpora.spacing import SPACING, drop_misc_items, lay_out, misc_items
from evocoref.formats.entries import BadRecord, text_of


@dataclass(slots=True)
class Turn:
    """A sentence, with its speaker and addressee, or with the post that a comment opens at it."""

    sentence: Sentence
    line: int
    speaker: str | None = None
    addressee: str | None = None
    post: Post | None = None


def default_name(source: str, number: int = 0) -> str:
    """Name a document after its file, and after its number in the file if it has one."""
    stem = PurePath(source).name.partition(".")[0] or "document"
    return f"{stem}-{number}" if number else stem


def unified_spellings(speakers: Sequence[str]) -> list[str]:
    """Give each name its first spelling, so that "Ana", "ANA" and "Ana." are one speaker."""
    first: dict[str, str] = {}
    spelling = {}
    for name in dict.fromkeys(speakers):
        tidy = " ".join(name.split())
        spelling[name] = first.setdefault(unicodedata.normalize("NFKC", tidy).casefold().rstrip("."), tidy)
    return [spelling[name] for name in speakers]


def split_mention_cause(before: str | None, after: str | None) -> str:
    change = f"the speaker changes from {(before or '-')[:40]!r} to {(after or '-')[:40]!r} inside a mention"
    return f"{change}. Give all its words one speaker"


def post_comment(post: Post, with_text: bool) -> str:
    omitted = ("columns", "unmarked_text") if with_text else ("columns", "unmarked_text", "text")
    fields = {name: text for name, text in asdict(post).items() if name not in omitted and text is not None}
    return f"# post = {json.dumps(fields, ensure_ascii=False)}"


def read_post_comment(value: str, source: str, line: int) -> Post:
    try:
        fields = json.loads(value)
        if not all(isinstance(field, str) for field in fields.values()):
            raise ValueError("every value must be a string")
        texts: dict[str, Any] = {name: text_of(field) for name, field in fields.items() if name != "columns"}
        return Post(**{"text": "", **texts})
    except (BadRecord, ValueError, TypeError, RecursionError) as error:
        example = 'It looks like: # post = {"id": "2", "parent": "1"}'
        raise InputError(source, line, f"cannot read this post comment ({error}). {example}") from error


def build_posts(turns: list[Turn], source: str) -> list[Post]:
    """Return the posts with their texts, and set each sentence's post and each word's offsets."""
    return _recorded_posts(turns, source) if turns and turns[0].post else _speaker_turns(turns)


def _speaker_turns(turns: list[Turn]) -> list[Post]:
    posts: list[Post] = []
    spoken = (turn for turn in turns if turn.sentence.words)
    for (speaker, addressee), group in groupby(spoken, lambda turn: (turn.speaker, turn.addressee)):
        sentences = [turn.sentence for turn in group]
        for sentence in sentences:
            sentence.post = len(posts)
        parent = posts[-1].id if posts else None
        posts.append(Post(str(len(posts) + 1), lay_out(sentences), parent, speaker, addressee=addressee))
    return posts or [Post("1", "")]


def _recorded_posts(turns: list[Turn], source: str) -> list[Post]:
    groups: list[tuple[Post, list[Turn]]] = []
    for turn in turns:
        if turn.post:
            groups.append((turn.post, []))
        turn.sentence.post = len(groups) - 1
        if turn.sentence.words:
            groups[-1][1].append(turn)
    for post, group in groups:
        text = lay_out([turn.sentence for turn in group])
        post.text = post.text or text
        for turn in group:
            _apply_offsets(turn, len(post.text), source)
    return [post for post, _ in groups]


def _apply_offsets(turn: Turn, length: int, source: str) -> None:
    """Apply `Offsets=start:end`, and drop the MISC items for spacing, which the offsets replace."""
    sentence = turn.sentence
    sentence.tokens = [token._replace(misc=drop_misc_items(token.misc, SPACING)) for token in sentence.tokens]
    for word in sentence.words:
        if "Offsets=" in word.misc:
            start, _, end = misc_items(word.misc).get("Offsets", "").partition(":")
            if not (start.isdecimal() and end.isdecimal() and float(start) <= float(end) <= length):
                raise InputError(source, turn.line, f"the Offsets of {word.form!r} are not inside its post")
            word.start, word.end = int(float(start)), int(float(end))
        word.misc = drop_misc_items(word.misc, SPACING)
