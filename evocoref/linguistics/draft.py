"""One sentence as it is rewritten: which of its mentions may take a name, and the edits made so far."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from evocoref.document import ROOT, Chain, Document, Mention, Post, Word
from evocoref.linguistics import chain_names
from evocoref.linguistics.anaphors import is_nominal, needs_name
from evocoref.linguistics.chain_names import Name, Rank
from evocoref.linguistics.tree import fold
from evocoref.resolution import Edit

_DEEPEST = 20  # how far up a tree to look, which keeps the cost linear


@dataclass(eq=False)
class Referent:
    """A chain, with the name that replaces its pronouns."""

    chain: Chain
    name: Name
    text: str  # as written in mid-sentence
    # The words, without accents, by which a sentence would name it, or its owner or a member.
    keywords: frozenset[str] = frozenset()

    @cached_property
    def posts(self) -> set[str]:
        """The ids of the posts that mention it."""
        return {self.name.document.post_of(mention).id for mention in self.chain.mentions}

    @cached_property
    def naming_posts(self) -> set[str]:
        """The ids of the posts that mention it with a name or a noun phrase."""
        written = zip((mention for mention in self.chain.mentions if mention.words), self.heads, strict=True)
        return {self.name.document.post_of(m).id for m, head in written if head.upos in ("NOUN", "PROPN")}

    @cached_property
    def confused_posts(self) -> set[str]:
        """The ids of the posts in which the chain holds two things, as in "he keeps mocking him"."""
        document = self.name.document
        pairs = pairwise(mention for mention in self.chain.mentions if mention.words or mention.zero)
        return {
            document.post_of(first).id for first, second in pairs if _must_differ(document, first, second)
        }

    @cached_property
    def heads(self) -> list[Word]:
        """The head word of each of the chain's written mentions."""
        sentences = self.name.document.sentences
        return [sentences[m.sentence].words[m.head] for m in self.chain.mentions if m.words]

    @cached_property
    def accounts(self) -> set[str]:
        """The authors that the chain stands for, by their handle or their "I", in lower case."""
        document = self.name.document
        written = (mention for mention in self.chain.mentions if mention.words)
        return {
            head.form[1:].lower() if head.form[0] == "@" else account(document.post_of(mention).author)
            for mention, head in zip(written, self.heads, strict=True)
            if head.form[0] == "@" or (head.feats.get("Person"), head.feats.get("Number")) == ("1", "Sing")
        } - {""}


def account(author: str | None) -> str:
    return (author or "").lstrip("@").lower()


class Draft:
    """The edits to one sentence. If an edited word had a capital, the new text gets it."""

    def __init__(
        self,
        document: Document,
        index: int,
        referents: dict[Mention, Referent],
        ancestors: list[Post],
        mode: str,
    ) -> None:
        self.document, self.index, self.referents, self.mode = document, index, referents, mode
        self.sentence = document.sentences[index]
        self.words = self.sentence.words
        self.post = document.posts[self.sentence.post]
        self.ancestors = ancestors  # the nearest first
        addressee = self.post.addressee or (ancestors[0].author if ancestors else None)
        self.participants = {account(self.post.author), account(addressee)}
        # The referent of each written mention, by its head word.
        self.at = {mention.head: referent for mention, referent in referents.items() if mention.words}
        self._children: dict[int, list[int]] = defaultdict(list)
        for position, word in enumerate(self.words):
            self._children[word.head].append(position)
        self._replaced: dict[int, str] = {}
        self._removed: set[int] = set()
        self._before: dict[int, str] = {}
        self._after: dict[int, str] = defaultdict(str)

    def lower(self, index: int) -> str:
        """A word in lower case and standard spelling, or "" beyond either end."""
        if not 0 <= index < len(self.words):
            return ""
        return (self.words[index].norm or self.words[index].form).lower()

    def upos(self, index: int) -> str:
        return self.words[index].upos if 0 <= index < len(self.words) else ""

    def written(self, index: int) -> str:
        return self.post.text[self.words[index].start : self.words[index].end]

    def joined(self, index: int) -> bool:
        """Whether a word directly follows the one before it, with no space."""
        return 0 < index < len(self.words) and self.words[index - 1].end == self.words[index].start

    def children(self, index: int, *relations: str) -> list[int]:
        """A word's dependents, or those with one of the relations, whatever its subtype."""
        found = self._children.get(index, [])
        return [i for i in found if not relations or self.words[i].deprel.partition(":")[0] in relations]

    def finite_verb(self, predicate: int) -> int | None:
        """The word that agrees with a predicate's subject."""
        verbs = sorted([predicate, *self.children(predicate, "aux", "cop")])
        return next((i for i in verbs if self.words[i].feats.get("VerbForm") == "Fin"), None)

    def open_mentions(self) -> Iterator[tuple[Mention, Referent]]:
        """The one-word mentions and dropped subjects that may be replaced by their referent's name."""
        by_referent: dict[Referent, list[Mention]] = defaultdict(list)
        for mention in sorted(self.referents, key=lambda mention: mention.order):
            by_referent[self.referents[mention]].append(mention)
        for referent, mentions in by_referent.items():
            if self.mode == "sentence":
                # Only the first may be replaced: in "she says Nadia will run", they read as two people.
                mentions = [] if self._names(referent, mentions) else self._first(mentions)
            yield from ((mention, referent) for mention in mentions if self.is_open(mention))

    @cached_property
    def _places(self) -> dict[str, int]:
        """The last place of each word, without accents."""
        return {fold(word.form).lstrip("@#"): index for index, word in enumerate(self.words)}

    def _first(self, mentions: list[Mention]) -> list[Mention]:
        """The first mention and, if it is a clitic, the pronoun that doubles it: "la vi a ella"."""
        first, *later = mentions
        verb = self.words[first.head].head
        doubles = (
            m for m in later if m.words and self.words[m.head].head == verb and self.children(m.head, "case")
        )
        is_object = first.words and self.words[first.head].deprel.startswith(
            ("obj", "iobj", "obl:arg", "expl")
        )
        return [first, *(doubles if is_object else ())][:2]

    def _names(self, referent: Referent, mentions: list[Mention]) -> bool:
        """Whether the sentence names a referent already. A predicate, as in "she is a hero", does not."""
        phrases = (m for m in mentions if is_nominal(self.document, m) and not self.children(m.head, "cop"))
        return any(phrases) or not referent.keywords.isdisjoint(self._places)

    def is_open(self, mention: Mention) -> bool:
        """Whether the referent's name would surely mean the same as a mention."""
        referent = self.referents[mention]
        name, source = referent.name, referent.name.mention
        if mention == source or len([i for i in mention.words if self.upos(i) != "ADP"]) > 1:
            return False
        if mention in referent.chain.doubtful or not name.holds_for(mention):
            return False
        if any(post.id in referent.confused_posts for post in (self.post, *self.ancestors)):
            return False
        if chain_names.in_quotation(self.document, mention):
            return False  # a quotation must stay word for word
        if name.rank == Rank.DESCRIPTION and source.sentence > self.index:
            return False  # a later description often judges the thing: "He was right. What a hero"
        predicate = mention.head if mention.zero else self.words[mention.head].head
        if source.sentence == self.index and (mention.head in source.words or predicate == source.head):
            return False  # "a man who lost his job", "she is Nadia"
        is_subject = mention.zero or self.words[mention.head].deprel.startswith("nsubj")
        named_at = (self._places.get(word, -1) for word in referent.keywords)
        if is_subject and any(_is_below(self.words, i, predicate) for i in named_at if i > mention.head):
            return False  # "he plans to jail Baker" is about two people
        return not self._points_forward(mention)

    def _points_forward(self, mention: Mention) -> bool:
        """Whether an anaphor opens a sentence whose subject may be its name: "In his speech, Owen said"."""
        step, named = mention.head, self.referents[mention].name
        for _ in range(_DEEPEST):
            if (clause := self.words[step].head) == ROOT:
                break
            if self.words[step].deprel.startswith(("obl", "advcl")):
                for subject in self.children(clause, "nsubj"):
                    word = self.words[subject]
                    is_rival = word.upos == "PROPN" and self.at.get(subject) is not self.referents[mention]
                    if is_rival and step < subject < clause and word.entity[2:] == named.head.entity[2:]:
                        return True
            step = clause
        return False

    def replace(self, index: int, text: str) -> None:
        self._replaced[index] = text

    def is_replaced(self, index: int) -> bool:
        return index in self._replaced

    def remove(self, index: int) -> None:
        """Drop a word and the space after it."""
        self._removed.add(index)

    def insert_before(self, index: int, text: str) -> None:
        self._before[index] = f"{text} "

    def insert_after(self, index: int, text: str) -> None:
        self._after[index] += f" {text}"

    def edits(self) -> Iterator[Edit]:
        """An edit for each changed word, in order."""
        capital = False
        touched = {*self._replaced, *self._removed, *self._before, *self._after}
        for index in sorted(touched | {i + 1 for i in self._removed}):
            word, text = self.words[index], self.written(index)
            end = self.words[index + 1].start if index in self._removed else word.end
            if index in self._removed or index in self._replaced or index in self._before:
                shouted = text.isupper() and (self.joined(index) or self.lower(index - 1).isalpha())
                capital = capital or (text[:1].isupper() and not shouted)
                kept = text if text.isupper() and len(text) > 1 else text.lower()
                text = "" if index in self._removed else self._replaced.get(index, kept)
                text = self._before.get(index, "") + text
            if capital and text:
                text, capital = capitalised(text), False
            yield Edit(word.start, end, text + self._after.get(index, ""))


def _is_below(words: list[Word], index: int, ancestor: int) -> bool:
    for _ in range(_DEEPEST):
        if index in (ancestor, ROOT):
            break
        index = words[index].head
    return index == ancestor


def _must_differ(document: Document, first: Mention, second: Mention) -> bool:
    """Whether binding theory forbids an anaphor and a later mention of its sentence to corefer."""
    if first.sentence != second.sentence or not first.words or not second.words:
        return False
    words = document.sentences[first.sentence].words
    anaphor, other = words[first.head], words[second.head]
    if not needs_name(document, first) or not other.deprel.startswith(("obj", "obl", "nmod")):
        return False
    if "Reflex" in other.feats or other.deprel == "nmod:poss" or other.upos == "DET":
        return False
    if anaphor.deprel == "nmod:poss":
        return other.head == anaphor.head  # "his videos about Ed"
    # The verb's own object, or the complement of its object: "he mocks him", "he makes videos about him".
    verb = other.head if other.deprel == "obj" else words[other.head].head if other.deprel == "nmod" else ROOT
    if (
        verb != ROOT
        and words[verb].deprel == "xcomp"
        and not any(w.head == words[verb].head and w.deprel == "obj" for w in words[first.head : verb])
    ):
        verb = words[verb].head
    return anaphor.deprel.startswith("nsubj") and verb == anaphor.head and other.form.lower() != "it"


def capitalised(text: str) -> str:
    first = text.split(" ", 1)[0]
    return text if first[1:] != first[1:].lower() else text[0].upper() + text[1:]  # "iPhone" stays
