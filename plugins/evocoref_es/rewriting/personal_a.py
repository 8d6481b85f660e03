"""Decides which direct objects take the personal "a": "vi a la tesorera", but "vi la caldera"."""

import re

from evocoref.document import Word
from evocoref.linguistics.rewriting import Rank, Referent
from evocoref.linguistics.tree import fold
from evocoref_es.grammar import GRAMMAR
from evocoref_es.rewriting.articles import gender_of

PERSON_SUFFIX = re.compile(r"(\w{3}ista|olog[oa]|iatra)s?$")
AGENT_SUFFIX = re.compile(r"([dt]ora?|nte)$")  # of people and of devices alike
NOT_PEOPLE = frozenset("revista entrevista autopista conquista".split())
# Verbs whose object takes "a" even if it is an organisation or a place: "obliga a los restaurantes a cerrar".
VERBS = frozenset("obligar ayudar acusar invitar demandar denunciar sustituir reemplazar preceder".split())


def takes_personal_a(referent: Referent, verb: str) -> bool:
    name = referent.name
    if name.rank == Rank.TAG:
        return name.head.form.startswith("@")
    category = _category(name.head)
    if not category or name.rank != Rank.DESCRIPTION:
        category = next(filter(None, map(_category, referent.heads[:50])), category)
    if category == "person" or (category == "animal" and not name.plural):
        return True
    if name.head.entity.endswith("person") or (
        verb in VERBS and category in ("organization", "group", "place")
    ):
        return True
    bare = name.rank == Rank.NAME and name.words[0].upos != "DET"
    return bare and not category and name.head.entity[2:] in ("", "organization", "place")


def may_be_person(referent: Referent) -> bool:
    """Whether the word lists lack a description that looks like a person's: "los ilegales", "el domador"."""
    name = referent.name
    if name.rank != Rank.DESCRIPTION or _category(name.head):
        return False
    is_agent = AGENT_SUFFIX.search(name.head.lemma) or name.head.lemma == "ser"
    return bool(is_agent) or name.head.upos == "ADJ" or not gender_of(name.head)


def _category(word: Word) -> str:
    lexicon, lemma = GRAMMAR.lexicon, word.lemma.lower()
    folded = fold(lemma)
    if word.upos == "PROPN" and folded in lexicon.first_names:
        return "person"
    if word.upos not in ("NOUN", "PROPN", "ADJ"):
        return ""
    if listed := lexicon.categories.get(lemma):
        return listed
    masculines = (lemma, re.sub("a$", "o", lemma), lemma.removesuffix("a"))
    if any(fold(form) in lexicon.words("personal_a") for form in masculines):
        return "person"
    if PERSON_SUFFIX.search(folded) and folded not in NOT_PEOPLE:
        return "person"
    of_masculine = (lexicon.categories.get(form) for form in masculines[1:])
    return next((category for category in of_masculine if category in ("person", "animal")), "")
