"""A mention's number, gender, category and animacy."""

from collections.abc import Callable, Sequence

from numpy.typing import NDArray

from evocoref.linguistics.lexicon import Analogy, Lexicon
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree
from evocoref.linguistics.wording import is_handle

_ANIMATE = ("person", "animal")
_UNKNOWN_ANIMACY = ("", "organization", "group")  # a council is "it" or "they"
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
    for profile in profiles:
        tree = trees[profile.mention.sentence]
        if profile.kind in ("name", "noun"):
            _describe_phrase(profile, tree, semantics, grammatical_gender)
        elif profile.broad == "participant" or (profile.type == "he" and not grammatical_gender):
            profile.category = "person"
        elif profile.type == "relative":
            _describe_relative(profile, tree)
        elif profile.type == "zero":
            predicate = tree.words[profile.mention.head]
            if predicate.upos == "ADJ" or tree.lemma(profile.mention.head) in semantics.lexicon.sexes:
                profile.gender = predicate.feats.get("Gender", "")
        if profile.gender == "Neut":
            profile.animacy = "inanimate"
        elif profile.category not in _UNKNOWN_ANIMACY:
            profile.animacy = "animate" if profile.category in _ANIMATE else "inanimate"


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
    feats, sexes = head.feats, semantics.lexicon.sexes
    if (determiner := tree.child(profile.mention.head, "det")) is not None:
        article = tree.words[determiner].feats
        # The article is tagged more reliably than a name or a rare noun.
        feats = feats | article if "Definite" in article and grammatical_gender else article | feats
    profile.number = "Plur" if profile.type == "list" else feats.get("Number", "").replace("Ptan", "Plur")
    profile.entity_type = head.entity[2:]
    profile.category = semantics.categories[profile.spelling]
    sex = sexes.get(profile.spelling, "")
    if profile.type == "name":
        profile.number = profile.number or "Sing"
        title = sexes.get(tree.forms[profile.mention.words[0]].rstrip("."), "")
        listed = profile.first_name in semantics.lexicon.first_names
        if is_handle(head.form) or title or (listed and not profile.entity_type and not profile.determiner):
            profile.category = "person"
        elif profile.entity_type not in ("", "other"):
            profile.category = profile.entity_type
        elif semantics.first_names[profile.first_name] and not profile.determiner:
            profile.category = "person"
        if profile.category == "person" or listed:
            sex = title or semantics.first_names[profile.first_name]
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
