"""Writes resolved text: replaces pronouns with their chain's name, where that is surely grammatical."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from itertools import takewhile

from evocoref.document import Chain, Document, Mention, Post, Word
from evocoref.linguistics import chain_names
from evocoref.linguistics.chain_names import Name, Rank
from evocoref.linguistics.draft import Draft, Referent, capitalised
from evocoref.linguistics.tree import fold
from evocoref.linguistics.wording import is_tag
from evocoref.resolution import Edit

__all__ = ["Draft", "Name", "Rank", "Referent", "Rewriter", "is_rare"]

MODES = ("sentence", "all")  # name a referent once in each sentence, or at every anaphor
LONGEST_STAND_IN = 7  # words; a longer name would make the sentence hard to read
LONGEST_DESCRIPTION = 5  # words; a longer one is seldom said twice
_ACRONYM = 4  # the most letters in a common noun that is written in capitals, such as "NGOS"
_COMMON_WORD = 3  # on the Zipf scale: once in a million words
_MOST_ANCESTORS = 20  # of a post that are read, which keeps the cost linear
_STRAY = re.compile(r"[^\w\s'’&.,@#+-]")  # a name with one of these was cut badly
_INSULT_REACH = 3  # how many words at the front of a phrase are checked for an insult


class Rewriter:
    """Labels chains and writes resolved text, for any language with Universal Dependencies.

    This class replaces only free-standing subject pronouns of the third person. A language overrides `revise`
    to replace more, and `phrase` to give a name the form that a second mention takes.
    """

    genitive = ""  # the preposition whose phrase is part of a name: "the mayor of Leeds"
    conjunction = ""  # joins the names of split antecedents; without it, they are not rewritten
    # In lower case and without accents:
    relational_nouns: Container[str] = ()  # those that name nothing without their complement: "the lack"
    first_names: Container[str] = ()
    placeholders: Container[str] = ()  # nouns that say no more than a pronoun: "people", "thing"
    quantifying: Container[str] = ()  # words that make a phrase name no one thing: "many", "each"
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
        is_common = name.rank > Rank.NAME or name.words[0].feats.get("PronType") == "Dem"  # "este HDP"
        return is_common and any(form in self.insults for form in forms)

    def _without_pejoratives(self, name: Name, text: str) -> str:
        """Cut "the stupid referee" down to "the referee", since other authors may not share the opinion."""
        for word in name.words:
            is_modifier = word.deprel in ("amod", "compound") and word.form.islower()
            if is_modifier and any(fold(form) in self.pejoratives for form in (word.form, word.lemma)):
                text = re.sub(rf"(?<!\S){re.escape(word.form)} | {re.escape(word.form)}$", "", text, count=1)
        return text

    def rewrite(self, document: Document, mode: str = "sentence") -> list[list[Edit]]:
        """The edits that resolve each post. `mode` is one of MODES."""
        by_sentence: dict[int, dict[Mention, Referent]] = defaultdict(dict)
        names = [self._second_mention(document, chain) for chain in document.chains]
        owners = {
            (mention.sentence, mention.head): name
            for chain, name in zip(document.chains, names, strict=True)
            for mention in chain.mentions
            if name and mention.words and mention not in chain.doubtful
        }
        for chain, name in zip(document.chains, names, strict=True):
            members = [
                self._second_mention(document, Chain([member.mention]))
                if member.chain is None
                else names[member.chain]
                for member in chain.members
            ]
            if referent := self._referent(chain, [name] if name else members, owners):
                for mention in chain.mentions:
                    by_sentence[mention.sentence][mention] = referent
        edits: list[list[Edit]] = [[] for _ in document.posts]
        posts = {post.id: post for post in document.posts}
        for index in sorted(by_sentence):
            post = document.sentences[index].post
            draft = Draft(document, index, by_sentence[index], _ancestors(document.posts[post], posts), mode)
            self.revise(draft)
            edits[post] += draft.edits()
        return edits

    def _second_mention(self, document: Document, chain: Chain) -> Name | None:
        """A chain's name in its best wording: "this girl" and not "girl", if the chain has both."""
        name = self.best_name(document, chain)
        if name and name.rank == Rank.DESCRIPTION and all(map(_is_part_of_person, name.words)):
            name = replace(name, rank=Rank.NAME)  # a surname in lower case was taken for a noun
        if name and _lacks_determiner(name):
            for mention in chain.mentions:
                head = document.sentences[mention.sentence].words[mention.head]
                if mention not in chain.doubtful and head.form.lower() == name.head.form.lower():
                    other = self._name(document, mention)
                    if other and _is_noun_with_determiner(other) and self._stand_in(self._shortened(other)):
                        return self._shortened(other)
        return name and self._shortened(name)

    def _shortened(self, name: Name) -> Name:
        """A name without the phrases that trail it. It keeps those of the genitive, or with capitals."""
        words, last = name.sentence.words, name.last
        head = next((i for i in range(name.first, last) if words[i] is name.head), last)
        if name.coordinated:
            return name
        if name.rank == Rank.DESCRIPTION:
            opens = (i for i in range(head + 1, last + 1) if _opens_phrase(words, i, self.genitive))
            last = next(opens, last + 1) - 1
        elif name.head.form[0].isupper():
            while last > head and not (words[last].form[0].isupper() or _is_number_in_name(words, last)):
                last -= 1  # "Vidal che", "Cirillo of #Hamilton"
        while last > head and words[last].upos in ("ADP", "DET", "PUNCT", "CCONJ"):
            last -= 1
        return replace(name, last=last)

    def _referent(
        self, chain: Chain, names: list[Name | None], owners: dict[tuple[int, int], Name]
    ) -> Referent | None:
        """A chain with the wording of its name, or of its members' names, if each can replace a pronoun."""
        usable: list[Name] = []
        texts, keywords = [], set()
        for name in names:
            if name is None or not (text := self._stand_in(name)):
                return None
            # In a new sentence "her car" gets a new owner, so name the owner. "Tom and his sister" does.
            owner = owners.get((name.mention.sentence, name.first))
            if (possessives := _third_persons(name)) and not any(owner is member for member in usable):
                if possessives != [name.words[0]] or not owner or not _is_self_contained(owner):
                    return None
                owner_text = self._stand_in(owner)
                if not owner_text or not (text := self.with_owner(name, text, owner, owner_text)):
                    return None
                keywords |= _keywords(owner)
            usable.append(name)
            texts.append(text)
            keywords |= _keywords(name)
        if not texts or (len(texts) > 1 and not self.conjunction):
            return None
        name = replace(usable[0], others=tuple(usable[1:]))
        return Referent(chain, name, self.joined(texts), frozenset(keywords))

    def _stand_in(self, name: Name) -> str | None:
        """The text that replaces a name's pronouns, or None if the name picks out no particular thing."""
        if name.rank == Rank.OTHER or name.is_predicate or self._is_insult(name):
            return None
        if name.rank == Rank.DESCRIPTION:
            # "Más" after a noun only grades an adjective, but each half of a list can be quantified.
            front = (word for word in name.words if word.start < name.head.start or word.upos == "DET")
            if fold(name.head.form) in self.placeholders or any(
                fold(w.form) in self.quantifying for w in front
            ):
                return None
            if name.words[-1] is name.head and fold(name.head.lemma) in self.relational_nouns:
                return None
            if _is_odd_to_repeat(name):
                return None
        text = self.phrase(name)
        if text and (surname := self._surname_on_next_line(name)):
            text += f" {surname}"
        return self._without_pejoratives(name, text) if text and not _STRAY.search(text) else None

    def _surname_on_next_line(self, name: Name) -> str:
        """The rest of a person's name, if a line break that the parser took for a full stop cut it off."""
        document, after = name.document, name.mention.sentence + 1
        ends_sentence = name.first == name.last == len(name.sentence.words) - 1
        if not ends_sentence or after == len(document.sentences) or fold(name.text) not in self.first_names:
            return ""
        following, text = document.sentences[after], document.post_of(name.mention).text
        word = following.words[0]
        if following.post != name.sentence.post or text[name.head.end : word.start] not in ("\n", "\r\n"):
            return ""
        is_rare_noun = word.upos == "NOUN" and is_rare(word.form, document.lang or "en")
        is_surname = word.form.istitle() and fold(word.form) not in self.first_names
        return word.form if is_surname and (word.upos == "PROPN" or is_rare_noun) else ""

    def joined(self, names: list[str]) -> str:
        """Names as one phrase: "Rufus and Imogen"."""
        *first, last = names
        return f"{', '.join(first)} {self.conjunction or '&'} {last}" if first else last

    def with_owner(self, name: Name, text: str, owner: Name, owner_text: str) -> str | None:
        """Put an owner's name in place of the possessive that opens `text`. None if that is not safe."""
        return None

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
        if name.rank == Rank.DESCRIPTION and name.head.form.isupper() and len(name.head.form) > _ACRONYM:
            return text.lower()  # the capitals were emphasis
        if (
            text.isupper()
            and len(text) > _ACRONYM
            and name.document.sentence_text(name.mention.sentence).isupper()
        ):
            return text.title()
        if name.rank == Rank.NAME and all(word.entity.endswith("person") for word in name.words):
            parts = text.split()
            for end in (0, -1):  # "nancy pelosi", but "Simone de Beauvoir"
                parts[end] = capitalised(parts[end])
            return " ".join(parts)
        common = first.upos != "PROPN" and (name.head.form.islower() or not first.entity.endswith("place"))
        common &= not (first.upos == "ADJ" and first.entity.endswith("group"))  # "French officials"
        if common and first.form[1:] == first.form[1:].lower() and self._capital_is_positional(name):
            return text[0].lower() + text[1:]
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
        return before is None or before.upos in ("PUNCT", "SYM", "X") or is_tag(before.form)


def is_rare(form: str, lang: str) -> bool:
    from wordfreq import zipf_frequency

    return zipf_frequency(form, lang) < _COMMON_WORD


def _ancestors(post: Post, posts: dict[str, Post]) -> list[Post]:
    found: list[Post] = []
    while post.parent in posts and len(found) < _MOST_ANCESTORS:
        found.append(post := posts[post.parent])
    return found


def _lacks_determiner(name: Name) -> bool:
    """Whether a name may be a common noun that a headline left bare, and perhaps gave a capital."""
    if name.plural and name.head.deprel.startswith("nsubj"):
        return False  # "women" are not "the women" of another sentence
    if name.rank == Rank.NAME:
        return name.words[0].upos not in ("DET", "PRON") and name.text[1:].islower() and not name.head.entity
    return name.rank == Rank.DESCRIPTION and name.words[0].upos in ("NOUN", "ADJ", "VERB")


def _is_noun_with_determiner(name: Name) -> bool:
    first = name.words[0]
    is_mine = first.feats.get("Poss") == "Yes" and first.feats.get("Person") == "1"
    return (first.upos == "DET" or is_mine) and name.rank == Rank.DESCRIPTION


def _is_part_of_person(word: Word) -> bool:
    return word.entity.endswith("person") and word.upos not in ("DET", "PRON")


def _is_number_in_name(words: list[Word], index: int) -> bool:
    """Whether a word is a number of the name before it, as in "Apollo 11", and counts no later noun."""
    return words[index].form[0].isdigit() and words[index].head < index


def _opens_phrase(words: list[Word], index: int, genitive: str) -> bool:
    """Whether a word after a noun opens a phrase that only describes it: "at the hotel", "right outside"."""
    word = words[index]
    is_degree = word.feats.get("Degree") == "Cmp" and words[word.head].upos == "ADJ"  # "más joven"
    opens = word.upos in ("ADP", "INTJ") or (
        word.deprel in ("case", "advmod") and word.upos != "PART" and not is_degree
    )
    return opens and word.form.lower() != genitive and words[index - 1].end != word.start


def _is_odd_to_repeat(name: Name) -> bool:
    """Whether a description comments or counts, and so is odd as a second mention: "a really bad idea"."""
    if len(name.words) > LONGEST_DESCRIPTION and not name.coordinated:
        return True
    if any(word.form.isdigit() and word.start < name.head.start for word in name.words[:2]):
        return True
    return any(
        (word.upos == "ADV" and word.feats.get("Degree") not in ("Cmp", "Sup"))
        or (word.upos == "CCONJ" and not name.coordinated)
        or (word.upos == "PRON" and word.start > name.head.start and not name.coordinated)
        for word in name.words
    )


def _third_persons(name: Name) -> list[Word]:
    """The third-person pronouns and possessives in a name."""
    return [w for w in name.words if w.feats.get("Person") == "3" and w.upos in ("PRON", "DET")]


def _is_self_contained(name: Name) -> bool:
    return not any("Person" in word.feats for word in name.words)


def _keywords(name: Name) -> set[str]:
    """A description's head, or each part of a proper name."""
    parts = (w for w in name.words if w is name.head or (w.upos == "PROPN" and name.rank < Rank.DESCRIPTION))
    return {fold(word.form).lstrip("@#") for word in parts}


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
