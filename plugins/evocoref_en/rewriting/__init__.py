"""Writes resolved English: replaces pronouns and possessives, and expands the contractions after them."""

import re

from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent, Rewriter
from evocoref_en.grammar import GRAMMAR

SINGULAR = frozenset("he him his she her hers it its".split())
PLURAL = frozenset("they them their theirs".split())
POSSESSIVE = frozenset("his hers its their theirs".split())
QUANTIFIERS = frozenset("no any every each either neither which what whose whichever whatever".split())
INDEFINITES = frozenset("a an some one both".split())
MODALS = frozenset("can could may might must shall should will would ca wo ll d".split())
ADDRESSES = frozenset("sir madam ma'am man mate dude bro honey dear love buddy boss guys folks".split())
# "on her way", "did his best": the possessive is part of the idiom.
IDIOMS = frozenset("way best utmost breath temper entirety".split())
# "gave her flowers" has two readings, and parsers pick the possessive.
TWO_OBJECTS = frozenset("give send offer hand lend owe teach wish promise grant award".split())
CONTRACTIONS = {"re": "are", "ve": "have", "ll": "will", "s": "is", "d": "would"}


class EnglishRewriter(Rewriter):
    genitive = "of"
    insults, pejoratives, quantifiers = map(GRAMMAR.lexicon.words, ("insults", "pejoratives", "quantifiers"))

    def is_name(self, name: Name) -> bool:
        form = name.head.form.lower()
        if form in ("one", "ones") and name.last - name.first < 2:
            return False  # "the one" needs the clause that a name leaves out
        return name.first < name.last or not (form in ADDRESSES or form in SINGULAR or form in PLURAL)

    def phrase(self, name: Name) -> str | None:
        text, first = super().phrase(name), name.words[0]
        if text is None or first.form.lower() in QUANTIFIERS:
            return None
        if name.rank == Rank.DESCRIPTION:  # these are true only of the first mention
            text = re.sub(r"^(\w+) (only|own|single) (?=\w)", r"\1 ", re.sub("^all (of )?", "", text))
        if first.form.lower() in INDEFINITES and first is not name.head:
            return "the" + text[len(first.form) :]  # "a plan" is "the plan" on its second mention
        if first.form.lower() == "another":
            return "the other" + text[len(first.form) :]
        if first.upos == "NUM" and first.deprel == "nummod" and name.plural and name.rank == Rank.DESCRIPTION:
            return f"the {text}"
        return f"the {text}" if _lacks_article(name) else text

    def revise(self, draft: Draft) -> None:
        for mention, referent in draft.open_mentions():
            index = mention.head
            pronoun = draft.words[index].form.lower()
            if not mention.words or pronoun not in SINGULAR | PLURAL or _must_stay(draft, index, referent):
                continue
            if _is_possessive(draft, index):
                owner = self.shortened(referent.name, referent.text)  # not "the man at gate 4's"
                draft.replace(index, owner + ("'" if referent.name.plural and owner.endswith("s") else "'s"))
            elif (pronoun in PLURAL) == referent.name.plural or not _verb_shows_number(draft, index):
                bare_plural = referent.name.plural and _has_no_determiner(referent.name)
                partitive = bare_plural and draft.lower(index - 1) == "of"  # "some of the farmers"
                draft.replace(index, f"the {referent.text}" if partitive else referent.text)
                if verb := _contracted_verb(draft, index + 1):
                    draft.replace(index + 1, f" {verb}")


def _is_possessive(draft: Draft, index: int) -> bool:
    word = draft.words[index]
    return word.form.lower() in POSSESSIVE or word.deprel == "nmod:poss" or word.feats.get("Poss") == "Yes"


def _has_no_determiner(name: Name) -> bool:
    return name.rank == Rank.DESCRIPTION and name.words[0].upos in ("NOUN", "ADJ") and "'" not in name.text


def _lacks_article(name: Name) -> bool:
    """Whether a singular noun stands bare in a sentence without a verb: "Blue ring, left leg"."""
    has_verb = any(word.upos in ("VERB", "AUX") for word in name.sentence.words)
    return not name.plural and not has_verb and _has_no_determiner(name)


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
    if draft.lower(index) == "its" and draft.upos(index + 1) in ("DET", "ADP", "PART", "PRON", "PUNCT"):
        return True  # a misspelt "it's"
    name = referent.name
    if draft.lower(index) in SINGULAR and name.plural and name.rank == Rank.DESCRIPTION:
        return True  # "my uncles taking his boat"
    if draft.lower(index + 1) in IDIOMS and draft.upos(index + 2) not in ("NOUN", "ADJ", "PROPN"):
        return True
    if draft.lower(index) == "her" and _is_possessive(draft, index) and _may_be_recipient(draft, index):
        return True
    if draft.lower(index + 1) == "own" and draft.upos(index + 2) not in ("NOUN", "ADJ", "PROPN"):
        return True  # "on her own"
    verb = index - 2 if draft.lower(index - 1) in ("n't", "n’t", "nt") else index - 1
    if draft.upos(verb) == "AUX" and draft.lower(verb - 1) == "," and draft.upos(index + 1) in ("PUNCT", ""):
        return True  # a tag question
    resumed = draft.children(word.head, "dislocated", "nsubj") if word.deprel.startswith("nsubj") else []
    return any(other != index and draft.at.get(other) is referent for other in resumed)  # "my dad, he cooks"


def _may_be_recipient(draft: Draft, index: int) -> bool:
    """Whether "her" may be an indirect object and not a possessive: "gave her flowers"."""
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
        verb = min([predicate, *draft.children(predicate, "aux", "cop")])
        past = draft.words[verb].feats.get("Tense") == "Past" and draft.lower(verb) not in ("was", "were")
        if not past and _without_apostrophe(draft, verb) not in MODALS:
            return True
    return False


def _contracted_verb(draft: Draft, index: int) -> str | None:
    """The full form of the "'s" or "'d" of "she's" or "they'd"."""
    short = _without_apostrophe(draft, index)
    if not draft.joined(index) or short not in CONTRACTIONS:
        return None
    main = index + 1
    while draft.upos(main) in ("ADV", "PART") and draft.lower(main) != "better":
        main += 1
    feats = draft.words[main].feats if draft.upos(main) in ("VERB", "AUX") else {}
    participle = feats.get("Tense") == "Past"
    if short == "d" and (participle or draft.lower(main) == "better"):
        return "had"
    if short == "s" and participle:
        active = draft.words[index].deprel == "aux" or draft.children(main, "obj", "ccomp")
        return "has" if active or draft.lower(main) in ("been", "got", "had") else "is"
    return CONTRACTIONS[short]


REWRITER = EnglishRewriter()
