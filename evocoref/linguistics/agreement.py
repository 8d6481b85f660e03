"""A mention's number, gender, category and animacy."""

import re
from collections.abc import Callable, Sequence

from numpy.typing import NDArray

from evocoref.linguistics.lexicon import Analogy, Lexicon
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree
from evocoref.linguistics.wording import is_handle

_ANIMATE = ("person", "animal")
_UNKNOWN_ANIMACY = ("", "organization", "group")  # a council is "it" or "they"
_SORTS = {
    **dict.fromkeys(_ANIMATE, "person"),
    **dict.fromkeys(("organization", "group"), "people"),
    **dict.fromkeys(("place", "object", "substance", "work"), "thing"),
    **dict.fromkeys(("time", "event", "quantity", "abstract"), "abstraction"),
}
_LAUGHTER = re.compile(r"a?([hj][aeijs]+){2,}[hj]?")
_NOUN_SIMILARITY, _NAME_SIMILARITY = 0.35, 0.55  # the least cosine at which a listed word lends its label


class Semantics:
    """A lexicon, extended to unlisted words where there are word vectors."""

    def __init__(self, lexicon: Lexicon, vectors: Callable[[Sequence[str]], NDArray] | None) -> None:
        self.lexicon = lexicon
        self.categories = Analogy(lexicon.categories, vectors, _NOUN_SIMILARITY)
        self.first_names = Analogy(lexicon.first_names, vectors, _NAME_SIMILARITY, str.capitalize)


def describe_agreement(
    profiles: Sequence[TextProfile], trees: Sequence[Tree], semantics: Semantics, grammatical_gender: bool
) -> None:
    semantics.categories.learn(profile.spelling for profile in profiles if profile.spelling)
    semantics.first_names.learn(profile.first_name for profile in profiles if profile.first_name)
    people: dict[str, TextProfile] = {}  # by either part of a full name
    for profile in profiles:
        tree = trees[profile.mention.sentence]
        if profile.kind in ("name", "noun"):
            _describe_phrase(profile, tree, semantics, grammatical_gender)
            _recall_full_name(profile, people)
        elif profile.broad == "participant" or (profile.type == "he" and not grammatical_gender):
            profile.category = "person"
        elif profile.type == "relative":
            _describe_relative(profile, tree)
        elif profile.type == "zero":
            predicate = tree.words[profile.mention.head]
            if predicate.upos == "ADJ" or tree.lemma(profile.mention.head) in semantics.lexicon.sexes:
                profile.gender = predicate.feats.get("Gender", "")
        profile.sort = _SORTS.get(profile.category, "")
        if profile.gender == "Neut":
            profile.animacy = "inanimate"
        elif profile.category not in _UNKNOWN_ANIMACY:
            profile.animacy = "animate" if profile.category in _ANIMATE else "inanimate"


def _recall_full_name(profile: TextProfile, people: dict[str, TextProfile]) -> None:
    """A tagger that saw a person in "Tessa Quill" often sees a firm in the "Quill" that follows."""
    if profile.type != "name" or profile.determiner or not profile.names:
        return
    if len(profile.names) > 1 and profile.category == "person":
        people[profile.first_name] = people[profile.surname] = profile
    elif len(profile.names) == 1 and (full := people.get(profile.surname)) and profile.category != "person":
        profile.category, profile.gender, profile.listed = "person", full.gender, full.listed


def _describe_relative(profile: TextProfile, tree: Tree) -> None:
    """A relative shows its antecedent's number and gender on its article or, as a subject, on its verb."""
    head = profile.mention.head
    verb = tree.finite(tree.clauses[head]) if profile.function == "subject" else None
    if head and "Definite" in tree.words[head - 1].feats:
        feats = tree.words[head - 1].feats
        profile.number, profile.gender = feats.get("Number", ""), feats.get("Gender", "")
    elif verb is not None:
        profile.number = tree.words[verb].feats.get("Number", "")


def _describe_phrase(
    profile: TextProfile, tree: Tree, semantics: Semantics, grammatical_gender: bool
) -> None:
    head = tree.words[profile.mention.head]
    feats, lexicon, sexes = head.feats, semantics.lexicon, semantics.lexicon.sexes
    if (determiner := tree.child(profile.mention.head, "det")) is not None:
        article = tree.words[determiner].feats
        # The article is tagged more reliably than a name or a rare noun.
        feats = feats | article if "Definite" in article and grammatical_gender else article | feats
    profile.number = "Plur" if profile.type == "list" else feats.get("Number", "").replace("Ptan", "Plur")
    profile.entity_type = head.entity[2:]
    profile.category = semantics.categories[profile.spelling]
    profile.listed = profile.spelling in lexicon.categories
    alone = determiner is None and not profile.owner and not profile.preposition
    said = profile.word in lexicon.words("interjections") or _LAUGHTER.fullmatch(profile.word)
    profile.interjection = bool(alone and said)
    sex = sexes.get(profile.spelling, "")
    if profile.type == "name":
        sex = _describe_name(profile, tree, semantics) or sex
    elif profile.entity_type in ("time", "quantity"):
        profile.category = profile.entity_type
    if profile.type == "list":
        return
    if not grammatical_gender:
        profile.gender = sex or ("" if profile.category in ("", *_ANIMATE) else "Neut")
    elif profile.type == "name" and not profile.determiner:
        profile.gender = sex
    else:
        profile.gender = feats.get("Gender", sex)


def _describe_name(profile: TextProfile, tree: Tree, semantics: Semantics) -> str:
    """Set a name's number and category, and give the sex that it shows."""
    lexicon, head = semantics.lexicon, tree.words[profile.mention.head]
    profile.number = profile.number or "Sing"
    if len(profile.names) > 1 and profile.surname in lexicon.words("company_suffixes"):
        profile.category, profile.number, profile.listed = "organization", "Sing", True
        return ""
    title = lexicon.sexes.get(tree.forms[profile.mention.words[0]].rstrip("."), "")
    either_sex = profile.first_name in lexicon.words("either_sex")
    known = profile.first_name in lexicon.first_names or either_sex
    # Taggers take a lone first name for anything, but are right about "in Victoria" and "Julia Street".
    lone = len(profile.names) == 1 and profile.preposition not in lexicon.words("place_prepositions")
    if (
        is_handle(head.form)
        or title
        or (known and not profile.determiner and (lone or not profile.entity_type))
    ):
        profile.category, profile.listed = "person", True
    elif profile.entity_type not in ("", "other"):
        profile.listed = known if profile.entity_type == "person" else profile.category == profile.entity_type
        profile.category = profile.entity_type
    elif semantics.first_names[profile.first_name] and not profile.determiner:
        profile.category, profile.listed = "person", False
    if profile.category != "person" and not known:
        return ""
    return title or ("" if either_sex else semantics.first_names[profile.first_name])
