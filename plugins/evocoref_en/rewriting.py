"""Resolved English: pronouns, possessives and contractions."""

from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent, Rewriter

__all__ = ["REWRITER", "EnglishRewriter"]

SINGULAR = frozenset("he him his she her hers it its".split())
PLURAL = frozenset("they them their theirs".split())
POSSESSIVE = frozenset("his hers its their theirs".split())
QUANTIFIERS = frozenset("no any every each either neither which what whose whichever whatever".split())
INDEFINITES = frozenset("a an some".split())
MODALS = frozenset("can could may might must shall should will would ca wo ll d".split())
CONTRACTIONS = {"re": "are", "ve": "have", "ll": "will", "s": "is", "d": "would"}


class EnglishRewriter(Rewriter):
    def phrase(self, name: Name) -> str | None:
        text, first = super().phrase(name), name.words[0]
        if text is None or first.form.lower() in QUANTIFIERS:
            return None
        if first.form.lower() in INDEFINITES and first is not name.head:
            return "the" + text[len(first.form) :]  # a thing is new only once
        if first.form.lower() == "another":
            return "the other" + text[len(first.form) :]
        if first.upos == "NUM" and first.deprel == "nummod" and name.plural and name.rank == Rank.DESCRIPTION:
            return f"the {text}"
        return text

    def revise(self, draft: Draft) -> None:
        for mention, referent in draft.open_mentions():
            index = mention.head
            pronoun = draft.words[index].form.lower()
            if not mention.words or pronoun not in SINGULAR | PLURAL or _must_stay(draft, index, referent):
                continue
            if _is_possessive(draft, index):
                bare = referent.name.plural and referent.text.endswith("s")
                draft.replace(index, referent.text + ("'" if bare else "'s"))
            elif (pronoun in PLURAL) == referent.name.plural or not _verb_shows_number(draft, index):
                draft.replace(index, referent.text)
                if verb := _contracted_verb(draft, index + 1):
                    draft.replace(index + 1, f" {verb}")


def _is_possessive(draft: Draft, index: int) -> bool:
    word = draft.words[index]
    return word.form.lower() in POSSESSIVE or word.deprel == "nmod:poss" or word.feats.get("Poss") == "Yes"


def _bare(draft: Draft, index: int) -> str:
    return draft.words[index].form.lower().lstrip("'’") if index < len(draft.words) else ""


def _must_stay(draft: Draft, index: int, referent: Referent) -> bool:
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
    verb = index - 2 if draft.lower(index - 1) in ("n't", "n’t", "nt") else index - 1
    if draft.upos(verb) == "AUX" and draft.lower(verb - 1) == "," and draft.upos(index + 1) in ("PUNCT", ""):
        return True  # a tag question
    resumed = draft.children(word.head, "dislocated", "nsubj") if word.deprel.startswith("nsubj") else []
    return any(other != index and draft.at.get(other) is referent for other in resumed)  # "my dad, he cooks"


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
        if not past and _bare(draft, verb) not in MODALS:
            return True
    return False


def _contracted_verb(draft: Draft, index: int) -> str | None:
    """The full form of the "'s" or "'d" of "she's" or "they'd"."""
    short = _bare(draft, index)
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
