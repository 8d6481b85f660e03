"""Cuts a name out of a mention, ranks it, and makes a chain's label from it."""

from dataclasses import dataclass
from enum import IntEnum

from evocoref.document import Chain, Document, Mention, Post, Sentence, Word
from evocoref.linguistics.quoted_lines import is_quoted
from evocoref.linguistics.wording import is_tag

LONGEST = 8  # words in a name, before its trailing phrases are dropped
DESCRIPTION_MERIT = 0.75
_ACRONYM = 5  # most letters in an acronym. A longer name in capitals is only emphasis.
# After the head, a dependent with one of these relations is not part of a name.
_ASIDES = frozenset(
    "acl advcl aux ccomp cop csubj discourse dislocated mark nsubj orphan parataxis reparandum "
    "vocative".split()
)
_BREAKS = frozenset("()[]{};:—–|!?¡¿…")
_QUOTES = frozenset('"“”«»')
_LONGEST_QUOTATION = 2000  # characters; the limit keeps the cost linear
_MARKUP = "*_~`"
_VAGUE_CONCEPTS = frozenset("person thing i you he she it we they this that".split())


class Rank(IntEnum):
    """How well a mention names its chain, best first."""

    NAME = 0
    TITLED_NAME = 1  # "el presidente Sánchez"
    DESCRIPTION = 2
    TAG = 3  # a handle or hashtag
    OTHER = 4  # a clause, a number or a term of address: it can be a label, but cannot replace a pronoun


@dataclass(frozen=True, slots=True)
class Name:
    """The part of a mention that can name its chain: the words `first` to `last` of its sentence."""

    document: Document
    mention: Mention
    first: int
    last: int
    head: Word
    rank: Rank
    others: "tuple[Name, ...]" = ()  # for split antecedents, the names of the other members

    @property
    def sentence(self) -> Sentence:
        return self.document.sentences[self.mention.sentence]

    @property
    def words(self) -> list[Word]:
        return self.sentence.words[self.first : self.last + 1]

    @property
    def text(self) -> str:
        """The name on one line, without emphasis marks. The article in a contraction is spelled out."""
        words, text = self.words, self.document.post_of(self.mention).text
        contracted = any(token.first < self.first <= token.last for token in self.sentence.tokens)
        opening = words[0].form if contracted else text[words[0].start : words[0].end]
        parts = (opening + text[words[0].end : words[-1].end]).split()
        bare = (part if is_tag(part) else part.strip(_MARKUP) for part in parts)
        return " ".join(filter(None, bare)) or " ".join(parts)

    @property
    def coordinated(self) -> bool:
        words = self.sentence.words
        conjuncts = (word for word in self.words if word.deprel == "conj" and words[word.head] is self.head)
        return bool(self.others) or any(conjuncts)

    @property
    def plural(self) -> bool:
        return self.head.feats.get("Number") in ("Plur", "Ptan") or self.coordinated

    @property
    def is_predicate(self) -> bool:
        """Whether it follows a copula, and so describes a thing and does not name it: "it is an NGO"."""
        words = self.sentence.words
        copulas = (word for word in words[max(self.first - 6, 0) : self.first] if word.deprel == "cop")
        return self.rank > Rank.TITLED_NAME and any(words[word.head] is self.head for word in copulas)

    @property
    def is_restricted(self) -> bool:
        """Whether a clause or phrase that the name leaves out narrows it: "drivers who speed"."""
        words = self.sentence.words
        left_out = (words[i] for i in self.mention.words if i > self.last and words[i].head >= 0)
        return any(words[w.head] is self.head and w.deprel.startswith(("acl", "nmod")) for w in left_out)

    def shares_author(self, post: Post) -> bool:
        source = self.document.post_of(self.mention)
        return post is source or (post.author is not None and post.author == source.author)

    def holds_for(self, mention: Mention) -> bool:
        """Whether it means the same at another mention. "My" depends on the speaker, "your" on the post."""
        document = self.document
        persons = {word.feats.get("Person") for word in self.words if word.upos in ("PRON", "DET")}
        if persons & {"1", "2"}:
            post = document.post_of(mention)
            same_speaker = post is document.post_of(self.mention) or (
                "2" not in persons and self.shares_author(post)
            )
            if not same_speaker or in_quotation(document, self.mention):
                return False
        return all(other.holds_for(mention) for other in self.others)


def in_quotation(document: Document, mention: Mention) -> bool:
    """Whether a mention is in a quoted line, or between quotation marks."""
    text, (start, _) = document.post_of(mention).text, document.span(mention)
    before = text[max(start - _LONGEST_QUOTATION, 0) : start].rpartition("\n")[2]
    return sum(map(before.count, _QUOTES)) % 2 == 1 or before.startswith(">") or is_quoted(text, start)


class AddresseeLookup:
    """Finds whom a post addresses. It caches the last document's authors, to keep the cost linear."""

    def __init__(self) -> None:
        self._latest: tuple[list[Post], dict[str | None, str | None]] = ([], {})

    def addressee(self, document: Document, index: int) -> str | None:
        posts, authors = self._latest
        if posts is not document.posts:
            authors = {post.id: post.author for post in document.posts}
            self._latest = document.posts, authors
        post = document.posts[index]
        return post.addressee or authors.get(post.parent)


def label(document: Document, chain: Chain, name: Name | None, addressees: AddresseeLookup) -> str:
    """A chain's label: a good name, or else its participant's handle, any name, or its first word."""
    if chain.mentions[0].variable:
        return _graph_label(document, chain)
    if name and name.rank < Rank.OTHER and not name.is_predicate:
        return name.text
    if speaker := _participant_handle(document, chain, addressees):
        return speaker
    if name:
        return name.text
    overt = next((mention for mention in chain.mentions if mention.words), None)
    first = overt or chain.mentions[0]
    form = document.sentences[first.sentence].words[first.head].form
    return form if overt else f"({form})"


def merit(name: Name) -> float:
    """How good a label a name makes, from 0 to 1. A full name is best; a predicate or clause is poor."""
    words = name.words
    if name.rank <= Rank.TITLED_NAME:
        full = sum(word.upos == "PROPN" for word in words) > 1
        as_written = name.head.form[:1].isupper() and not (name.text.isupper() and len(name.text) > _ACRONYM)
        return 1.0 - 0.06 * (not full) - 0.02 * name.rank - 0.01 * (not as_written)
    if name.rank == Rank.OTHER:
        return 0.05
    if name.is_predicate:
        return 0.2
    if name.rank == Rank.TAG:
        return 0.7
    return DESCRIPTION_MERIT - 0.02 * any(word.feats.get("Poss") == "Yes" for word in words)


def name_of(document: Document, mention: Mention) -> Name | None:
    """The name in a mention, or None for a pronoun."""
    words = document.sentences[mention.sentence].words
    head = mention.head
    if words[head].upos in ("PRON", "DET") and not is_tag(words[head].form):
        return None
    inside = set(mention.words)
    named = (i for i in mention.words if words[i].head == head and words[i].deprel == "appos")
    apposed = next((i for i in named if words[i].upos == "PROPN" and words[i].form[0].isupper()), None)
    first, last = _name_span(words, head, inside)
    if apposed is not None and words[head].upos != "PROPN" and not first <= apposed <= last:
        head = apposed  # "la alcaldesa, Rosa Vidal"
        first, last = _name_span(words, head, {i for i in inside if i > last})
    if first and words[first - 1].deprel == "det" and words[first - 1].head == head:
        first -= 1  # the mention left out its article, as "al [concejo]" must
    return Name(document, mention, first, last, words[head], _rank(words, head, first, last, apposed))


def _rank(words: list[Word], head: int, first: int, last: int, apposed: int | None) -> Rank:
    word = words[head]
    if is_tag(word.form):
        return Rank.TAG
    if word.upos == "PROPN":
        return Rank.NAME
    if word.deprel == "vocative":
        return Rank.OTHER
    if word.upos == "NOUN" or (word.upos in ("ADJ", "X") and first < head and words[first].upos == "DET"):
        return Rank.TITLED_NAME if apposed is not None and first <= apposed <= last else Rank.DESCRIPTION
    return Rank.OTHER


def _name_span(words: list[Word], head: int, inside: set[int]) -> tuple[int, int]:
    """The first and last word of the name around a head, without asides, prepositions or conjunctions."""
    coordinated = any(words[i].head == head and words[i].deprel == "cc" for i in inside) or any(
        words[i].deprel == "cc" and words[words[i].head].head == head for i in inside
    )
    clause = words[head].upos in ("VERB", "AUX")

    def belongs(index: int) -> bool:
        if index not in inside or words[index].form in _BREAKS or words[index].form.startswith("http"):
            return False
        if words[index].form in (",", "-", "--") and words[index].end != _next_start(words, index):
            return coordinated and index > head and words[index].form == ","
        for _ in range(LONGEST):
            if index == head or index not in inside:
                break
            if not clause and words[index].deprel.partition(":")[0] in _ASIDES and index > head:
                return False
            if not clause and words[index].head == head and words[index].deprel in ("cop", "nsubj", "mark"):
                return False
            index = words[index].head
        return True

    first = last = head
    while head - first < LONGEST and belongs(first - 1):
        first -= 1
    while last - head < 2 * LONGEST and belongs(last + 1):
        last += 1
    while first < head and _is_connective(words[first], head):
        first += 1
    if last - first >= LONGEST and not coordinated:
        phrases = [i for i in range(head + 1, last + 1) if words[i].upos == "ADP"]
        fitting = [i for i in phrases if i - first <= LONGEST] or phrases[:1]
        last = fitting[-1] - 1 if fitting else last
    while last > head and (words[last].upos in ("PUNCT", "ADP", "CCONJ", "SCONJ", "DET", "PART", "SYM")):
        if words[last].form in _QUOTES and sum(w.form in _QUOTES for w in words[first : last + 1]) % 2 == 0:
            break
        last -= 1
    while first and _is_one_word(words, first - 1) and head - first < 2 * LONGEST:
        first -= 1
    while _is_one_word(words, last) and last - head < 3 * LONGEST:
        last += 1
    quotes = [i for i in range(first, last + 1) if words[i].form in _QUOTES]
    if len(quotes) % 2 and last + 1 < len(words) and words[last + 1].form in _QUOTES:
        last += 1
    return first, last


def _is_one_word(words: list[Word], index: int) -> bool:
    """Whether a word and the next are parts of one, such as "co-op", that was split at its hyphen."""
    hyphen = index if words[index].form == "-" else index + 1
    if not 0 < hyphen < len(words) - 1 or words[hyphen].form != "-":
        return False
    return words[hyphen - 1].end + 1 == words[hyphen].end == words[hyphen + 1].start


def _next_start(words: list[Word], index: int) -> int:
    return words[index + 1].start if index + 1 < len(words) else -1


def _is_connective(word: Word, head: int) -> bool:
    """Whether a word at the front of a phrase only connects it to its sentence."""
    if word.upos in ("PUNCT", "ADP", "CCONJ", "SCONJ", "INTJ"):
        return True
    return word.head == head and word.deprel in ("case", "cc", "advmod", "discourse", "vocative")


def _participant_handle(document: Document, chain: Chain, addressees: AddresseeLookup) -> str | None:
    """The handle of the person whom a chain of "I" and "you" stands for, if it is known."""
    addressed = None
    for mention in chain.mentions:
        words = document.sentences[mention.sentence].words
        index = min(mention.zero.after, len(words) - 1) if mention.zero else mention.head
        feats, post = words[index].feats, document.post_of(mention)
        number = feats.get("Number[psor]", feats.get("Number"))
        if number == "Plur" or sum(word.form in _QUOTES for word in words[:index]) % 2:
            continue
        if is_quoted(post.text, words[index].start):
            continue
        if feats.get("Person") == "1" and post.author:
            return _handle(post.author)
        if feats.get("Person") == "2":
            addressed = addressed or mention
    if addressed is None:
        return None
    author = addressees.addressee(document, document.sentences[addressed.sentence].post)
    return _handle(author) if author and author != document.post_of(addressed).author else None


def _handle(author: str) -> str:
    return author if author.startswith("@") or " " in author else f"@{author}"


def _graph_label(document: Document, chain: Chain) -> str:
    """The label of a chain of graph nodes: a node's name, or else the first concept that is not vague."""
    concepts = []
    for mention in chain.mentions:
        graph = document.sentences[mention.sentence].graph
        if graph is None or mention.role:
            continue
        names = [
            t for source, role, t in graph.edges if source == mention.head and role.lstrip(":") == "name"
        ]
        for node in (graph.nodes[index] for index in names):
            if parts := [value.strip('"') for role, value in node.attributes if role.lstrip(":")[:2] == "op"]:
                return " ".join(parts)
        concepts.append(graph.nodes[mention.head].concept)
    return min(concepts, key=_VAGUE_CONCEPTS.__contains__, default=document.text(chain.mentions[0]))
