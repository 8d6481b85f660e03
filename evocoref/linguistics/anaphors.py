"""Which mentions need a name, and which give one. This reads words alone, so it serves gold mentions too."""

from xxhash import xxh3_64_intdigest

from evocoref.document import Document, Mention
from evocoref.linguistics.tree import fold

_NEVER_A_NAME = frozenset({"PRON", "DET", "VERB", "AUX", "ADV"})
_LEFT_OUT_OF_WORDING = frozenset({"DET", "PUNCT", "PART", "ADP"})


def needs_name(document: Document, mention: Mention) -> bool:
    """Whether it is a pronoun, possessive, clitic or dropped subject of the third person."""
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
    """Whether it is a name or a noun phrase."""
    if mention.variable or not mention.words:
        return False
    if mention.kind:
        return mention.kind in ("name", "noun")
    upos = document.sentences[mention.sentence].words[mention.head].upos
    if mention in document.antecedents_only:  # given as a name, so a tag that says otherwise is a slip
        return upos != "PRON" or len(mention.words) > 1
    return upos not in _NEVER_A_NAME


def wording(document: Document, mention: Mention) -> str:
    """What two mentions share if a reader would take them for the same name.

    That is the head with its adjectives, compounds and name parts, whatever their case, accents and spaces:
    "#RosaVidal" is "Rosa Vidal".
    """
    words = document.sentences[mention.sentence].words
    core = (
        words[i]
        for i in mention.words
        if i == mention.head
        or (
            words[i].head == mention.head and words[i].deprel.startswith(("amod", "compound", "flat", "conj"))
        )
    )
    return "".join(fold(word.form).lstrip("#@") for word in core if word.upos not in _LEFT_OUT_OF_WORDING)


def wording_key(document: Document, mention: Mention) -> int:
    """The wording of a name or noun phrase as a positive number, and 0 for any other mention."""
    text = wording(document, mention) if is_nominal(document, mention) else ""
    return text_key(text) if text else 0


def text_key(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1 | 1
