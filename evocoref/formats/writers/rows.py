"""Turn resolutions into the rows of a table: one for each post, sentence or mention."""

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


def _sure_names(resolution: Resolution) -> Iterator[tuple[int, str]]:
    """Yield the sentence and the name of each anaphor that is sure enough. Split antecedents give several."""
    for chain in resolution.chains:
        names = [chain.label] if chain.named_by else [member.label for member in chain.members]
        for mention in chain.mentions if names else ():
            if mention not in chain.doubtful and needs_name(resolution.document, mention):
                yield from ((mention.sentence, name) for name in names)


def _posts(resolution: Resolution) -> Iterator[tuple[Post, Row]]:
    document = resolution.document
    names: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for sentence, name in _sure_names(resolution):
        names[document.sentences[sentence].post][name] = None
    for index, (post, resolved) in enumerate(zip(document.posts, resolution.resolved_posts, strict=True)):
        yield post, {"resolved": resolved, "refers_to": "; ".join(names[index])}


def _sentences(resolution: Resolution) -> Iterator[tuple[Post, Row]]:
    """Yield a row for each sentence, or one for a whole post that was not parsed."""
    document = resolution.document
    names: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for index, name in _sure_names(resolution):
        names[index][name] = None
    by_post = defaultdict(list)
    for index, sentence in enumerate(document.sentences):
        texts = document.sentence_text(index), resolution.resolved_sentence(index), "; ".join(names[index])
        by_post[sentence.post].append((*document.sentence_span(index), *texts))
    for index, post in enumerate(document.posts):
        for number, cells in enumerate(by_post[index] or [(0, len(post.text), post.text, post.text, "")], 1):
            yield post, dict(zip(_SENTENCE_COLUMNS, (number, *cells), strict=True))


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
            "members": "; ".join(member.label for member in chain.members),
        }
        yield document.post_of(mention), row


_SENTENCE_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("sentence", "start", "end"), int),
    **dict.fromkeys(("original", "resolved", "refers_to"), str),
}
_ROW_FORMATS = {
    "posts": RowFormat({"resolved": str, "refers_to": str}, _posts),
    "sentences": RowFormat(_SENTENCE_COLUMNS, _sentences),
    "mentions": RowFormat(
        {
            "mention": str,
            "name": str,
            "confidence": float,
            "kind": str,
            "chain": int,
            "start": int,
            "end": int,
            "members": str,
        },
        _mentions,
    ),
}


def row_format(rows: str) -> RowFormat:
    if rows not in _ROW_FORMATS:
        raise EvocorefError(f"--rows must be posts, sentences or mentions, not {rows!r}")
    return _ROW_FORMATS[rows]


def output_name(name: str, ours: Collection[str], theirs: Collection[str]) -> str:
    """Return the output name of an input column, with a prefix if it clashes with one of ours."""
    if name in ours:
        while name in ours or name in theirs:
            name = f"input_{name}"
    return name
