"""Splitting contractions ("del") and verbs with enclitics ("dámelo") into words."""

import re
from dataclasses import replace

from evocoref.document import Word
from evocoref.frontends import Split, Vocabulary
from evocoref.frontends.trees import features

_CONTRACTIONS = {"del": ["de", "el"], "al": ["a", "el"]}
CLITICS = {
    "me": ("yo", "Case=Acc,Dat|Number=Sing|Person=1"),
    "te": ("tú", "Case=Acc,Dat|Number=Sing|Person=2"),
    "nos": ("yo", "Case=Acc,Dat|Number=Plur|Person=1"),
    "os": ("tú", "Case=Acc,Dat|Number=Plur|Person=2"),
    "se": ("él", "Case=Acc|Person=3|Reflex=Yes"),
    "lo": ("él", "Case=Acc|Gender=Masc|Number=Sing|Person=3"),
    "la": ("él", "Case=Acc|Gender=Fem|Number=Sing|Person=3"),
    "los": ("él", "Case=Acc|Gender=Masc|Number=Plur|Person=3"),
    "las": ("él", "Case=Acc|Gender=Fem|Number=Plur|Person=3"),
    "le": ("él", "Case=Dat|Number=Sing|Person=3"),
    "les": ("él", "Case=Dat|Number=Plur|Person=3"),
}


def split(words: list[Word], given: dict[int, list[str]] | None, vocabulary: Vocabulary) -> dict[int, Split]:
    if given is None:
        given = {}
        for index, word in enumerate(words):
            form = word.form.lower()
            if form in _CONTRACTIONS:
                given[index] = _CONTRACTIONS[form]
            elif (
                word.upos in ("VERB", "AUX")
                and (match := re.fullmatch(r"(.*(?:[aeiáéí]r|[aáeé]ndo))(se|me|te|nos|os)?(l[aeo]s?)?", form))
                and match.lastindex != 1
            ):
                given[index] = [part for part in match.groups() if part]
    splits = {}
    for index, forms in given.items():
        word = words[index]
        if word.form.lower() in _CONTRACTIONS and len(forms) == 2:
            article = Word(
                forms[1],
                0,
                0,
                "el",
                "DET",
                features("Definite=Def|Gender=Masc|Number=Sing|PronType=Art"),
                word.head if word.head >= 0 else index,
                "det",
            )
            splits[index] = Split(
                [replace(word, form=forms[0], lemma=forms[0].lower(), upos="ADP", feats={}), article], 0
            )
        else:
            parts = [
                replace(
                    word,
                    form=forms[0],
                    lemma=word.lemma.split()[0],
                    feats={"VerbForm": word.feats.get("VerbForm", "Inf")},
                )
            ]
            for form in forms[1:]:
                lemma, text = CLITICS.get(form.lower(), (form, "Person=3"))
                parts.append(Word(form, 0, 0, lemma, "PRON", features(text + "|PronType=Prs"), index, "obj"))
            splits[index] = Split(parts, 0)
    return splits
