"""The verb of a pronoun: its tense, whether it shows number, and its full form if it is contracted."""

from evocoref.linguistics.rewriting import Draft

MODALS = frozenset("can could may might must shall should will would ca wo ll d".split())
CONTRACTIONS = {"re": "are", "ve": "have", "ll": "will", "s": "is", "d": "would"}


def tells_of_one_occasion(draft: Draft, pronoun: int) -> bool:
    """Whether a pronoun's verb is past or progressive, and so tells of one occasion."""
    predicate = draft.words[pronoun].head
    if predicate < 0 or not draft.words[pronoun].deprel.startswith("nsubj"):
        return False
    is_progressive = draft.upos(predicate) == "VERB" and draft.lower(predicate).endswith("ing")
    return is_progressive or draft.words[_first_verb(draft, predicate)].feats.get("Tense") == "Past"


def verb_shows_number(draft: Draft, index: int) -> bool:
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
        if not past and without_apostrophe(draft, verb) not in MODALS:
            return True
    return False


def contracted_verb(draft: Draft, index: int) -> str | None:
    """The full form of the "'s" or "'d" of "she's" or "they'd". It is "'s" where "is" and "has" both fit."""
    short = without_apostrophe(draft, index)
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


def without_apostrophe(draft: Draft, index: int) -> str:
    return draft.words[index].form.lower().lstrip("'’") if index < len(draft.words) else ""


def _first_verb(draft: Draft, predicate: int) -> int:
    """The first of a predicate and its auxiliaries, which carries the tense."""
    return min([predicate, *draft.children(predicate, "aux", "cop")])
