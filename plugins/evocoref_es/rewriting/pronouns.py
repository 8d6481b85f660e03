"""Replaces stressed pronouns, such as "ella", and the possessives "su" and "sus"."""

from itertools import product

from evocoref.linguistics.rewriting import Draft, Referent
from evocoref.linguistics.tree import fold
from evocoref_es.grammar import GRAMMAR
from evocoref_es.rewriting.articles import definite_article
from evocoref_es.rewriting.clitics import after_preposition, agrees

LONGEST_OWNER = 4  # words; after "de", a longer one is hard to read
PRONOUNS = {"él": "Masc", "el": "Masc", "ella": "Fem", "ellos": "Masc", "ellas": "Fem"}
INTENSIFIERS = frozenset("mismo misma mismos mismas solo sola solos solas dos tres cuatro".split())
# "a su vez", "por su parte": the possessive is part of the idiom.
IDIOMS = frozenset(
    "vez culpa causa nombre parte día momento caso juicio contra favor lugar entender parecer alrededor "
    "tiempo época totalidad mayoría conjunto manera modo pesar paso cuenta lado vida".split()
)
ADVERBIAL_AFTER_DE = frozenset("vez verdad hecho momento golpe día noche paso inmediato".split())


def replace_pronoun(draft: Draft, index: int, referent: Referent) -> None:
    form = draft.lower(index)
    if draft.lower(index + 1) in INTENSIFIERS or draft.children(index, "acl", "appos", "nummod"):
        return
    if form == "el" and draft.upos(index) != "PRON":
        return
    if draft.lower(index - 1) in ("todos", "todas") and referent.name.words[0].upos != "DET":
        return  # "todos los vecinos", but not "todos Ana y Luis"
    if agrees(referent.name, PRONOUNS[form], form.endswith("s")):
        _replace_contracting(draft, index, referent.text)


def replace_possessive(draft: Draft, index: int, referent: Referent) -> None:
    """Rewrite "sus decisiones" as "las decisiones del alcalde"."""
    noun = draft.words[index].head
    if not index < noun <= index + 3 or draft.upos(noun) != "NOUN" or draft.lower(index + 1)[:5] == "propi":
        return
    if draft.lower(noun) in IDIOMS and draft.lower(index - 1) in ("a", "por", "para", "en", "de"):
        return
    if len(referent.text.split()) > LONGEST_OWNER:
        return
    if any(not draft.children(other, "det", "case") for other in draft.children(noun, "conj")):
        return  # "su fuerza y valor"
    end = _adjectives_end(draft, noun)
    if end > noun and draft.words[draft.words[noun].head].lemma in ("tener", "dejar", "llevar"):
        return  # "tiene su pancarta pintada": the adjective may be the verb's
    is_adverbial = draft.lower(end + 2) in ADVERBIAL_AFTER_DE
    if draft.lower(end + 1) == "de" and draft.upos(end + 2) in ("NOUN", "PROPN") and not is_adverbial:
        end = _adjectives_end(draft, end + 2)  # "su casa de campo"
    if draft.lower(end + 1) == "de":
        return  # a second "de" would leave it unclear which is the owner
    if draft.upos(end + 1) in ("PROPN", "NOUN", "NUM") or draft.lower(end + 1) in ("-", '"', "“", "«"):
        return  # "su hijo Pedro"
    if article := definite_article(draft.words[noun], draft.lower(index) == "sus", draft.words[index + 1]):
        _replace_contracting(draft, index, article)
        draft.insert_after(end, after_preposition("de", referent.text))


def in_idiom(draft: Draft, possessive: int) -> bool:
    """Whether "su" is in a listed idiom: "a su antojo" is never "al antojo de los vecinos"."""
    phrases = (
        "_".join(fold(draft.lower(i)) for i in range(possessive - before, possessive + after + 1))
        for before, after in product((0, 1, 2), (1, 2, 3))
    )
    return not GRAMMAR.lexicon.words("possessive_idioms").isdisjoint(phrases)


def _adjectives_end(draft: Draft, noun: int) -> int:
    end = noun
    while True:
        step = 2 if draft.lower(end + 1) in ("más", "menos", "muy", "y", "e", "o") else 1
        if draft.upos(end + step) != "ADJ" or not noun <= draft.words[end + step].head <= end:
            return end
        end += step


def _replace_contracting(draft: Draft, index: int, text: str) -> None:
    """Replace a word, and make "al" or "del" of the preposition before it where due."""
    preposition = draft.lower(index - 1)
    if preposition in ("a", "de") and text.split(" ")[0] == "el":
        draft.remove(index - 1)
        text = after_preposition(preposition, text)
    draft.replace(index, text)
