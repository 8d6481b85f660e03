"""Sets a mention's number, gender, semantic category and animacy."""

import re
from collections.abc import Sequence

from evocoref.linguistics.lexicon import Lexicon, WordClassifier
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree
from evocoref.linguistics.wording import is_handle
from evocoref.voting.graph import Vectors

_ANIMATE = ("person", "animal")
_UNKNOWN_ANIMACY = ("", "organization", "group")  # a council is "it" or "they"
_SORTS = {
    **dict.fromkeys(_ANIMATE, "person"),
    **dict.fromkeys(("organization", "group"), "people"),
    **dict.fromkeys(("place", "object", "substance", "work"), "thing"),
    **dict.fromkeys(("time", "event", "quantity", "abstract"), "abstraction"),
}
_LAUGHTER = re.compile(r"a?([hj][aeijs]+){2,}[hj]?")
_NOUN_SIMILARITY, _NAME_SIMILARITY = 0.35, 0.55  # the least cosine at which a word gets a listed word's label


class ExtendedLexicon:
    """A lexicon, with categories and sexes guessed for unlisted words if there are word vectors."""

    def __init__(self, lexicon: Lexicon, vectors: Vectors | None) -> None:
        self.lexicon = lexicon
        self.categories = WordClassifier(lexicon.categories, vectors, _NOUN_SIMILARITY)
        self.first_names = WordClassifier(lexicon.first_names, vectors, _NAME_SIMILARITY, str.capitalize)


def describe_agreement(
    profiles: Sequence[TextProfile],
    trees: Sequence[Tree],
    extended: ExtendedLexicon,
    grammatical_gender: bool,
) -> None:
    extended.categories.classify(profile.spelling for profile in profiles if profile.spelling)
    extended.first_names.classify(profile.first_name for profile in profiles if profile.first_name)
    people: dict[str, TextProfile] = {}  # by either part of a full name
    for profile in profiles:
        tree = trees[profile.mention.sentence]
        if profile.kind in ("name", "noun"):
            _describe_phrase(profile, tree, extended, grammatical_gender)
            _match_full_name(profile, people)
        elif profile.broad == "participant" or (profile.type == "he" and not grammatical_gender):
            profile.category = "person"
        elif profile.type == "relative":
            _describe_relative(profile, tree)
        elif profile.type == "zero":
            predicate = tree.words[profile.mention.head]
            if predicate.upos == "ADJ" or tree.lemma(profile.mention.head) in extended.lexicon.sexes:
                profile.gender = predicate.feats.get("Gender", "")
        profile.sort = _SORTS.get(profile.category, "")
        if profile.gender == "Neut":
            profile.animacy = "inanimate"
        elif profile.category not in _UNKNOWN_ANIMACY:
            profile.animacy = "animate" if profile.category in _ANIMATE else "inanimate"


def _match_full_name(profile: TextProfile, people: dict[str, TextProfile]) -> None:
    """Make "Quill" a person after "Tessa Quill". Taggers often take the surname alone for a firm."""
    if profile.type != "name" or profile.determiner or not profile.names:
        return
    if len(profile.names) > 1 and profile.category == "person":
        people[profile.first_name] = people[profile.surname] = profile
    elif len(profile.names) == 1 and (full := people.get(profile.surname)) and profile.category != "person":
        profile.category, profile.gender, profile.listed = "person", full.gender, full.listed


def _describe_relative(profile: TextProfile, tree: Tree) -> None:
    """Read a relative pronoun's number and gender from its article or, if it is a subject, its verb."""
    head = profile.mention.head
    verb = tree.finite(tree.clauses[head]) if profile.function == "subject" else None
    if head and "Definite" in tree.words[head - 1].feats:
        feats = tree.words[head - 1].feats
        profile.number, profile.gender = feats.get("Number", ""), feats.get("Gender", "")
    elif verb is not None:
        profile.number = tree.words[verb].feats.get("Number", "")


def _describe_phrase(
    profile: TextProfile, tree: Tree, extended: ExtendedLexicon, grammatical_gender: bool
) -> None:
    head = tree.words[profile.mention.head]
    feats, lexicon, sexes = head.feats, extended.lexicon, extended.lexicon.sexes
    if (determiner := tree.child(profile.mention.head, "det")) is not None:
        article = tree.words[determiner].feats
        # The article is tagged more reliably than a name or a rare noun.
        feats = feats | article if "Definite" in article and grammatical_gender else article | feats
    profile.number = "Plur" if profile.type == "list" else feats.get("Number", "").replace("Ptan", "Plur")
    profile.entity_type = head.entity[2:]
    profile.category = extended.categories[profile.spelling]
    profile.listed = profile.spelling in lexicon.categories
    alone = determiner is None and not profile.owner and not profile.preposition
    is_exclamation = profile.word in lexicon.words("interjections") or _LAUGHTER.fullmatch(profile.word)
    profile.interjection = bool(alone and is_exclamation)
    sex = sexes.get(profile.spelling, "")
    if profile.type == "name":
        sex = _describe_name(profile, tree, extended) or sex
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


def _describe_name(profile: TextProfile, tree: Tree, extended: ExtendedLexicon) -> str:
    """Set a name's number and category, and return the sex that its title or first name shows."""
    lexicon, head = extended.lexicon, tree.words[profile.mention.head]
    profile.number = profile.number or "Sing"
    if len(profile.names) > 1 and profile.surname in lexicon.words("company_suffixes"):
        profile.category, profile.number, profile.listed = "organization", "Sing", True
        return ""
    title = lexicon.sexes.get(tree.forms[profile.mention.words[0]].rstrip("."), "")
    either_sex = profile.first_name in lexicon.words("either_sex")
    known = profile.first_name in lexicon.first_names or either_sex
    # A first name alone overrules the entity tag, but the tag is right for "in Victoria" and "Julia Street".
    lone = len(profile.names) == 1 and profile.preposition not in lexicon.words("place_prepositions")
    by_first_name = known and not profile.determiner and (lone or not profile.entity_type)
    if is_handle(head.form) or title or by_first_name:
        profile.category, profile.listed = "person", True
    elif profile.entity_type not in ("", "other"):
        profile.listed = known if profile.entity_type == "person" else profile.category == profile.entity_type
        profile.category = profile.entity_type
    elif extended.first_names[profile.first_name] and not profile.determiner:
        profile.category, profile.listed = "person", False
    if profile.category != "person" and not known:
        return ""
    return title or ("" if either_sex else extended.first_names[profile.first_name])
