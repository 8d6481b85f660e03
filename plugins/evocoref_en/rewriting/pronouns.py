"""Decides which pronouns must stay, because a name in their place would be wrong or badly worded."""

from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent
from evocoref_en.rewriting.names import category_of, sex_of
from evocoref_en.rewriting.verbs import contracted_verb, without_apostrophe

SINGULAR = frozenset("he him his she her hers it its".split())
PLURAL = frozenset("they them their theirs".split())
SEXES = dict.fromkeys(("he", "him", "his"), "Masc") | dict.fromkeys(("she", "her", "hers"), "Fem")
POSSESSIVE = frozenset("his hers its their theirs".split())
# "on her way", "did his best": the possessive is part of the idiom.
IDIOMS = frozenset("way best utmost breath temper entirety".split())
# "gave her flowers" has two readings, and parsers pick the possessive.
TWO_OBJECTS = frozenset("give send offer hand lend owe teach wish promise grant award get buy bring".split())
NEVER_OWNED = ("DET", "ADP", "PART", "PRON", "PUNCT")  # parts of speech that follow no possessive
THINKING = frozenset("think say believe know guess mean hope feel hear".split())
LONGEST_PERSON = 3  # words in a person's name
# "it'll be alright", "it's been long": the subject of these is often the situation, and not a thing.
OF_SITUATIONS = frozenset(
    "alright ok okay fine long longer late early busy time while worth whatever".split()
)


def is_possessive(draft: Draft, index: int) -> bool:
    word = draft.words[index]
    return word.form.lower() in POSSESSIVE or word.deprel == "nmod:poss" or word.feats.get("Poss") == "Yes"


def must_stay(draft: Draft, index: int, referent: Referent) -> bool:
    """Whether replacing a pronoun would be ungrammatical, or would break an idiom."""
    word = draft.words[index]
    if word.deprel == "expl" or "/" in (draft.lower(index - 1), draft.lower(index + 1)):
        return True
    if draft.joined(index + 1) and draft.upos(index + 1) != "PUNCT" and not contracted_verb(draft, index + 1):
        return True
    if draft.lower(index) in ("them", "it") and draft.lower(index + 1) in ("all", "both"):
        return True
    if draft.lower(index) in ("its", "their") and draft.upos(index + 1) in NEVER_OWNED:
        return True  # a misspelt "it's" or "they're"
    if referent.text.endswith(("s", "x", "z")) and contracted_verb(draft, index + 1) == "'s":
        return True
    if _is_got_it(draft, index):
        return True
    if draft.lower(index) == "its" and draft.words[word.head].deprel in ("root", "ccomp", "parataxis"):
        return True  # "its fire"
    if without_apostrophe(draft, index + 1) == "s" and _is_misspelt_its(draft, index):
        return True
    if draft.lower(index) == "it" and word.deprel == "nsubj" and draft.lower(word.head) in OF_SITUATIONS:
        return True
    if not _fits(draft.lower(index), referent.name):
        return True
    if draft.lower(index + 1) in IDIOMS and draft.upos(index + 2) not in ("NOUN", "ADJ", "PROPN"):
        return True
    if draft.lower(index) == "her" and is_possessive(draft, index) and _may_be_object(draft, index):
        return True
    if draft.lower(index + 1) == "own" and draft.upos(index + 2) not in ("NOUN", "ADJ", "PROPN"):
        return True  # "on her own"
    verb = index - 2 if draft.lower(index - 1) in ("n't", "n’t", "nt") else index - 1
    if draft.upos(verb) == "AUX" and draft.lower(verb - 1) == "," and draft.upos(index + 1) in ("PUNCT", ""):
        return True  # a tag question
    resumed = draft.children(word.head, "dislocated", "nsubj") if word.deprel.startswith("nsubj") else []
    return any(other != index and draft.at.get(other) is referent for other in resumed)  # "my dad, he cooks"


def _is_got_it(draft: Draft, index: int) -> bool:
    """Whether a pronoun is in "I get it" or "got it, thanks", which say that something is understood."""
    is_last = draft.upos(index + 1) in ("", "PUNCT", "INTJ") or draft.lower(index + 1).startswith("thank")
    return draft.lower(index) == "it" and draft.lower(index - 1) in ("get", "gets", "got") and is_last


def _fits(pronoun: str, name: Name) -> bool:
    """Whether a name has a pronoun's number and sex, and is a person if the pronoun is."""
    if name.plural and name.rank == Rank.DESCRIPTION:
        return pronoun in PLURAL  # not in "my uncles taking his boat"
    if pronoun in PLURAL:
        return name.plural or category_of(name) in ("organization", "group")
    if pronoun not in SEXES:
        return True
    category = category_of(name)
    if name.rank == Rank.DESCRIPTION and category not in ("person", "animal", ""):
        return False  # "he" or "she" cannot stand for a thing, such as "the advert"
    ends_in_noun = len(name.words) > 2 and category not in ("person", "")
    if name.rank == Rank.NAME and (len(name.words) > LONGEST_PERSON or ends_in_noun):
        return False  # the tagger ran a person's name into a title: "Ed Plum Winter Tour"
    return sex_of(name) in ("", SEXES[pronoun])


def _is_misspelt_its(draft: Draft, index: int) -> bool:
    """Whether "it's" may be a possessive: "all of it's ideas", "lost it's charm"."""
    if draft.lower(index) != "it":
        return False
    noun = index + 2
    while draft.upos(noun) == "ADJ":
        noun += 1
    after_verb = draft.upos(index - 1) == "VERB" and draft.words[index - 1].lemma not in THINKING
    is_subject = (
        draft.upos(noun + 1) in ("AUX", "VERB") and draft.words[noun + 1].feats.get("VerbForm") == "Fin"
    )
    owns = draft.lower(index + 2) == "own" or (draft.upos(noun) == "NOUN" and (after_verb or is_subject))
    return owns or draft.upos(index - 1) == "ADP" or draft.words[index + 1].deprel == "case"


def _may_be_object(draft: Draft, index: int) -> bool:
    """Whether "her" may be an object and not a possessive: "gave her flowers", "text her everyday"."""
    if draft.lower(index + 1).startswith(("every", "any")):
        return True
    if draft.upos(index - 1) != "VERB" or draft.words[index - 1].lemma not in TWO_OBJECTS:
        return False
    has_recipient = any(draft.lower(i) == "to" for i in range(index + 2, index + 6))
    return not has_recipient and len(draft.children(index - 1, "obj", "iobj")) < 2
