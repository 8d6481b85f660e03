"""Short sentences whose verb the tagger took for a plural noun, as in "The ferry docks tomorrow"."""

from evocoref.document import ROOT, Word
from evocoref.frontends import Vocabulary

__all__ = ["restore_verb"]

_SINGULAR = frozenset({"a", "an", "this", "that", "each", "every"})
_FINITE = {"Mood": "Ind", "Number": "Sing", "Person": "3", "Tense": "Pres", "VerbForm": "Fin"}


def restore_verb(words: list[Word], vocabulary: Vocabulary) -> None:
    """In a UD tree without a finite verb, make such a root the verb of the noun before it."""
    root = next(i for i, word in enumerate(words) if word.head == ROOT)
    verb = words[root]
    if verb.xpos != "NNS" or any(word.feats.get("VerbForm") == "Fin" for word in words):
        return
    before = [i for i in range(root) if words[i].head == root]
    after = [word for word in words[root:] if word.head == root]
    subject = next((i for i in reversed(before) if words[i].deprel == "compound"), None)
    if subject is None or words[subject].xpos not in ("NN", "NNP"):
        return
    determiners = {words[i].form.lower() for i in before if words[i].deprel == "det"}
    timed = any(word.deprel in ("nmod:unmarked", "advmod") for word in after)
    person_acts = words[subject].entity.endswith("person") and not determiners and words[-1].form in ".!"
    if not (timed or person_acts or determiners & _SINGULAR):
        return
    if verb.lemma not in vocabulary.table("lemma_index")["verb"]:
        return
    for i in before:
        if words[i].deprel != "punct":
            words[i].head = subject
    words[subject].head, words[subject].deprel = root, "nsubj"
    verb.upos, verb.xpos, verb.feats = "VERB", "VBZ", _FINITE
    for word in after:
        word.deprel = word.deprel.replace("nmod", "obl")
