"""Converting posts in HTML or Markdown to plain text, in which quoted lines open with "> "."""

import re
from functools import cache
from html.parser import HTMLParser
from typing import Any

from evocoref.formats.entries import BadRecord, text_of

BLOCKS = frozenset("p blockquote pre li ul ol h1 h2 h3 h4 h5 h6".split())
MAX_NESTING = 100  # levels of quotes and lists, past which the Markdown parser drops text
_MARKDOWN = re.compile(r"[*_~`\[\\&<>#\u200b]|^\s*[-+=]", re.MULTILINE)
_TOO_DEEP = re.compile(r"^(?:\s{0,3}(?:>|[-+*] |\d{1,9}[.)] )){30}|^[ \t]{60}", re.MULTILINE)
_SPOILER = re.compile(r">!([^\n]{0,2000}?)!<")


def unescape(text: str) -> str:
    """Undo the three escapes of Twitter and Reddit. `html.unescape` would also spoil "?a=1&copy=2"."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def quoted_lines(text: str) -> str:
    """Open each line with "> ", which tells later stages that someone else wrote it."""
    return "\n".join(f"> {line}" if line.strip() else line for line in text.split("\n"))


class _BlockCollector(HTMLParser):
    """Collects the text of each paragraph or other block, and whether it is inside a quotation."""

    def __init__(self, has_quote: bool) -> None:
        super().__init__()
        self.blocks: list[tuple[list[str], bool]] = [([], False)]
        self.has_quote, self.hidden_tag, self.quotation_depth = has_quote, "", 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.has_quote and "quote-inline" in (dict(attrs).get("class") or ""):
            self.hidden_tag = tag  # Mastodon adds "RE: address" for clients that cannot show quotes
        elif tag == "br":
            self.handle_data("\n")
        elif tag in BLOCKS:
            self.quotation_depth += tag == "blockquote"
            self.blocks.append(([], self.quotation_depth > 0))

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden_tag:
            self.hidden_tag = ""
        if tag in BLOCKS:
            self.quotation_depth -= tag == "blockquote"
            self.blocks.append(([], self.quotation_depth > 0))

    def handle_data(self, data: str) -> None:
        if not self.hidden_tag:
            self.blocks[-1][0].append(data)


def html_text(html: object, has_quote: bool = False) -> str:
    parser = _BlockCollector(has_quote)
    try:
        parser.feed(text_of(html))
        parser.close()
    except (AssertionError, ValueError) as error:  # html.parser raises these for "<![x" and huge references
        raise BadRecord(f"a post's content is not HTML ({error}). Export it again") from error
    blocks = (("".join(parts).strip(), is_quoted) for parts, is_quoted in parser.blocks)
    return "\n\n".join(quoted_lines(text) if is_quoted else text for text, is_quoted in blocks if text)


def markdown_text(markdown: str) -> str:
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
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_NESTING})
    return parser.enable("strikethrough").disable("reference")
