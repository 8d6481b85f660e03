"""Sets the universal parts of speech and features of English words, as in the GUM treebank."""

from evocoref.document import Word
from evocoref.frontends.trees import features

# Subject, object, determiner, independent and reflexive forms.
_PERSONAL = {
    "I me my mine myself": "Number=Sing|Person=1",
    "we us our ours ourselves": "Number=Plur|Person=1",
    "you you your yours yourself": "Person=2",
    "he him his his himself": "Gender=Masc|Number=Sing|Person=3",
    "she her her hers herself": "Gender=Fem|Number=Sing|Person=3",
    "it it its its itself": "Gender=Neut|Number=Sing|Person=3",
    "they them their theirs themselves": "Number=Plur|Person=3",
}
_VARIANTS = {
    "'s": "us",
    "em": "them",
    "'em": "them",
    "ya": "you",
    "thee": "you",
    "thou": "you",
    "thy": "your",
}
_DETERMINERS = {
    "the": "Definite=Def|PronType=Art",
    **dict.fromkeys(["a", "an"], "Definite=Ind|PronType=Art"),
    **dict.fromkeys(["this", "that"], "Number=Sing|PronType=Dem"),
    **dict.fromkeys(["these", "those"], "Number=Plur|PronType=Dem"),
    **dict.fromkeys(["some", "any", "another", "either"], "PronType=Ind"),
    **dict.fromkeys(["all", "both", "each", "every"], "PronType=Tot"),
    **dict.fromkeys(["no", "neither"], "PronType=Neg"),
    "such": "PronType=Dem",
}
_INDEFINITES = {
    start + end: f"Number=Sing|PronType={kind}"
    for start, kind in [("some", "Ind"), ("any", "Ind"), ("every", "Tot"), ("no", "Neg")]
    for end in ["one", "body", "thing"]
}
_BY_TAG = {
    "NN": "Number=Sing",
    "NNP": "Number=Sing",
    "NNS": "Number=Plur",
    "NNPS": "Number=Plur",
    "VBZ": "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin",
    "VBP": "Mood=Ind|Tense=Pres|VerbForm=Fin",
    "VBD": "Mood=Ind|Tense=Past|VerbForm=Fin",
    "VBN": "Tense=Past|VerbForm=Part",
    "VB": "VerbForm=Inf",
    "MD": "VerbForm=Fin",
    "EX": "PronType=Dem",
    "CD": "NumType=Card",
}
_AUXILIARY = frozenset(["aux", "aux:pass", "cop"])
_NOMINAL_CLAUSES = frozenset(["csubj", "xcomp", "ccomp", "appos", "compound", "root"])
_BY_RELATION = {"mark": "SCONJ", "case": "ADP", "compound:prt": "ADP", "advmod": "ADV"}


def _pronouns() -> dict[tuple[str, str], tuple[str, dict[str, str]]]:
    """Map (form, use) to (lemma, features). The empty use gives a form's first entry."""
    table: dict[tuple[str, str], tuple[str, dict[str, str]]] = {}
    for forms, agreement in _PERSONAL.items():
        subject, object_, determiner, independent, reflexive = forms.split()
        for form, use, lemma, text in [
            (subject, "subject", subject, f"Case=Nom|{agreement}|PronType=Prs"),
            (object_, "other", subject, f"Case=Acc|{agreement}|PronType=Prs"),
            (determiner, "owner", determiner, f"Case=Gen|{agreement}|Poss=Yes|PronType=Prs"),
            (independent, "other", determiner, f"{agreement}|Poss=Yes|PronType=Prs"),
            (reflexive, "other", reflexive, f"Case=Acc|{agreement}|PronType=Prs|Reflex=Yes"),
        ]:
            table[form.lower(), use] = lemma, features(text)
            table.setdefault((form.lower(), ""), table[form.lower(), use])
    for form, number in [("yourself", "Sing"), ("yourselves", "Plur")]:
        entry = form, features(f"Case=Acc|Number={number}|Person=2|PronType=Prs|Reflex=Yes")
        table[form, ""] = table[form, "other"] = entry
    return table


_PRONOUNS = _pronouns()


def retag(words: list[Word]) -> None:
    """Set tags and features from the Penn tags and the converted tree."""
    passive = {word.head for word in words if word.deprel in ("aux:pass", "obl:agent")}
    marked = {word.head for word in words if word.deprel == "mark"}
    has_auxiliary = {word.head for word in words if word.deprel == "aux"}
    modal = {word.head for word in words if word.deprel == "aux" and word.lemma != "do"}
    governed = marked | modal | {word.head for word in words if word.deprel.startswith(("nsubj", "expl"))}
    for index, word in enumerate(words):
        tag, form = word.xpos, word.form.lower()
        if tag in _BY_TAG:
            word.feats = features(_BY_TAG[tag])
        if tag in ("PRP", "PRP$"):
            _tag_personal_pronoun(word, _VARIANTS.get(form, form))
        elif tag.startswith("VB"):
            word.upos = "AUX" if word.deprel in _AUXILIARY else "VERB" if word.lemma != "be" else word.upos
            if tag == "VBG":
                gerund = index not in has_auxiliary and (index in marked or word.deprel in _NOMINAL_CLAUSES)
                word.feats = features("VerbForm=Ger" if gerund else "Tense=Pres|VerbForm=Part")
            elif tag == "VBN" and (index in passive or word.deprel in ("acl", "amod")):
                word.feats = features("Tense=Past|VerbForm=Part|Voice=Pass")
            elif tag == "VB" and index not in has_auxiliary and _is_imperative(words, index, governed):
                word.feats = features("Mood=Imp|Person=2|VerbForm=Fin")
        elif tag in ("WDT", "WP", "WP$") or (
            form == "that"
            and word.deprel.startswith(("nsubj", "obj"))
            and words[word.head].deprel == "acl:relcl"
            and index < word.head
        ):
            _tag_wh_word(words, word)
        elif tag in ("DT", "PDT") and form in _DETERMINERS:
            word.feats = features(_DETERMINERS[form])
            alone = not word.deprel.startswith("det") and word.feats["PronType"] == "Dem"
            word.upos = "PRON" if alone else "CCONJ" if word.deprel == "cc:preconj" else "DET"
        elif form in _INDEFINITES:
            word.upos, word.feats = "PRON", features(_INDEFINITES[form])
        elif tag in ("IN", "TO", "WRB", "RP"):
            infinitive = tag == "TO" and word.deprel == "mark"
            word.upos = (
                "PART" if infinitive else "ADV" if tag == "WRB" else _BY_RELATION.get(word.deprel, word.upos)
            )
            if form in ("at", "of"):  # "at least", "of course"
                word.upos = "SCONJ" if word.deprel == "mark" else "ADP"
    for word in words:
        if word.deprel == "expl" and word.xpos == "EX" and words[word.head].lemma == "be":
            words[word.head].upos = "VERB"


def _is_imperative(words: list[Word], verb: int, governed: set[int]) -> bool:
    predicate = words[verb].head if words[verb].upos == "AUX" else verb
    if predicate in governed:
        return False
    clause = words[predicate]
    if clause.deprel == "conj":
        return words[clause.head].feats.get("Mood") == "Imp"
    return clause.deprel in ("root", "parataxis")


def _tag_personal_pronoun(word: Word, form: str) -> None:
    is_subject = word.deprel.startswith(("nsubj", "expl"))
    use = "owner" if word.deprel == "nmod:poss" else "subject" if is_subject else "other"
    word.upos = "PRON"
    if entry := _PRONOUNS.get((form, use)) or _PRONOUNS.get((form, "")):
        word.lemma, word.feats = entry
    if "Reflex" in word.feats and word.deprel in ("appos", "obl:unmarked", "nmod:unmarked"):
        word.feats = word.feats | {"PronType": "Emp"}
        if word.deprel == "appos":
            word.deprel = "nmod:unmarked"


def _tag_wh_word(words: list[Word], word: Word) -> None:
    clause = word
    for _ in range(4):  # "the man whose sister's dog barked"
        if clause.head < 0 or clause.deprel in ("acl:relcl", "ccomp", "parataxis"):
            break
        clause = words[clause.head]
    relative = (
        clause.deprel == "acl:relcl"
        or word.form.lower() == "that"
        or (word.form == "which" and word.deprel != "det")
    )
    kind = "PronType=Rel" if relative else "PronType=Int"
    word.upos = "DET" if word.deprel == "det" else "PRON"
    word.feats = features(f"Poss=Yes|{kind}" if word.xpos == "WP$" else kind)
