"""Clitic pronouns as words of Universal Dependencies."""

from evocoref.document import Word
from evocoref.frontends.trees import features

CLITICS = {  # each form's lemma and features
    "me": ("yo", "Case=Acc,Dat|Number=Sing|Person=1|PronType=Prs"),
    "te": ("tú", "Case=Acc,Dat|Number=Sing|Person=2|PronType=Prs"),
    "nos": ("yo", "Case=Acc,Dat|Number=Plur|Person=1|PronType=Prs"),
    "os": ("tú", "Case=Acc,Dat|Number=Plur|Person=2|PronType=Prs"),
    "se": ("él", "Case=Acc|Person=3|PronType=Prs|Reflex=Yes"),
    "lo": ("él", "Case=Acc|Gender=Masc|Number=Sing|Person=3|PronType=Prs"),
    "la": ("él", "Case=Acc|Gender=Fem|Number=Sing|Person=3|PronType=Prs"),
    "los": ("él", "Case=Acc|Gender=Masc|Number=Plur|Person=3|PronType=Prs"),
    "las": ("él", "Case=Acc|Gender=Fem|Number=Plur|Person=3|PronType=Prs"),
    "le": ("él", "Case=Dat|Number=Sing|Person=3|PronType=Prs"),
    "les": ("él", "Case=Dat|Number=Plur|Person=3|PronType=Prs"),
}


def clitic(form: str, head: int, before_another: bool) -> Word:
    """A clitic that depends on `head`. The first of two is a dative: "dá-me-lo", "dár-se-lo"."""
    plain = form.lower()
    lemma, feats = CLITICS.get(plain, (plain, "PronType=Prs"))
    deprel = "iobj" if before_another or plain in ("le", "les") else "expl:pv" if plain == "se" else "obj"
    if plain == "se" and before_another:
        feats = "Case=Dat|Person=3|PronType=Prs"
    return Word(form, 0, 0, lemma, "PRON", features(feats), head, deprel)
