"""The result of resolving one document. It is plain data, and holds no reference to a model."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from evocoref.document import Chain, Document, Mention


class Detail(IntEnum):
    """How much a resolution holds. Each level includes those before it."""

    CHAINS = 1  # mentions, links, chains and resolved text
    NAMING = 2  # `naming`, which search and corrections read
    VOTES = 3  # `decisions` and `phrases`, which explanations, pages and review read


class Vote(NamedTuple):
    gene: str
    score: float  # the gene's weight times the vote's strength


class Option(NamedTuple):
    """One answer for a mention: a candidate, or None for "no antecedent". The votes add up to the score."""

    antecedent: Mention | None
    score: float
    votes: list[Vote]


class Decision(NamedTuple):
    """The option that was chosen for a mention, and the best of the other options."""

    mention: Mention
    chosen: Option
    runners_up: list[Option]
    note: str = ""  # why a better-scoring option was refused
    probabilities: Mapping[Mention | None, float] = {}  # of every candidate, and of None for "no antecedent"


class Link(NamedTuple):
    antecedent: Mention
    score: float


class Edit(NamedTuple):
    """One change to a post: `text` takes the place of the code points from `start` to `end`."""

    start: int
    end: int
    text: str


class LikelyEdges(NamedTuple):
    """A document's likely links. Mention m has those from `offsets[m]` to `offsets[m + 1]`."""

    offsets: list[int]
    antecedents: list[int]
    probabilities: list[float]


class MentionFeatures(NamedTuple):
    """A detected mention, with what is known of it after voting."""

    mention: Mention
    tentative: bool = False  # it is a mention only if it is linked
    attributes: Mapping[str, str] = {}  # those that calibration reads
    sex: str = ""  # that of a pronoun such as "he"
    listed_gender: str = ""  # that of a person's name, if the word lists give it


class NamingData(NamedTuple):
    """All that is needed to name a document's chains and work out confidences, without the model."""

    features: list[MentionFeatures]  # in document order; `edges` refers to them by index
    edges: LikelyEdges
    # From a network that names anaphors: for each one, the probabilities of its likely names.
    direct_names: Mapping[Mention, Mapping[Mention, float]]
    calibration: Mapping[str, float]
    # The confidences that answers fix: of each anaphor that was given a name, and of its followers.
    fixed_confidences: Mapping[Mention, float] = {}


@dataclass
class Resolution:
    """A document with its predicted chains, each of two or more mentions, or with split antecedents."""

    document: Document
    mentions: list[Mention] = field(default_factory=list)  # all that were detected, in order
    links: dict[Mention, Link] = field(default_factory=dict)
    # For each post, in order, the changes that replace its pronouns and dropped subjects with names.
    edits: list[list[Edit]] = field(default_factory=list, repr=False)
    # The model's decision on each mention, before any correction.
    decisions: Mapping[Mention, Decision] = field(default_factory=dict, repr=False, compare=False)
    phrases: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)  # by gene
    naming: NamingData | None = field(default=None, repr=False, compare=False)
    # For each anaphor that a labels file answers, its name, or None for "nothing named".
    answers: dict[Mention, Mention | None] = field(default_factory=dict, repr=False, compare=False)
    model: str = field(default="", compare=False)  # its name; empty if the language has no model
    # The language model that gave each of those `answers` that no person gave.
    answered_by: dict[Mention, str] = field(default_factory=dict, repr=False, compare=False)
    # The heuristics whose votes come from a neural network.
    neural_votes: frozenset[str] = field(default=frozenset(), repr=False, compare=False)
    rewrite: str = field(default="sentence", repr=False, compare=False)  # the mode that made the edits

    def __post_init__(self) -> None:
        self.edits = self.edits or [[] for _ in self.document.posts]

    @property
    def chains(self) -> list[Chain]:
        return self.document.chains

    @cached_property
    def chain_of(self) -> dict[Mention, Chain]:
        """The chain of each mention that has one."""
        return {mention: chain for chain in self.chains for mention in chain.mentions}

    @cached_property
    def resolved_posts(self) -> list[str]:
        """Each post's text, with its edits made."""
        posts = zip(self.document.posts, self.edits, strict=True)
        return [_edited(post.text, edits, 0, len(post.text)) for post, edits in posts]

    def resolved_sentence(self, index: int) -> str:
        """Return the text of one of the document's sentences, with its edits made."""
        post, (start, end) = self.document.sentences[index].post, self.document.sentence_span(index)
        edits = self.edits[post]
        first, last = (bisect_left(edits, offset, key=attrgetter("start")) for offset in (start, end))
        return _edited(self.document.posts[post].text, edits[first:last], start, end)

    @property
    def resolved(self) -> str:
        """The resolved posts, one after another."""
        return "\n".join(self.resolved_posts)

    def explain(self, unlinked: bool = False) -> list[Decision]:
        """Return the decision behind each link, and with `unlinked` those of the other mentions too."""
        mentions = self.mentions if self.decisions else ()
        return [self.decision(mention) for mention in mentions if unlinked or mention in self.links]

    def decision(self, mention: Mention) -> Decision:
        """Return the model's decision on a mention, unless answers or split antecedents overrule it."""
        antecedent = self.links[mention].antecedent if mention in self.links else None
        by_model = self.decisions.get(mention)  # an answer may add a mention, or link to a non-candidate
        if by_model and not self.answers and by_model.chosen.antecedent == antecedent:
            return by_model
        options = [by_model.chosen, *by_model.runners_up] if by_model else []
        probabilities = {antecedent: 0.0}
        probabilities.update(by_model.probabilities if by_model else {None: 1.0})
        if by_model and by_model.chosen.antecedent == antecedent and mention not in self.answers:
            return by_model._replace(probabilities=probabilities)
        chosen = next((o for o in options if o.antecedent == antecedent), Option(antecedent, 0.0, []))
        others = [option for option in options if option is not chosen]
        note = "your labels decide this" if self.answers else "it joins people who are named apart"
        return Decision(mention, chosen, others, note, probabilities)

    def probabilities(self, mention: Mention) -> Mapping[Mention | None, float]:
        """Return the probability of each of a mention's candidates, and of None for "no antecedent"."""
        return self.decision(mention).probabilities

    def in_words(self, gene: str) -> str:
        """Return the phrase for a gene that voted in this document, or "" if it has none."""
        return self.phrases.get(gene, "")


def _edited(text: str, edits: Iterable[Edit], start: int, end: int) -> str:
    pieces: list[str] = []
    for edit in edits:
        pieces += text[start : edit.start], edit.text
        start = edit.end
    return "".join(pieces) + text[start:end]
