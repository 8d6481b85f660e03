"""Writes resolved English: replaces pronouns and possessives, and expands the contractions after them."""

import re
from difflib import get_close_matches
from functools import lru_cache

from evocoref.document import Word
from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent, Rewriter, is_rare
from evocoref.linguistics.tree import fold
from evocoref_en.grammar import GRAMMAR

SINGULAR = frozenset("he him his she her hers it its".split())
PLURAL = frozenset("they them their theirs".split())
SEXES = dict.fromkeys(("he", "him", "his"), "Masc") | dict.fromkeys(("she", "her", "hers"), "Fem")
POSSESSIVE = frozenset("his hers its their theirs".split())
INDEFINITES = frozenset("a an one both".split())
MODALS = frozenset("can could may might must shall should will would ca wo ll d".split())
ADDRESSES = frozenset("sir madam ma'am man mate dude bro honey dear love buddy boss guys folks".split())
PARENTS = frozenset("mum mom mummy mommy mama mother dad daddy papa father grandma grandpa granny".split())
# "on her way", "did his best": the possessive is part of the idiom.
IDIOMS = frozenset("way best utmost breath temper entirety".split())
# "gave her flowers" has two readings, and parsers pick the possessive.
TWO_OBJECTS = frozenset("give send offer hand lend owe teach wish promise grant award get buy bring".split())
NEVER_OWNED = ("DET", "ADP", "PART", "PRON", "PUNCT")  # parts of speech that follow no possessive
THINKING = frozenset("think say believe know guess mean hope feel hear".split())
LONGEST_PERSON = 3  # words in a person's name
LONGEST_OWNERS = 3  # words in a list that takes "'s"; in a longer one it seems to mark only the last
# "it'll be alright", "it's been long": the subject of these is often the situation, and not a thing.
OF_SITUATIONS = frozenset(
    "alright ok okay fine long longer late early busy time while worth whatever".split()
)
MISSPELLING_LIKENESS = 0.85  # as difflib measures it: about one letter in seven differs
IN_LAW = re.compile(r"[ -]in[ -]laws?\b")
CONTRACTIONS = {"re": "are", "ve": "have", "ll": "will", "s": "is", "d": "would"}


class EnglishRewriter(Rewriter):
    genitive, conjunction = "of", "and"
    first_names = GRAMMAR.lexicon.first_names
    placeholders = frozenset(
        """people person persons folks ppl guys others ones one thing things stuff something someone lot lots
        kind sort type bit bunch number couple majority rest most part half amount way ton tons loads portion
        example following""".split()
    )
    relational_nouns = frozenset(
        "absence presence lack fact notion possibility rest front back side top bottom end middle".split()
    )
    quantifying = frozenset(
        """no any every each either neither which what whose whichever whatever some many most much few fewer
        several such more less enough certain various so too how average typical""".split()
    )
    insults, pejoratives, quantifiers = map(GRAMMAR.lexicon.words, ("insults", "pejoratives", "quantifiers"))

    def is_name(self, name: Name) -> bool:
        form = name.head.form.lower()
        if form in ("one", "ones") and name.last - name.first < 2:
            return False  # "the one" needs the clause that a name leaves out
        return name.first < name.last or not (form in ADDRESSES or form in SINGULAR or form in PLURAL)

    def phrase(self, name: Name) -> str | None:
        text, first = super().phrase(name), name.words[0]
        if text is None or re.search(r"['’]s (an?|the|not|so) ", text):
            return None  # a clause that was parsed as a possessive: "Dude's a hero"
        if IN_LAW.match(name.document.post_of(name.mention).text, name.words[-1].end):
            return None  # the parser cut "sister in law" down to "sister"
        if name.coordinated and any(word.form.lower() == "or" for word in name.words):
            return None  # "they" means both, and the list only one
        if name.rank != Rank.DESCRIPTION:
            return None if _is_capitalised_noun(name) else text
        text = re.sub("^all (of )?", "", re.sub("^same ", "the ", text))
        # These are true only of the first mention.
        text = re.sub(r"^(\w+) (only|own|single|same|following) (?=\w)", r"\1 ", text)
        text = re.sub(
            r"^an? (.+) of (?:mine|(our|your)s)$", lambda found: f"{found[2] or 'my'} {found[1]}", text
        )
        opening, _, rest = text.partition(" ")
        opening = opening.lower()
        if opening == "the":
            return text
        if opening in INDEFINITES and rest:  # "a plan" is "the plan" on its second mention
            return None if _is_any_one(name) else f"the {rest.removeprefix('of ').removeprefix('the ')}"
        if opening == "another":
            return f"the other {rest}"
        if first.upos == "NUM" and first.deprel == "nummod" and name.plural:
            return f"the {text}"
        return _with_article(name, text) if _has_no_determiner(name) else text

    def with_owner(self, name: Name, text: str, owner: Name, owner_text: str) -> str | None:
        return f"{_possessive(owner, owner_text)} {text.partition(' ')[2]}"

    def revise(self, draft: Draft) -> None:
        for mention, referent in draft.open_mentions():
            index = mention.head
            pronoun = draft.words[index].form.lower()
            if not mention.words or pronoun not in SINGULAR | PLURAL or _must_stay(draft, index, referent):
                continue
            is_bare_plural = _is_bare_plural(referent)
            if is_bare_plural and not _is_named_nearby(draft, referent):
                continue  # further on, "they" drifts to others of the kind
            if is_bare_plural and _tells_of_one_occasion(draft, index):
                continue  # "they didn't reply" is about some colleges, and "colleges" about all
            if _is_possessive(draft, index):
                if not referent.name.coordinated or len(referent.text.split()) <= LONGEST_OWNERS:
                    draft.replace(index, _possessive(referent.name, referent.text))
            elif (pronoun in PLURAL) == referent.name.plural or not _verb_shows_number(draft, index):
                partitive = is_bare_plural and draft.lower(index - 1) == "of"  # "some of the farmers"
                draft.replace(index, f"the {referent.text}" if partitive else referent.text)
                if (verb := _contracted_verb(draft, index + 1)) not in (None, "'s"):
                    draft.replace(index + 1, f" {verb}")


def _is_bare_plural(referent: Referent) -> bool:
    return referent.name.plural and _has_no_determiner(referent.name) and not referent.text.startswith("the ")


def _is_named_nearby(draft: Draft, referent: Referent) -> bool:
    return any(post.id in referent.naming_posts for post in (draft.post, *draft.ancestors[:1]))


def _tells_of_one_occasion(draft: Draft, pronoun: int) -> bool:
    """Whether a pronoun's verb is past or progressive, and so tells of one occasion."""
    predicate = draft.words[pronoun].head
    if predicate < 0 or not draft.words[pronoun].deprel.startswith("nsubj"):
        return False
    is_progressive = draft.upos(predicate) == "VERB" and draft.lower(predicate).endswith("ing")
    return is_progressive or draft.words[_first_verb(draft, predicate)].feats.get("Tense") == "Past"


def _first_verb(draft: Draft, predicate: int) -> int:
    """The first of a predicate and its auxiliaries, which carries the tense."""
    return min([predicate, *draft.children(predicate, "aux", "cop")])


def _possessive(name: Name, text: str) -> str:
    looks_plural = name.plural or name.words[-1].feats.get("Number") == "Plur" or text.endswith("ics")
    return text + ("'" if looks_plural and text.endswith("s") else "'s")


def _is_possessive(draft: Draft, index: int) -> bool:
    word = draft.words[index]
    return word.form.lower() in POSSESSIVE or word.deprel == "nmod:poss" or word.feats.get("Poss") == "Yes"


def _sex(name: Name) -> str:
    """The sex that the word lists give a title, a first name or a noun, if any."""
    lexicon = GRAMMAR.lexicon
    if name.rank == Rank.DESCRIPTION:
        return lexicon.sexes.get(name.head.lemma.lower(), "")
    forms = [fold(word.form).rstrip(".") for word in name.words]
    # The last of several words is a surname, even if it is also a first name.
    listed = (lexicon.sexes.get(form) or lexicon.first_names.get(form) for form in forms[:-1] or forms)
    return next(filter(None, listed), "")


def _category(name: Name) -> str:
    """What the word lists, or else the tagger, take a name to be: "person", "organization" and so on."""
    last = name.words[-1] if name.rank == Rank.NAME else name.head
    return GRAMMAR.lexicon.categories.get(last.lemma.lower()) or name.head.entity[2:]


def _is_capitalised_noun(name: Name) -> bool:
    """Whether capitals made a common noun look like a name that takes no article: "Research Associate"."""
    first, last = name.words[0], name.words[-1]
    if first is last:
        form = first.form.lower().rstrip(".")
        if form in PARENTS or form in GRAMMAR.lexicon.first_names:
            return False  # "Mum" is a name
        is_noun = form in GRAMMAR.lexicon.words("titles") or form in GRAMMAR.lexicon.sexes
        is_abbreviation = len(form) == 2 and first.form.istitle()  # "Rn", "Ik"
        return is_noun or is_abbreviation or _is_misspelt_role(form)
    if first.form.lower() in ("a", "an"):
        return True
    is_role = GRAMMAR.lexicon.categories.get(last.form.lower()) == "person"
    return is_role and first.upos != "DET" and not last.entity.endswith("person") and not _sex(name)


@lru_cache(maxsize=4096)
def _is_misspelt_role(form: str) -> bool:
    """Whether a rare word is nearly a noun for a person, which taggers take for a name: "Teachr"."""
    if not is_rare(form, "en"):
        return False
    roles = [noun for noun, category in GRAMMAR.lexicon.categories.items() if category == "person"]
    return bool(get_close_matches(form, roles, n=1, cutoff=MISSPELLING_LIKENESS))


def _has_no_determiner(name: Name) -> bool:
    owned = any(word.deprel == "nmod:poss" and word is not name.head for word in name.words)
    return name.rank == Rank.DESCRIPTION and name.words[0].upos not in ("DET", "PRON", "NUM") and not owned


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


def _is_any_one(name: Name) -> bool:
    """Whether "a woman" stands for any woman, as the subject of a rule does: "A woman can choose"."""
    verb = _clause_verb(name) if name.head.deprel.startswith("nsubj") else None
    return verb is not None and verb.form.lower() in (
        "can",
        "should",
        "must",
        "will",
        "would",
        "could",
        "needs",
    )


def _with_article(name: Name, text: str) -> str | None:
    """Add "the" to a bare noun that names particular things. None if it is not clear whether it does."""
    verb, category = _clause_verb(name), _category(name)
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


def _without_apostrophe(draft: Draft, index: int) -> str:
    return draft.words[index].form.lower().lstrip("'’") if index < len(draft.words) else ""


def _must_stay(draft: Draft, index: int, referent: Referent) -> bool:
    """Whether replacing a pronoun would be ungrammatical, or would break an idiom."""
    word = draft.words[index]
    if word.deprel == "expl" or "/" in (draft.lower(index - 1), draft.lower(index + 1)):
        return True
    if (
        draft.joined(index + 1)
        and draft.upos(index + 1) != "PUNCT"
        and not _contracted_verb(draft, index + 1)
    ):
        return True
    if draft.lower(index) in ("them", "it") and draft.lower(index + 1) in ("all", "both"):
        return True
    if draft.lower(index) in ("its", "their") and draft.upos(index + 1) in NEVER_OWNED:
        return True  # a misspelt "it's" or "they're"
    if referent.text.endswith(("s", "x", "z")) and _contracted_verb(draft, index + 1) == "'s":
        return True
    if _is_got_it(draft, index):
        return True
    if draft.lower(index) == "its" and draft.words[word.head].deprel in ("root", "ccomp", "parataxis"):
        return True  # "its fire"
    if _without_apostrophe(draft, index + 1) == "s" and _is_misspelt_its(draft, index):
        return True
    if draft.lower(index) == "it" and word.deprel == "nsubj" and draft.lower(word.head) in OF_SITUATIONS:
        return True
    if not _fits(draft.lower(index), referent.name):
        return True
    if draft.lower(index + 1) in IDIOMS and draft.upos(index + 2) not in ("NOUN", "ADJ", "PROPN"):
        return True
    if draft.lower(index) == "her" and _is_possessive(draft, index) and _may_be_object(draft, index):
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
        return name.plural or _category(name) in ("organization", "group")
    if pronoun not in SEXES:
        return True
    ends_in_noun = len(name.words) > 2 and _category(name) not in ("person", "")
    if name.rank == Rank.NAME and (len(name.words) > LONGEST_PERSON or ends_in_noun):
        return False  # the tagger ran a person's name into a title: "Ed Plum Winter Tour"
    return _sex(name) in ("", SEXES[pronoun])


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


def _verb_shows_number(draft: Draft, index: int) -> bool:
    """Whether a name of the other number would break agreement, as in "the firm ... they are"."""
    word = draft.words[index]
    if word.form.lower() not in ("he", "she", "it", "they") or word.deprel in ("obj", "iobj", "obl", "nmod"):
        return False
    if word.head < 0:
        return True
    shared = [i for i in draft.children(word.head, "conj") if not draft.children(i, "nsubj")]
    for predicate in (word.head, *shared):
        verb = _first_verb(draft, predicate)
        past = draft.words[verb].feats.get("Tense") == "Past" and draft.lower(verb) not in ("was", "were")
        if not past and _without_apostrophe(draft, verb) not in MODALS:
            return True
    return False


def _contracted_verb(draft: Draft, index: int) -> str | None:
    """The full form of the "'s" or "'d" of "she's" or "they'd". It is "'s" where "is" and "has" both fit."""
    short = _without_apostrophe(draft, index)
    if not draft.joined(index) or short not in CONTRACTIONS:
        return None
    main = index + 1
    while draft.upos(main) in ("ADV", "PART", "CCONJ") and draft.lower(main) != "better":
        main += 1
    feats = draft.words[main].feats if draft.upos(main) in ("VERB", "AUX") else {}
    participle = feats.get("Tense") == "Past"
    if short == "d" and (participle or draft.lower(main) == "better"):
        return "had"
    if short == "s" and participle:
        if draft.children(main, "obj", "ccomp") or draft.lower(main) in ("been", "got", "had"):
            return "has"
        return "is" if draft.children(main, "obl") and draft.lower(main + 1) == "by" else "'s"
    return CONTRACTIONS[short]


REWRITER = EnglishRewriter()
