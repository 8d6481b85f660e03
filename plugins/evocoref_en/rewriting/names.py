"""What an English name stands for, and whether it needs an article to be repeated."""

import re
from difflib import get_close_matches
from functools import lru_cache

from evocoref.document import Word
from evocoref.linguistics.rewriting import Name, Rank, is_rare
from evocoref.linguistics.tree import fold
from evocoref_en.grammar import GRAMMAR

PARENTS = frozenset("mum mom mummy mommy mama mother dad daddy papa father grandma grandpa granny".split())
VERBS_OF_RULES = frozenset("can should must will would could needs".split())
MISSPELLING_LIKENESS = 0.85  # as difflib measures it: about one letter in seven differs


def sex_of(name: Name) -> str:
    """The sex that the word lists give a title, a first name or a noun, if any."""
    lexicon = GRAMMAR.lexicon
    if name.rank == Rank.DESCRIPTION:
        return lexicon.sexes.get(name.head.lemma.lower(), "")
    forms = [fold(word.form).rstrip(".") for word in name.words]
    # The last of several words is a surname, even if it is also a first name.
    listed = (lexicon.sexes.get(form) or lexicon.first_names.get(form) for form in forms[:-1] or forms)
    return next(filter(None, listed), "")


def category_of(name: Name) -> str:
    """What the word lists, or else the tagger, take a name to be: "person", "organization" and so on."""
    last = name.words[-1] if name.rank == Rank.NAME else name.head
    return GRAMMAR.lexicon.categories.get(last.lemma.lower()) or name.head.entity[2:]


def is_capitalised_noun(name: Name) -> bool:
    """Whether capitals made a common noun look like a name that takes no article: "Research Associate"."""
    first, last = name.words[0], name.words[-1]
    if first is last:
        form = first.form.lower().rstrip(".")
        if form in PARENTS or form in GRAMMAR.lexicon.first_names:
            return False  # "Mum" is a name
        is_noun = form in GRAMMAR.lexicon.words("titles") or form in GRAMMAR.lexicon.sexes
        is_abbreviation = re.fullmatch("[A-Z][^aeiouA-Z]", first.form.rstrip("."))  # "Rn", but not "Xi"
        return is_noun or bool(is_abbreviation) or _is_misspelt_role(form)
    if first.form.lower() in ("a", "an"):
        return True
    is_role = GRAMMAR.lexicon.categories.get(last.form.lower()) == "person"
    return is_role and first.upos != "DET" and not last.entity.endswith("person") and not sex_of(name)


@lru_cache(maxsize=4096)
def _is_misspelt_role(form: str) -> bool:
    """Whether a rare word is nearly a noun for a person, which taggers take for a name: "Teachr"."""
    if not is_rare(form, "en"):
        return False
    categories = GRAMMAR.lexicon.categories
    # Comparing is slow, and a misspelling seldom changes the first letter.
    roles = [noun for noun in categories if noun[0] == form[:1] and categories[noun] == "person"]
    return bool(get_close_matches(form, roles, n=1, cutoff=MISSPELLING_LIKENESS))


def has_no_determiner(name: Name) -> bool:
    owned = any(word.deprel == "nmod:poss" and word is not name.head for word in name.words)
    return name.rank == Rank.DESCRIPTION and name.words[0].upos not in ("DET", "PRON", "NUM") and not owned


def is_any_one(name: Name) -> bool:
    """Whether "a woman" stands for any woman, as the subject of a rule does: "A woman can choose"."""
    verb = _clause_verb(name) if name.head.deprel.startswith("nsubj") else None
    return verb is not None and verb.form.lower() in VERBS_OF_RULES


def with_article(name: Name, text: str) -> str | None:
    """Add "the" to a bare noun that names particular things. None if it is not clear whether it does."""
    verb, category = _clause_verb(name), category_of(name)
    if name.first and re.search(
        r"\b(my|your|his|her|our|their)$", name.sentence.words[name.first - 1].form.lower()
    ):
        return None  # the parser lost its possessive
    if not name.plural:
        if name.head.form.istitle() and is_rare(name.head.form, "en"):
            return None  # it may be a brand, whose capital the tagger took for that of a first word
        if category in ("person", "animal") or (verb is None and not name.head.lemma.endswith("ism")):
            return f"the {text}"  # headlines and notes leave articles out
        is_compound = name.first < name.last and (
            category in ("abstract", "event") or name.head.deprel == "nsubj"
        )
        # "Bug" may have lost its article, but "love" has not.
        return text if category == "substance" or (is_compound and category != "time") else None
    if verb is None:
        return None
    is_subject, is_past = name.head.deprel.startswith("nsubj"), verb.feats.get("Tense") == "Past"
    if is_subject and is_past and category == "person" and name.first == name.last:
        return None  # "men hunted" may be about all men, or some
    if is_past or (verb.lemma == "have" and name.head.deprel == "obj"):
        return f"the {text}"  # "I bought apples" is about some apples, and "apples are sweet" about all
    return text if (is_subject or verb.lemma in ("like", "love", "hate")) and not name.is_restricted else None


def _clause_verb(name: Name) -> Word | None:
    """The first verb or auxiliary of the clause that a name is in."""
    words, step = name.sentence.words, name.head.head
    for _ in range(3):
        if step < 0:
            break
        verbs = (
            w
            for i, w in enumerate(words)
            if (i == step and w.upos == "VERB") or (w.head == step and w.upos == "AUX")
        )
        if verb := next(verbs, None):
            return verb
        step = words[step].head
    return None
