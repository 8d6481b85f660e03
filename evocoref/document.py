"""The document model: plain data that every other module shares."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

ROOT = -1


@dataclass(slots=True)
class Post:
    """One message, or one turn of a dialogue."""

    id: str
    text: str
    parent: str | None = None
    author: str | None = None
    quoted: str | None = None
    lang: str | None = None
    author_name: str | None = None  # the display name, where the export has one
    addressee: str | None = None  # whom a turn addresses, if the corpus records it
    # The input's other columns, such as dates and likes. They go to tables, and no vote reads them.
    columns: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    # The text before a reader added a title or "> " to it. Labels without a digest count offsets in this.
    unmarked_text: str | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class Word:
    """A syntactic word of Universal Dependencies.

    `start` and `end` count code points in the post's text. The words of a multiword token share out its
    characters in order: "del" gives "de" the first two and "el" the last.
    """

    form: str
    start: int
    end: int
    lemma: str = ""
    upos: str = ""
    feats: dict[str, str] = field(default_factory=dict)  # may be shared between words: replace, never edit
    head: int = ROOT  # an index into the sentence's words
    deprel: str = ""
    entity: str = ""  # "B-person", "I-place"...: see ENTITY_TYPES
    norm: str = ""  # the standard spelling of slang, or a hashtag's words; empty if it equals the form
    xpos: str = ""
    deps: str = ""
    misc: str = ""  # the MISC items that have no dedicated field


ENTITY_TYPES = ("person", "organization", "place", "group", "time", "quantity", "event", "other")


class Token(NamedTuple):
    """A multiword token, such as "del" or "dámelo", over the words `first` to `last` inclusive."""

    first: int
    last: int
    form: str
    misc: str = ""


@dataclass(frozen=True, slots=True)
class EmptyNode:
    """A word that is not written. Its CoNLL-U id is `after.rank`, and `after` words precede it."""

    after: int
    rank: int = 1
    deps: tuple[tuple[str, str], ...] = ()  # (CoNLL-U id of the parent, relation)
    columns: tuple[str, ...] = field(default=(), compare=False)  # as read, for a lossless round trip


class Node(NamedTuple):
    """A variable of a semantic graph."""

    variable: str
    concept: str
    attributes: tuple[tuple[str, str], ...] = ()  # (role, constant)
    words: tuple[int, ...] = ()  # the aligned words of the sentence


@dataclass(slots=True)
class Graph:
    """A sentence's semantic graph. The first node is its top, and edges are (source, role, target)."""

    nodes: list[Node]
    edges: list[tuple[int, str, int]]


@dataclass(slots=True)
class Sentence:
    post: int  # an index into the document's posts
    words: list[Word]
    id: str = ""
    tokens: list[Token] = field(default_factory=list)
    empties: list[EmptyNode] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    graph: Graph | None = None

    @property
    def parsed(self) -> bool:
        return all(word.upos and word.deprel for word in self.words)


@dataclass(frozen=True, slots=True)
class Mention:
    """A referring expression: a span of words, a dropped subject, or a node of a semantic graph.

    - A span has `words`, ascending and possibly with gaps, and `head` is one of them.
    - A dropped subject has `zero`, and `head` is its predicate.
    - A node has `variable`, and `head` indexes the graph's nodes. With a `role` it is that node's implicit
      argument.
    """

    sentence: int
    head: int
    words: tuple[int, ...] = ()
    zero: EmptyNode | None = None
    empties: tuple[EmptyNode, ...] = ()  # empty nodes inside the span, other than `zero`
    variable: str = ""
    role: str = ""
    # name, noun, pronoun, possessive, clitic, relative, zero, event, node or implicit; empty in gold data
    kind: str = field(default="", compare=False)

    @property
    def order(self) -> tuple[int, float, int, int, str]:
        """A sort key: by start, and a phrase before the mentions inside it."""
        if self.words:
            return self.sentence, self.words[0], -self.words[-1], self.head, ""
        if self.zero:
            return self.sentence, self.zero.after - 0.5, self.zero.rank, self.head, ""
        return self.sentence, self.head, 0, self.head, self.role


class Member(NamedTuple):
    """One of the people whom a plural such as "they" joins, where no one phrase names them all."""

    mention: Mention  # the antecedent
    label: str
    chain: int | None  # an index into the document's chains, if the antecedent is in one


@dataclass(slots=True)
class Chain:
    """The mentions of one thing, in document order."""

    mentions: list[Mention]
    label: str = ""  # the best name for the thing
    etype: str = ""  # a corpus's entity type
    named_by: Mention | None = field(default=None, compare=False)  # the mention that gave the label
    # For each mention, the chance that the label is the right name for it. A corpus's chains have none.
    confidences: dict[Mention, float] = field(default_factory=dict, compare=False)
    doubtful: frozenset[Mention] = field(default=frozenset(), compare=False)  # too uncertain to rewrite
    members: tuple[Member, ...] = field(default=(), compare=False)  # its split antecedents


class Mark(NamedTuple):
    """A bracket label, as offsets in a post's text. It becomes a mention once the post is parsed."""

    post: int
    start: int
    end: int
    chain: str


@dataclass(slots=True)
class Document:
    """A tree of posts. A post comes after its parent and after the post that it quotes, if they are here.

    `sentences` is empty until the text is parsed, and follows the order of the posts.
    """

    id: str
    posts: list[Post]
    lang: str | None = None
    sentences: list[Sentence] = field(default_factory=list)
    chains: list[Chain] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    source: str = ""  # the file, for error messages
    partial: bool = False  # an unmarked mention is unlabelled, and may still corefer
    # Mentions that partial labels mark only as antecedents, so that their antecedents are unknown.
    antecedents_only: frozenset[Mark | Mention] = frozenset()
    labelled: bool = field(default=False, compare=False)  # read with its labels, to train on or to score

    def posts_alone(self) -> "Document":
        """A copy without the parse, the chains or the export's other columns."""
        return Document(self.id, [replace(post, columns={}) for post in self.posts], self.lang)

    def post_of(self, mention: Mention) -> Post:
        return self.posts[self.sentences[mention.sentence].post]

    def span(self, mention: Mention) -> tuple[int, int]:
        """The offsets of a text mention in its post. A dropped subject's span is empty."""
        words = self.sentences[mention.sentence].words
        if mention.words:
            return words[mention.words[0]].start, words[mention.words[-1]].end
        after = mention.zero.after if mention.zero else 0
        offset = words[after].start if after < len(words) else words[-1].end
        return offset, offset

    def sentence_span(self, index: int) -> tuple[int, int]:
        """The offsets of a sentence in its post."""
        words = self.sentences[index].words
        return (words[0].start, words[-1].end) if words else (0, 0)

    def sentence_text(self, index: int) -> str:
        return self.posts[self.sentences[index].post].text[slice(*self.sentence_span(index))]

    def text(self, mention: Mention) -> str:
        """A mention as written, or a node's concept."""
        graph = self.sentences[mention.sentence].graph
        if mention.variable and graph:
            return f"{graph.nodes[mention.head].concept} {mention.role}".strip()
        start, end = self.span(mention)
        return self.post_of(mention).text[start:end]
