"""Tells anaphors from names and noun phrases. It needs no profile, so it works on gold mentions too."""

from xxhash import xxh3_64_intdigest

from evocoref.document import Document, Mention
from evocoref.linguistics.tree import fold

_NEVER_A_NAME = frozenset({"PRON", "DET", "VERB", "AUX", "ADV"})
_CORE = ("amod", "compound", "flat", "conj")
_LEFT_OUT_OF_WORDING = frozenset({"DET", "PUNCT", "PART", "ADP"})


def needs_name(document: Document, mention: Mention) -> bool:
    """Whether a mention is a third-person pronoun, possessive, clitic or dropped subject."""
    if mention.variable:
        return False
    words = document.sentences[mention.sentence].words
    if mention.zero and not mention.words:
        clause = [mention.head, *(i for i, word in enumerate(words) if word.head == mention.head)]
        verbs = (
            words[i] for i in sorted(clause) if i == mention.head or words[i].deprel[:3] in ("aux", "cop")
        )
        return next((verb.feats["Person"] for verb in verbs if "Person" in verb.feats), "3") == "3"
    word = words[mention.head]
    if word.upos != "PRON" and not (word.upos == "DET" and "Poss" in word.feats):
        return False
    personal = word.feats.get("PronType", "Prs") == "Prs" and word.feats.get("Person") == "3"
    return personal and all(i == mention.head or words[i].upos == "ADP" for i in mention.words)


def is_nominal(document: Document, mention: Mention) -> bool:
    """Whether a mention is a name or a noun phrase."""
    if mention.variable or not mention.words:
        return False
    if mention.kind:
        return mention.kind in ("name", "noun")
    upos = document.sentences[mention.sentence].words[mention.head].upos
    if mention in document.antecedents_only:  # the labels give it as a name, so trust them over the tag
        return upos != "PRON" or len(mention.words) > 1
    return upos not in _NEVER_A_NAME


def wording(document: Document, mention: Mention) -> str:
    """A mention's normalised text, which is equal for two mentions that read as the same name.

    It is the head with its adjectives, compounds and name parts, whatever their case, accents and spaces:
    "#RosaVidal" is "Rosa Vidal".
    """
    words = document.sentences[mention.sentence].words
    dependents = (i for i in mention.words if words[i].head == mention.head)
    kept = {mention.head, *(i for i in dependents if words[i].deprel.startswith(_CORE))}
    core = (words[i] for i in mention.words if i in kept)
    return "".join(fold(word.form).lstrip("#@") for word in core if word.upos not in _LEFT_OUT_OF_WORDING)


def wording_key(document: Document, mention: Mention) -> int:
    """A hash of the `wording` of a name or noun phrase, and 0 for any other mention."""
    text = wording(document, mention) if is_nominal(document, mention) else ""
    return text_key(text) if text else 0


def text_key(text: str) -> int:
    """A hash that is never 0, and fits a signed 64-bit integer."""
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1 | 1
