"""Writes resolved text: replaces pronouns with their chain's name, where that is surely grammatical."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from evocoref.document import Chain, Document, Mention, Word
from evocoref.linguistics import chain_names
from evocoref.linguistics.chain_names import Name, Rank
from evocoref.linguistics.tree import fold

__all__ = ["Draft", "Name", "Rank", "Referent", "Rewriter"]

LONGEST_UNCUT = 6  # words; a longer description loses its trailing phrases
LONGEST_STAND_IN = 10  # words; a longer name would make the sentence hard to read
_INSULT_REACH = 3  # how many words at the front of a phrase are checked for an insult


@dataclass(eq=False)
class Referent:
    """A chain, with the name that replaces its pronouns."""

    chain: Chain
    name: Name
    text: str  # as written in mid-sentence
    opinion: bool = False  # the name is an insult or a predicate, so it is used only in its author's posts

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
        self, document: Document, index: int, referents: dict[Mention, Referent], addressee: str | None
    ) -> None:
        self.document, self.index, self.referents = document, index, referents
        self.sentence = document.sentences[index]
        self.words = self.sentence.words
        self.post = document.posts[self.sentence.post]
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
        for mention, referent in self.referents.items():
            source = referent.name.mention
            if mention == source or len([i for i in mention.words if self.upos(i) != "ADP"]) > 1:
                continue
            if mention in referent.chain.doubtful or not referent.name.holds_in(self.post):
                continue
            if referent.opinion and not referent.name.shares_author(self.post):
                continue
            if source.sentence == self.index:
                predicate = mention.head if mention.zero else self.words[mention.head].head
                if mention.head in source.words or predicate == source.head:
                    continue  # "a man who lost his job", "she is Nadia"
            yield mention, referent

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

    def edits(self) -> Iterator[tuple[int, int, str]]:
        """The start, end and new text of each changed word, in order."""
        capital = False
        touched = {*self._replaced, *self._removed, *self._before, *self._after}
        for index in sorted(touched | {i + 1 for i in self._removed}):
            word, text = self.words[index], self.written(index)
            end = self.words[index + 1].start if index in self._removed else word.end
            if index in self._removed or index in self._replaced or index in self._before:
                capital = capital or (text[:1].isupper() and not (self.joined(index) and text.isupper()))
                kept = text if text.isupper() and len(text) > 1 else text.lower()
                text = "" if index in self._removed else self._replaced.get(index, kept)
                text = self._before.get(index, "") + text
            if capital and text:
                text, capital = _capitalised(text), False
            yield word.start, end, text + self._after.get(index, "")


class Rewriter:
    """Labels chains and writes resolved text, for any language with Universal Dependencies.

    This class replaces only free-standing subject pronouns of the third person. A language overrides `revise`
    to replace more, and `phrase` to give a name the form that a second mention takes.
    """

    genitive = ""  # the preposition whose phrase is part of a name: "the mayor of Leeds"
    # In lower case and without accents:
    insults: Container[str] = ()  # nouns: "the idiot"
    pejoratives: Container[str] = ()  # modifiers that are cut from a name: "Crooked Maria"
    quantifiers: Container[str] = ()  # words that name nothing when alone: "more"

    def __init__(self) -> None:
        self._authors = chain_names.AddresseeLookup()

    def label(self, document: Document, chain: Chain) -> str:
        """The chain's best name, as its author wrote it."""
        return chain_names.label(document, chain, self.best_name(document, chain), self._authors)

    def merit(self, document: Document, mention: Mention) -> float:
        """How well a mention would serve as its chain's label, from 0 to 1."""
        name = self._name(document, mention)
        return 0.0 if name is None else chain_names.merit(name) * (0.3 if self._is_insult(name) else 1.0)

    def best_name(self, document: Document, chain: Chain) -> Name | None:
        """The name in the mention that the resolver chose or, for a gold chain, in the best mention."""
        mention = chain.named_by or max(chain.mentions, key=lambda member: self.merit(document, member))
        return self._name(document, mention)

    def _name(self, document: Document, mention: Mention) -> Name | None:
        name = chain_names.name_of(document, mention) if mention.words and not mention.variable else None
        if name is None or not any(map(str.isalnum, name.head.form)) or not self.is_name(name):
            return None
        if name.first == name.last and fold(name.head.form) in self.quantifiers:
            return replace(name, rank=Rank.OTHER)
        if name.rank == Rank.NAME and name.sentence.words[name.last].entity[2:] in ("", "person"):
            while name.first < name.last and fold(name.words[0].form) in self.pejoratives:
                head = name.words[-1] if name.words[0] is name.head else name.head
                name = replace(name, first=name.first + 1, head=head)
        return self._without_insult(name)

    def _without_insult(self, name: Name) -> Name:
        """Cut "that idiot Lorenzo" or "el idiota de Lorenzo" down to the name."""
        words = name.sentence.words
        for index in range(name.first, min(name.first + _INSULT_REACH, name.last)):
            if words[index].form.islower() and fold(words[index].form) in self.insults:
                first = index + 1 + (words[index + 1].form == self.genitive)
                rest = words[first : name.last + 1]
                proper = list(takewhile(lambda word: word.upos == "PROPN" and word.form[0].isupper(), rest))
                if proper:
                    return replace(
                        name, first=first, last=first + len(proper) - 1, head=proper[-1], rank=Rank.NAME
                    )
        return name

    def _is_insult(self, name: Name) -> bool:
        forms = (fold(form) for form in (name.head.form, name.head.lemma))
        return name.rank > Rank.NAME and any(form in self.insults for form in forms)

    def _without_pejoratives(self, name: Name, text: str) -> str:
        """Cut "the stupid referee" down to "the referee", since other authors may not share the opinion."""
        for word in name.words:
            is_modifier = word.deprel in ("amod", "compound") and word.form.islower()
            if is_modifier and fold(word.form) in self.pejoratives:
                text = re.sub(rf"(?<!\S){re.escape(word.form)} | {re.escape(word.form)}$", "", text, count=1)
        return text

    def rewrite(self, document: Document) -> list[str]:
        """Each post's resolved text."""
        by_sentence: dict[int, dict[Mention, Referent]] = defaultdict(dict)
        for chain in document.chains:
            name = self.best_name(document, chain)
            if name and name.rank < Rank.OTHER and (text := self.phrase(name)):
                opinion = name.is_predicate or self._is_insult(name)
                referent = Referent(chain, name, self._without_pejoratives(name, text), opinion)
                for mention in chain.mentions:
                    by_sentence[mention.sentence][mention] = referent
        pieces: list[list[str]] = [[] for _ in document.posts]
        done = [0] * len(document.posts)
        for index in sorted(by_sentence):
            post = document.sentences[index].post
            draft = Draft(document, index, by_sentence[index], self._authors.addressee(document, post))
            self.revise(draft)
            for start, end, text in draft.edits():
                pieces[post] += draft.post.text[done[post] : start], text
                done[post] = end
        return ["".join(pieces[i]) + post.text[done[i] :] for i, post in enumerate(document.posts)]

    def is_name(self, name: Name) -> bool:
        """False for words that a tagger took for a name or a description, but that name nothing."""
        return True

    def phrase(self, name: Name) -> str | None:
        """A name as it is written in mid-sentence, or None if it cannot replace a pronoun."""
        first, text = name.words[0], name.text
        if first.feats.get("PronType") in ("Neg", "Int", "Rel", "Tot") and not name.plural:
            return None  # "no student lost their place"
        if len(name.words) > LONGEST_STAND_IN:
            return None
        if len(name.words) > LONGEST_UNCUT:
            text = self.shortened(name, text)
        common = first.upos != "PROPN" and (name.head.form.islower() or not first.entity.endswith("place"))
        common &= not (first.upos == "ADJ" and first.entity.endswith("group"))  # "French officials"
        if common and first.form[1:] == first.form[1:].lower() and self._capital_is_positional(name):
            return text[0].lower() + text[1:]
        return text

    def shortened(self, name: Name, text: str) -> str:
        """A description's text without the phrases that trail it."""
        if name.rank != Rank.DESCRIPTION or name.coordinated or not self.genitive:
            return text
        for word in name.words:
            opens = word.upos == "ADP" or word.deprel in ("case", "advmod")  # "frente a", "right outside"
            if opens and word.start > name.head.start and word.form.lower() != self.genitive:
                return text.partition(f" {word.form} ")[0]
        return text

    def revise(self, draft: Draft) -> None:
        """Replace the pronouns of one sentence, by calling the draft's editing methods."""
        for mention, referent in draft.open_mentions():
            word, index = draft.words[mention.head], mention.head
            if (
                mention.words
                and _is_plain_subject(word)
                and index < word.head
                and not draft.children(index)
                and not draft.joined(index + 1)
                and not (draft.joined(index) and draft.upos(index - 1) != "PUNCT")
                and not any(i != index and draft.at.get(i) is referent for i in draft.children(word.head))
                and _agrees(word, referent.name)
            ):
                draft.replace(index, referent.text)

    @staticmethod
    def _capital_is_positional(name: Name) -> bool:
        """Whether a name has a capital only because it starts a sentence."""
        words = name.sentence.words
        if name.words[0].upos not in ("DET", "PRON", "NUM") and name.rank == Rank.NAME:
            return False  # "New York"
        if name.words[0].upos == "DET" and (name.rank != Rank.NAME or name.head.form.islower()):
            return True
        before = words[name.first - 1] if name.first else None
        return before is None or before.upos in ("PUNCT", "SYM", "X") or before.form[0] in "@#"


def _is_plain_subject(word: Word) -> bool:
    feats = word.feats
    personal = word.upos == "PRON" and feats.get("PronType", "Prs") == "Prs" and feats.get("Person") == "3"
    return personal and word.deprel.startswith("nsubj") and not {"Reflex", "Poss"} & feats.keys()


def _agrees(pronoun: Word, name: Name) -> bool:
    """Whether the name keeps the number, gender and case that the rest of the sentence agrees with."""
    feats = name.head.feats
    gender = pronoun.feats.get("Gender")
    return (
        (pronoun.feats.get("Number") == "Plur") == name.plural
        and (not gender or name.coordinated or feats.get("Gender", gender) == gender)
        and feats.get("Case", "Nom") == "Nom"
        and not any(word.feats.get("Definite") == "Ind" for word in name.words[:1])
    )


def _capitalised(text: str) -> str:
    first = text.split(" ", 1)[0]
    return text if first[1:] != first[1:].lower() else text[0].upper() + text[1:]  # "iPhone" stays
