"""Corrects short sentences whose verb was taken for a plural noun, as in "The ferry docks tomorrow"."""

from evocoref.document import ROOT, Word
from evocoref.frontends import Vocabulary

_SINGULAR = frozenset({"a", "an", "this", "that", "each", "every"})
_FINITE = {"Mood": "Ind", "Number": "Sing", "Person": "3", "Tense": "Pres", "VerbForm": "Fin"}


def restore_verb(words: list[Word], vocabulary: Vocabulary) -> None:
    """If the root is such a noun, make it a verb and the noun before it its subject."""
    root = next(i for i, word in enumerate(words) if word.head == ROOT)
    verb = words[root]
    before = [i for i in range(root) if words[i].head == root]
    only_misparsed = verb.xpos == "VBZ" and not any("subj" in words[i].deprel for i in before)
    mistagged = verb.xpos == "NNS" and not any(word.feats.get("VerbForm") == "Fin" for word in words)
    if not (only_misparsed or mistagged):
        return
    after = [word for word in words[root:] if word.head == root]
    subject = next((i for i in reversed(before) if words[i].deprel == "compound"), None)
    if subject is None or words[subject].xpos not in ("NN", "NNP"):
        return
    determiners = {words[i].form.lower() for i in before if words[i].deprel == "det"}
    has_adverbial = any(word.deprel in ("nmod:unmarked", "advmod") for word in after)
    named_subject = words[subject].entity.endswith("person") and not determiners and words[-1].form in ".!"
    if not (only_misparsed or has_adverbial or named_subject or determiners & _SINGULAR):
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
