"""Build JSON records of results, and format mentions and threads the same way for every output."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evocoref.document import Document, Mention
from evocoref.resolution import Resolution

# Characters that `json` does not escape: terminal controls, line separators and lone surrogates.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def json_line(record: Any) -> str:
    """Return a record as a line of JSON, escaping the characters that a terminal would act on."""
    text = json.dumps(record, ensure_ascii=False)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def resolution_record(resolution: Resolution) -> dict[str, Any]:
    document, links = resolution.document, resolution.links
    return {
        "id": document.id,
        "lang": document.lang,
        "posts": [
            {"id": post.id, "parent": post.parent, "author": post.author, "text": post.text, "resolved": text}
            | {"edits": [edit._asdict() | {"original": post.text[edit.start : edit.end]} for edit in edits]}
            for post, text, edits in zip(
                document.posts, resolution.resolved_posts, resolution.edits, strict=True
            )
        ],
        "chains": [
            {
                "id": number,
                "label": chain.label,
                "mentions": [
                    mention_record(document, mention)
                    | {"score": links[mention].score if mention in links else None}
                    | {"confidence": chain.confidences.get(mention)}
                    for mention in chain.mentions
                ],
                "members": [
                    mention_record(document, member.mention) | {"label": member.label, "chain": member.chain}
                    for member in chain.members
                ],
            }
            for number, chain in enumerate(document.chains)
        ],
    }


def mention_record(document: Document, mention: Mention) -> dict[str, Any]:
    place: dict[str, Any]
    if mention.variable:
        place = {"sentence": mention.sentence, "variable": mention.variable}
        place |= {"role": mention.role} if mention.role else {}
    else:
        start, end = document.span(mention)
        head = document.sentences[mention.sentence].words[_visible_head(document, mention)]
        place = {"start": start, "end": end, "head": [head.start, head.end]}
    return {
        "post": document.post_of(mention).id,
        **place,
        "text": document.text(mention),
        "kind": mention.kind,
    }


def shown(document: Document, mention: Mention, width: int = 0) -> str:
    """Return a mention as one line, cut to `width` if given. A dropped subject is "∅" and its verb."""
    if mention.variable:
        return f"{mention.variable} / {document.text(mention)}"
    sentence = document.sentences[mention.sentence]
    if not mention.words:
        return f"∅ {sentence.words[_visible_head(document, mention)].form}"
    text, first = document.text(mention), sentence.words[mention.words[0]]
    if any(token.first < mention.words[0] <= token.last for token in sentence.tokens):
        text = first.form + text[first.end - first.start :]  # the "el" of "del"
    text = " ".join(text.split())
    return f"{text[: width - 1]}…" if 0 < width < len(text) else text


def tree_order(document: Document) -> Iterator[tuple[int, int]]:
    """Yield the index and depth of each post, with every post's replies straight after it."""
    seen: dict[str | None, int] = {}
    replies: dict[int | None, list[int]] = {}
    for index, post in enumerate(document.posts):
        replies.setdefault(seen.get(post.parent), []).append(index)
        seen[post.id] = index
    pending = [(index, 0) for index in reversed(replies.get(None, []))]
    while pending:
        index, depth = pending.pop()
        yield index, depth
        pending += [(reply, depth + 1) for reply in reversed(replies.get(index, []))]


def _visible_head(document: Document, mention: Mention) -> int:
    """Return the head to show. For a dropped subject it is the finite verb, even if that is an auxiliary."""
    words = document.sentences[mention.sentence].words
    if mention.zero and not mention.words and mention.zero.after < len(words):
        verb = words[mention.zero.after]
        if verb.head == mention.head and verb.upos in ("AUX", "VERB"):
            return mention.zero.after
    return mention.head
