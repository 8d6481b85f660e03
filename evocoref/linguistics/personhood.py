"""How sure we are that a phrase names a person. Taggers take many places and tags for people."""

from collections.abc import Sequence

from evocoref.linguistics.lexicon import Lexicon
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree

_SUREST_FIRST = ("title", "first name", "located", "full name", "tagged", "guessed", "")


def describe_personhood(profiles: Sequence[TextProfile], trees: Sequence[Tree], lexicon: Lexicon) -> None:
    """A name takes the surest sign that any mention with its last part shows."""
    by_surname: dict[str, str] = {}
    for profile in profiles:
        if profile.kind == "name":
            signs = (
                by_surname.get(profile.surname, ""),
                _sign(profile, trees[profile.mention.sentence], lexicon),
            )
            by_surname[profile.surname] = min(signs, key=_SUREST_FIRST.index)
    for profile in profiles:
        if profile.tag == "handle":
            profile.personhood = "account"
        elif profile.kind == "name":
            profile.personhood = by_surname[profile.surname]
        elif profile.lemma in lexicon.words("epithets") or profile.lemma in lexicon.words("insults"):
            profile.personhood = "epithet"
        elif profile.kind == "noun" and profile.category == "person":
            profile.personhood = "noun" if profile.spelling in lexicon.categories else "similar noun"


def _sign(profile: TextProfile, tree: Tree, lexicon: Lexicon) -> str:
    if any(tree.forms[i].rstrip(".") in lexicon.words("titles") for i in profile.mention.words[:2]):
        return "title"
    if profile.first_name in lexicon.first_names:
        return "first name"
    if profile.preposition in lexicon.words("place_prepositions"):
        return "located"
    if profile.entity_type == "person":
        return "full name" if len(profile.names) > 1 else "tagged"
    return "guessed" if profile.category == "person" else ""
