"""The text that a reader sees, of a post in HTML or in Reddit's Markdown."""

import re
from functools import cache
from html.parser import HTMLParser
from typing import Any

from evocoref.formats.entries import BadPost, quoted_lines, text_of

BLOCKS = frozenset("p blockquote pre li ul ol h1 h2 h3 h4 h5 h6".split())
DEEPEST = 100  # levels of quotes and lists, past which the parser drops text
_MARKDOWN = re.compile(r"[*_~`\[\\&<>#\u200b]|^\s*[-+=]", re.MULTILINE)
_TOO_DEEP = re.compile(r"^(?:\s{0,3}(?:>|[-+*] |\d{1,9}[.)] )){30}|^[ \t]{60}", re.MULTILINE)
_SPOILER = re.compile(r">!([^\n]{0,2000}?)!<")


class _Text(HTMLParser):
    def __init__(self, has_quote: bool) -> None:
        super().__init__()
        self.blocks: list[list[str]] = [[]]
        self.has_quote = has_quote
        self.hidden_tag = ""
        self.quotation_depth = 0
        self.quoted_blocks: set[int] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.has_quote and "quote-inline" in (dict(attrs).get("class") or ""):
            self.hidden_tag = tag  # "RE: address", added for clients that cannot show quotes
        elif tag == "br":
            self.handle_data("\n")
        elif tag in BLOCKS:
            self.blocks.append([])
            self.quotation_depth += tag == "blockquote"

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden_tag:
            self.hidden_tag = ""
        if tag in BLOCKS:
            self.blocks.append([])
            self.quotation_depth -= tag == "blockquote"

    def handle_data(self, data: str) -> None:
        if not self.hidden_tag:
            self.blocks[-1].append(data)
            if self.quotation_depth > 0:
                self.quoted_blocks.add(len(self.blocks) - 1)


def html_text(html: object, quoted: str | None = None) -> str:
    parser = _Text(has_quote=quoted is not None)
    try:
        parser.feed(text_of(html))
        parser.close()
    except (AssertionError, ValueError) as error:  # how html.parser refuses "<![x" and huge references
        raise BadPost(f"a post's content is not HTML ({error}). Export it again") from error
    blocks = enumerate("".join(block).strip() for block in parser.blocks)
    return "\n\n".join(
        quoted_lines(text) if n in parser.quoted_blocks else text for n, text in blocks if text
    )


def markdown_text(markdown: str) -> str:
    """Each line of a quotation keeps its ">", by which later stages know who said it."""
    if not _MARKDOWN.search(markdown) or _TOO_DEEP.search(markdown):
        return markdown
    blocks, depth, bullet = [], 0, ""
    for token in _parser().parse(_SPOILER.sub(r"\1", markdown)):
        if token.type.startswith("blockquote"):
            depth += token.nesting
        elif token.type == "list_item_open":
            bullet = f"{token.info}{token.markup} " if token.info else "- "
        elif text := _inline_text(token).replace("\u200b", "").strip():
            blocks.append("\n".join("> " * depth + line for line in (bullet + text).split("\n")))
            bullet = ""
    return "\n\n".join(blocks)


def _inline_text(token: Any) -> str:
    if token.type.endswith("break"):
        return "\n"
    return token.content if token.children is None else "".join(map(_inline_text, token.children))


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    # Without "reference", a line such as "[edit]: thanks" stays.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": DEEPEST})
    return parser.enable("strikethrough").disable("reference")
