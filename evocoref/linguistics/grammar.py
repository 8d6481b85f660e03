"""Rules that find mentions in any language with Universal Dependencies. A plugin overrides what differs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any, ClassVar

from evocoref.document import ROOT, Document, EmptyNode, Mention
from evocoref.errors import EvocorefError
from evocoref.linguistics.agreement import ExtendedLexicon, describe_agreement
from evocoref.linguistics.candidate_search import describe_search
from evocoref.linguistics.conversation import describe_conversation
from evocoref.linguistics.declarations import declarations_of
from evocoref.linguistics.groups import describe_groups
from evocoref.linguistics.lexicon import Lexicon, Pronoun
from evocoref.linguistics.personhood import describe_personhood
from evocoref.linguistics.predication import describe_predication
from evocoref.linguistics.speakers import describe_speakers
from evocoref.linguistics.syntax import describe_co_arguments, describe_syntax
from evocoref.linguistics.text_profile import TYPES, TextProfile
from evocoref.linguistics.tree import SUBJECTS, Tree
from evocoref.linguistics.wording import describe_wording
from evocoref.voting.attributes import Attribute, declared_on
from evocoref.voting.graph import Vectors
from evocoref.voting.mistakes import choices

_PARTS_OF_A_WORD = frozenset({"flat", "fixed", "goeswith", "punct", "case", "mark", "cc"})
_ARGUMENTS = frozenset({"nsubj", "obj", "iobj", "obl", "nmod", "appos"})
_EVENTS = frozenset({"root", "csubj", "ccomp", "xcomp", "advcl", "conj", "parataxis", "appos"})
_OUTSIDE_PHRASE = frozenset(
    "case mark cc punct cop aux nsubj csubj advcl parataxis discourse vocative conj dep list expl obl obj "
    "iobj ccomp xcomp advmod orphan reparandum dislocated".split()
)


class Grammar:
    """Finds a parsed document's mentions, and sets the attributes of each.

    A language sets the flags below, and overrides methods: usually `pronoun` and `refine`.
    """

    drops_subjects = False  # True if a finite verb without a subject is a mention, as in Spanish
    relatives_are_mentions = False  # True if relative pronouns are mentions
    phrases_include_appositions = False  # True if "the mayor, Rosa Vidal" is one mention
    grammatical_gender = True  # False where, as in English, only sex decides the pronoun
    added_attributes: ClassVar[Mapping[str, Any]] = {}  # by name, an `attribute(...)` that `refine` sets
    added_values: ClassVar[Mapping[str, Mapping[str, str]]] = {}  # by attribute, values with their phrases

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        self.lexicon = lexicon or Lexicon()
        self._lexicons: dict[bool, ExtendedLexicon] = {}  # with and without word vectors

    @cached_property
    def declarations(self) -> Mapping[str, Attribute]:
        """Every declared attribute of this language's mentions, with all its values."""
        return declarations_of(type(self), self.lexicon)

    @cached_property
    def _added_defaults(self) -> dict[str, Any]:
        inherited = declared_on(TextProfile)
        return {name: item.default for name, item in self.declarations.items() if name not in inherited}

    def profiles(
        self,
        document: Document,
        vectors: Vectors | None = None,
        events: bool = False,
        for_naming: bool = False,
    ) -> list[TextProfile]:
        """The document's mentions, in order. With word vectors, unlisted nouns get a category too.

        With `events`, verbs are mentions too. `for_naming` serves a network that names anaphors: it
        adds tentative dropped subjects, and candidates further back.
        """
        if bool(vectors) not in self._lexicons:
            self._lexicons[bool(vectors)] = ExtendedLexicon(self.lexicon, vectors)
        trees, offset = [], 0
        for index, sentence in enumerate(document.sentences):
            trees.append(Tree(sentence, index, offset))
            offset += len(sentence.words)
        profiles = []
        for tree in trees:
            found = [*self.find(tree), *(self.find_events(tree) if events else ())]
            if for_naming:
                found += self.find_doubtful(tree, found)
            for profile in sorted(found, key=attrgetter("mention.order")):
                describe_wording(profile, tree, self.lexicon)
                describe_syntax(profile, tree, self.lexicon)
                profiles.append(profile)
        describe_agreement(profiles, trees, self._lexicons[bool(vectors)], self.grammatical_gender)
        for name, default in self._added_defaults.items():
            for profile in profiles:
                vars(profile).setdefault(name, default)
        for profile in profiles:
            self.refine(profile, trees[profile.mention.sentence])
        describe_co_arguments(profiles)
        describe_speakers(profiles, trees, document)
        describe_conversation(profiles, trees, document)
        describe_predication(profiles, trees, self.lexicon)
        describe_personhood(profiles, trees, self.lexicon)
        describe_groups(profiles)
        describe_search(profiles, events, for_naming)
        return profiles

    def refine(self, profile: TextProfile, tree: Tree) -> None:
        """Correct or add attributes that depend on the language."""

    def find(self, tree: Tree) -> Iterator[TextProfile]:
        """The mentions of one sentence, each with its type, in any order."""
        for i, word in enumerate(tree.words):
            # Where a post has no final punctuation, parsers sometimes attach its last noun as `punct`.
            stray = tree.relations[i] == "punct" and word.upos in ("NOUN", "PROPN")
            if tree.relations[i] in _PARTS_OF_A_WORD and not stray:
                if tree.is_inner_name(i):
                    yield _profile(tree, i, tree.name_run(i), "name", "name")
                continue
            if pronoun := self.pronoun(tree, i):
                yield self._pronoun_profile(tree, i, pronoun)
            elif self.heads_phrase(tree, i):
                kind = "name" if word.upos == "PROPN" else "noun"
                yield _profile(tree, i, self.phrase(tree, i), kind, self.type_of(tree, i))
                if conjuncts := self._conjuncts(tree, i):
                    words = tuple(range(self.phrase(tree, i)[0], self.phrase(tree, conjuncts[-1])[-1] + 1))
                    yield _profile(tree, i, words, "noun", "list")
            if self.drops_subjects and (verb := self.subjectless_verb(tree, i)) is not None:
                yield _zero_profile(tree, i, verb)

    def find_events(self, tree: Tree) -> Iterator[TextProfile]:
        """The predicates of one sentence's clauses, for vote sets in which verbs are mentions."""
        for i, word in enumerate(tree.words):
            verbal = word.upos == "VERB" or (word.upos == "ADJ" and tree.child(i, "cop") is not None)
            if verbal and tree.relations[i] in _EVENTS and not self.heads_phrase(tree, i):
                yield _profile(tree, i, (i,), "event", "event")

    def find_doubtful(self, tree: Tree, found: Sequence[TextProfile]) -> list[TextProfile]:
        """Mentions besides those `found` that only a network can tell from false ones."""
        return _tentative_subjects(tree, found) if self.drops_subjects else []

    def pronoun(self, tree: Tree, i: int) -> Pronoun | None:
        """A word's pronoun type and agreement, from the lexicon or its features. None if it is no mention."""
        word = tree.words[i]
        feats = word.feats
        if word.upos != "PRON" and not (word.upos == "DET" and "Poss" in feats):
            return None
        pron_type = feats.get("PronType", "")
        if "Rel" in pron_type:
            return Pronoun("relative") if self.relatives_are_mentions else None
        if listed := self.lexicon.pronouns.get(tree.forms[i]):
            return None if listed.type == "none" else listed
        person, number, gender = feats.get("Person", "3"), feats.get("Number", ""), feats.get("Gender", "")
        if pron_type in ("Int", "Neg"):
            return None
        if pron_type == "Dem":
            return Pronoun("this", "3", number, gender)
        if "Poss" in feats:
            owner_number = feats.get("Number[psor]", "")
            return Pronoun("possessive") if person == "3" else _participant(person, owner_number)
        if person != "3":
            return _participant(person, number)
        personal = pron_type == "Prs" or (not pron_type and "Person" in feats)
        return Pronoun(("they" if number == "Plur" else "he") if personal else "other", "3", number, gender)

    def heads_phrase(self, tree: Tree, i: int) -> bool:
        """Whether a word is the head of a name or a noun phrase."""
        word, relation = tree.words[i], tree.relations[i]
        if word.upos in ("NOUN", "PROPN"):
            return word.deprel != "nmod:desc"
        if word.upos == "NUM":
            return relation not in ("nummod", "compound")
        if word.upos in ("ADJ", "DET", "SYM", "X"):
            return relation in _ARGUMENTS or (word.upos == "ADJ" and tree.child(i, "det") is not None)
        return False

    def phrase(self, tree: Tree, i: int) -> tuple[int, ...]:
        """The words of a noun phrase: its head's subtree, less its preposition and any clause around it."""
        first = last = i
        for child in tree.children[i]:
            relation = tree.relations[child]
            if relation == "case" and child == last + 1 and tree.words[child].upos == "PART":
                last = child  # the possessive 's
            elif relation not in _OUTSIDE_PHRASE and (
                relation != "appos" or self.phrases_include_appositions
            ):
                first, last = min(first, tree.first[child]), max(last, tree.last[child])
        while first < i and tree.words[first].upos in ("PUNCT", "ADP", "SYM"):
            first += 1
        while last > i and tree.words[last].upos in ("PUNCT", "SYM") and tree.forms[last] != ")":
            last -= 1
        return tuple(range(first, last + 1))

    def type_of(self, tree: Tree, i: int) -> str:
        """The `type` of the phrase that a word heads, such as "name", "definite" or "bare"."""
        word = tree.words[i]
        if word.upos == "PROPN":
            return "name"
        if tree.relations[i] == "compound":
            return "modifier"
        found = "number" if word.upos == "NUM" else "bare"
        for child in tree.children[i]:
            dependent = tree.words[child]
            if dependent.deprel == "nmod:poss" or "Poss" in dependent.feats:
                return "possessed"
            if tree.relations[child] == "det":
                if dependent.feats.get("PronType") == "Dem":
                    return "demonstrative"
                definite = found == "definite" or dependent.feats.get("Definite") == "Def"
                found = "definite" if definite else "indefinite"
        return found

    def subjectless_verb(self, tree: Tree, i: int) -> int | None:
        """If a word is a predicate whose subject is dropped, its finite verb."""
        if tree.relations[i] in ("aux", "cop") or not (
            tree.words[i].upos in ("VERB", "AUX") or tree.children[i]
        ):
            return None
        verb = tree.finite(i)
        if verb is None or tree.child(i, *SUBJECTS) is not None:
            return None
        impersonal = tree.lemma(i) in self.lexicon.words("impersonal_verbs")
        return None if impersonal or tree.words[verb].feats.get("Mood") == "Imp" else verb

    def _pronoun_profile(self, tree: Tree, i: int, pronoun: Pronoun) -> TextProfile:
        word = tree.words[i]
        if pronoun.type not in TYPES:
            raise EvocorefError(
                f"{self.lexicon.path or type(self).__name__}: the pronoun {word.form!r} has the unknown type "
                f"{pronoun.type!r}. {choices(pronoun.type, TYPES)}"
            )
        if "Poss" in word.feats or word.deprel == "nmod:poss":
            kind = "possessive"
        elif pronoun.type == "relative":
            kind = "relative"
        else:
            kind = "clitic" if tree.forms[i] in self.lexicon.words("clitics") else "pronoun"
        words = self.phrase(tree, i) if pronoun.type in ("other", "this", "relative") else (i,)
        profile = _profile(tree, i, words, kind, pronoun.type)
        profile.person, profile.number, profile.gender = pronoun.person, pronoun.number, pronoun.gender
        return profile

    def _conjuncts(self, tree: Tree, i: int) -> list[int]:
        return [
            child
            for child in tree.children[i]
            if tree.relations[child] == "conj"
            and child > i
            and tree.words[child].upos in ("NOUN", "PROPN", "PRON")
            and tree.clauses[child] != child
        ]


def _participant(person: str, number: str) -> Pronoun:
    return Pronoun("second" if person == "2" else "we" if number == "Plur" else "first", person, number)


def _profile(tree: Tree, head: int, words: tuple[int, ...], kind: str, type: str) -> TextProfile:
    mention = Mention(tree.index, head, words, kind=kind)
    return TextProfile(mention=mention, kind=kind, type=type, broad=TYPES[type])


def _tentative_subjects(tree: Tree, found: Sequence[TextProfile]) -> list[TextProfile]:
    """A possible dropped subject for every other third-person verb, in case its parsed subject is wrong."""
    taken = {profile.mention.head for profile in found if profile.kind == "zero"}
    subjects = []
    for verb, word in enumerate(tree.words):
        is_auxiliary = tree.relations[verb] in ("aux", "cop") and word.head != ROOT
        predicate = word.head if is_auxiliary else verb
        finite = word.upos in ("VERB", "AUX") and word.feats.get("VerbForm") == "Fin"
        if finite and word.feats.get("Person", "3") == "3" and predicate not in taken:
            taken.add(predicate)
            subjects.append(replace(_zero_profile(tree, predicate, verb), tentative=True))
    return subjects


def _zero_profile(tree: Tree, predicate: int, verb: int) -> TextProfile:
    feats = tree.words[verb].feats
    person, number = feats.get("Person", "3"), feats.get("Number", "")
    type = "zero" if person == "3" else _participant(person, number).type
    zero = EmptyNode(verb, deps=((str(predicate + 1), "nsubj"),))
    mention = Mention(tree.index, predicate, zero=zero, kind="zero")
    return TextProfile(
        mention=mention, kind="zero", type=type, broad=TYPES[type], person=person, number=number
    )
