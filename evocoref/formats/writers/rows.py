"""Turn resolutions into the rows of a table: one for each post, or one for each mention."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from evocoref.document import Post
from evocoref.errors import EvocorefError
from evocoref.formats.writers.records import shown
from evocoref.linguistics.anaphors import needs_name
from evocoref.resolution import Resolution

Row = dict[str, Any]


class RowFormat(NamedTuple):
    columns: dict[str, type]  # after those of the post
    rows: Callable[[Resolution], Iterator[tuple[Post, Row]]]


POST_COLUMNS: dict[str, type] = dict.fromkeys(("thread", "id", "parent", "author", "lang", "text"), str)


def post_cells(resolution: Resolution, post: Post) -> Row:
    document = resolution.document
    cells = document.id, post.id, post.parent, post.author, document.lang, post.text
    return dict(zip(POST_COLUMNS, cells, strict=True))


def _posts(resolution: Resolution) -> Iterator[tuple[Post, Row]]:
    document = resolution.document
    names: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for chain in resolution.chains:
        for mention in chain.mentions if chain.named_by else ():
            if mention not in chain.doubtful and needs_name(document, mention):
                names[document.sentences[mention.sentence].post][chain.label] = None
    for index, (post, resolved) in enumerate(zip(document.posts, resolution.resolved_posts, strict=True)):
        yield post, {"resolved": resolved, "refers_to": "; ".join(names[index])}


def _mentions(resolution: Resolution) -> Iterator[tuple[Post, Row]]:
    document = resolution.document
    members = [
        (m, number, chain) for number, chain in enumerate(resolution.chains, 1) for m in chain.mentions
    ]
    for mention, number, chain in sorted(members, key=lambda member: member[0].order):
        start, end = (None, None) if mention.variable else document.span(mention)
        confidence = chain.confidences.get(mention)
        nameless = confidence == 0 and chain.named_by is None
        row = {
            "mention": shown(document, mention),
            "name": None if nameless else chain.label,
            "confidence": confidence,
            "kind": mention.kind,
            "chain": number,
            "start": start,
            "end": end,
        }
        yield document.post_of(mention), row


_ROW_FORMATS = {
    "posts": RowFormat({"resolved": str, "refers_to": str}, _posts),
    "mentions": RowFormat(
        {
            "mention": str,
            "name": str,
            "confidence": float,
            "kind": str,
            "chain": int,
            "start": int,
            "end": int,
        },
        _mentions,
    ),
}


def layout_for(rows: str) -> RowFormat:
    if rows not in _ROW_FORMATS:
        raise EvocorefError(f"--rows must be posts or mentions, not {rows!r}")
    return _ROW_FORMATS[rows]


def set_apart(name: str, ours: Collection[str], theirs: Collection[str]) -> str:
    """Return the output name of an input column, with a prefix if it clashes with one of ours."""
    if name in ours:
        while name in ours or name in theirs:
            name = f"input_{name}"
    return name
