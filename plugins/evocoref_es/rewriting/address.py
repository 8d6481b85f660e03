"""Finds speech to "usted", and to people in the thread, which looks like the third person."""

from evocoref.linguistics.rewriting import Draft, Referent
from evocoref.linguistics.tree import fold

USTED = frozenset("usted ustedes ud uds vd vds".split())
FORMAL_ADDRESSES = frozenset(
    """senor senora senorita senores senoras sr sra sres caballero doctor doctora presidente presidenta
    ministro ministra diputado diputada alcalde alcaldesa estimado estimada""".split()
)


def is_addressed(draft: Draft, referent: Referent) -> bool:
    """Whether the referent is the author or the addressee, whose "estaba" or "su" is not third person."""
    if referent.accounts & draft.participants:
        return True
    return any((word.norm or word.form).lower().rstrip(".") in USTED for word in referent.heads[:50])


def addresses_formally(draft: Draft) -> bool:
    """Whether the sentence speaks to someone as "usted", whose verbs, "su" and "le" look third person."""
    for index in range(len(draft.words)):
        form = fold(draft.lower(index)).rstrip(".")
        if form in USTED:
            return True
        # A title without an article is a vocative: "suerte, señora".
        before, after = draft.upos(index - 1), draft.upos(index + 1)
        is_set_off = before in ("", "PUNCT") or (
            after in ("", "PUNCT") and before not in ("DET", "ADP", "ADJ")
        )
        if form in FORMAL_ADDRESSES and is_set_off and not draft.words[index].deprel.startswith("nsubj"):
            return True
    return False
