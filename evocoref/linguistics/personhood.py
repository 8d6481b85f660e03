"""Sets the evidence that a phrase names a person. Taggers take many places and hashtags for people."""

from collections.abc import Sequence

from evocoref.linguistics.lexicon import Lexicon
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree

_STRONGEST_FIRST = ("title", "first name", "located", "full name", "tagged", "guessed", "")


def describe_personhood(profiles: Sequence[TextProfile], trees: Sequence[Tree], lexicon: Lexicon) -> None:
    """Give each name the strongest evidence that any mention with the same surname has."""
    by_surname: dict[str, str] = {}
    for profile in profiles:
        if profile.kind == "name":
            new = _evidence(profile, trees[profile.mention.sentence], lexicon)
            earlier = by_surname.get(profile.surname, "")
            by_surname[profile.surname] = min(earlier, new, key=_STRONGEST_FIRST.index)
    for profile in profiles:
        if profile.tag == "handle":
            profile.personhood = "account"
        elif profile.kind == "name":
            profile.personhood = by_surname[profile.surname]
        elif profile.lemma in lexicon.words("epithets") or profile.lemma in lexicon.words("insults"):
            profile.personhood = "epithet"
        elif profile.kind == "noun" and profile.category == "person":
            profile.personhood = "noun" if profile.spelling in lexicon.categories else "similar noun"


def _evidence(profile: TextProfile, tree: Tree, lexicon: Lexicon) -> str:
    if any(tree.forms[i].rstrip(".") in lexicon.words("titles") for i in profile.mention.words[:2]):
        return "title"
    if profile.first_name in lexicon.first_names:
        return "first name"
    if profile.preposition in lexicon.words("place_prepositions"):
        return "located"
    if profile.entity_type == "person":
        return "full name" if len(profile.names) > 1 else "tagged"
    return "guessed" if profile.category == "person" else ""
