"""What a resolver found in one document, and why."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from evocoref.document import Chain, Document, Mention

__all__ = ["Decision", "Link", "Option", "Resolution", "Vote"]


class Vote(NamedTuple):
    gene: str
    score: float  # the gene's weight times the vote's strength


class Option(NamedTuple):
    """One answer for a mention: a candidate, or None for "no antecedent". The votes add up to the score."""

    antecedent: Mention | None
    score: float
    votes: list[Vote]


class Decision(NamedTuple):
    """The option that a mention took, and the best of those that it passed over."""

    mention: Mention
    chosen: Option
    runners_up: list[Option]
    note: str = ""  # why a better-scoring option was refused


class Link(NamedTuple):
    antecedent: Mention
    score: float


@dataclass
class Resolution:
    """A document with its predicted chains, each of two or more mentions."""

    document: Document
    mentions: list[Mention] = field(default_factory=list)  # all that were detected, in order
    links: dict[Mention, Link] = field(default_factory=dict)
    # Votes and rewritten text are worked out only for those who ask.
    decide: Callable[[Mention], Decision] | None = field(default=None, repr=False)
    rewrite: Callable[[Document], list[str]] | None = field(default=None, repr=False)
    # Given some mentions, the confidence that each other one refers to the same thing, in any chain.
    referring_to: Callable[[Collection[Mention]], dict[Mention, float]] | None = field(
        default=None, repr=False, compare=False
    )
    # The probability of each of a mention's candidates, and of None for "no antecedent".
    probabilities: Callable[[Mention], dict[Mention | None, float]] | None = field(
        default=None, repr=False, compare=False
    )
    in_words: Callable[[str], str] | None = field(default=None, repr=False, compare=False)  # a gene's phrase
    # For each anaphor that a labels file answers, its name, or None for "nothing named".
    answers: dict[Mention, Mention | None] = field(default_factory=dict, repr=False, compare=False)
    model: str = field(default="", compare=False)  # its name; empty if the language has no model

    @property
    def chains(self) -> list[Chain]:
        return self.document.chains

    @cached_property
    def resolved_posts(self) -> list[str]:
        """Each post's text, with pronouns and dropped subjects replaced by their chain's name."""
        return self.rewrite(self.document) if self.rewrite else [post.text for post in self.document.posts]

    @property
    def resolved(self) -> str:
        """The resolved posts, one after another."""
        return "\n".join(self.resolved_posts)

    def explain(self, unlinked: bool = False) -> list[Decision]:
        """The votes behind each link, and with `unlinked` behind each mention that was left alone too."""
        if self.decide is None:
            return []
        return [self.decide(mention) for mention in self.mentions if unlinked or mention in self.links]
