"""A report's row for one rule, or for a heuristic that the user added."""

from typing import NamedTuple

from evocoref.document import Document, Mention
from evocoref.reports.breakdown import CONTEXT, in_context


class LinkExcerpt(NamedTuple):
    """The two mentions of a link, with the text around them."""

    before: str
    candidate: str
    between: str
    anaphor: str
    after: str

    @classmethod
    def of(cls, document: Document, candidate: Mention, anaphor: Mention) -> "LinkExcerpt":
        before, first, following = in_context(document, candidate)
        preceding, second, after = in_context(document, anaphor)
        between = f"{following.removesuffix('…')} … {preceding.removeprefix('…')}"
        if not anaphor.variable and (post := document.post_of(anaphor)) is document.post_of(candidate):
            end, start = document.span(candidate)[1], document.span(anaphor)[0]
            between = post.text[end:start] if 0 <= start - end <= 2 * CONTEXT else between
        return cls(before, first, between, second, after)

    def __str__(self) -> str:
        return " ".join("{}[{}]{}[{}]{}".format(*self).split())


class RuleRow(NamedTuple):
    name: str
    weight: float  # of its gene with the largest absolute weight
    sentence: str
    worth: float  # the fitness that is lost without it
    share: float  # the fraction of candidate links that it votes on
    example: LinkExcerpt | None = None  # a link on which it voted the right way
