"""Splits contractions ("del") and verbs with enclitics ("dámelo") into words."""

import re
from dataclasses import replace
from functools import lru_cache

from evocoref.document import ROOT, Word
from evocoref.frontends import Split, Vocabulary
from evocoref.frontends.trees import features
from evocoref_es.parsing.conjugation import GERUND, INFINITIVE
from evocoref_es.parsing.pronouns import clitic
from evocoref_es.parsing.verbs import make_verb
from evocoref_es.parsing.word_forms import MUCH_COMMONER, VerbAnalysis, WordForms, unaccented, word_forms

_CONTRACTIONS = {"del": "de", "al": "a"}
_ARTICLE = features("Definite=Def|Gender=Masc|Number=Sing|PronType=Art")
_CLITIC_ENDINGS = "me", "te", "se", "os", "lo", "la", "le", "las", "les"
_ENCLITICS = re.compile(r"(se)?(te|os)?(me|nos)?(l[aeo]s?)?")
_NON_FINITE = re.compile(r"(.{2,}[aei])(r|ndo)")
_COMMON_RANK = 2000
_LONGEST_ENCLITICS = len("senoslos")


def split(words: list[Word], given: dict[int, list[str]] | None, vocabulary: Vocabulary) -> dict[int, Split]:
    """Split a sentence's multiword tokens, by index. `given` has their parts, if the input had them."""
    forms, splits = word_forms(vocabulary), {}
    for index in range(len(words)) if given is None else given:
        word, parts = words[index], given[index] if given else None
        form = word.form.lower()
        if form in _CONTRACTIONS and (len(parts) == 2 if parts else not _is_name(words, index)):
            splits[index] = _contraction(words, index, parts or [word.form[: len(form) - 1], "el"])
        elif parts:
            found = _verb_and_clitics(form, forms)
            if found and len(found[1]) == len(parts) - 1:
                make_verb(words, index, found[0])
            splits[index] = _with_clitics(words, index, parts)
        elif form.endswith(_CLITIC_ENDINGS) and (found := _verb_and_clitics(form, forms)):
            analysis, clitics = found
            if _has_enclitics(words, index, analysis, forms):
                make_verb(words, index, analysis)
                host = analysis.form if word.form == form else analysis.form.capitalize()
                splits[index] = _with_clitics(words, index, [host, *clitics])
    return splits


def _is_name(words: list[Word], index: int) -> bool:
    """Whether "Al" or "Del" starts a name: "Al Gore", but not "Al final"."""
    following = words[index + 1].form if index + 1 < len(words) else ""
    inside = index > 0 and words[index - 1].upos != "PUNCT"
    return (inside or words[index].upos == "PROPN") and words[index].form.istitle() and following.istitle()


def _contraction(words: list[Word], index: int, parts: list[str]) -> Split:
    word = words[index]
    noun = word.head if word.deprel in ("case", "mark") else ROOT
    if word.deprel == "fixed":  # "a partir del lunes"
        noun = words[word.head].head
    if noun <= index:
        noun = min(index + 1, len(words) - 1)
    preposition = replace(word, form=parts[0], lemma=_CONTRACTIONS[word.form.lower()], upos="ADP", feats={})
    return Split([preposition, Word(parts[1], 0, 0, "el", "DET", _ARTICLE, noun, "det")], 0)


def _with_clitics(words: list[Word], index: int, parts: list[str]) -> Split:
    word = words[index]
    head = word.head if word.deprel in ("aux", "cop") else index
    host = replace(word, form=parts[0], lemma=word.lemma.partition(" ")[0])
    if "PronType" in host.feats:  # the model gives the token its clitic's features
        host.feats = features(f"VerbForm={word.feats.get('VerbForm', 'Inf')}")
    clitics = [clitic(form, head, number < len(parts)) for number, form in enumerate(parts[1:], 2)]
    return Split([host, *clitics], 0)


@lru_cache(1 << 15)
def _verb_and_clitics(form: str, forms: WordForms) -> tuple[VerbAnalysis, list[str]] | None:
    """Analyse a word as an infinitive, gerund or imperative with enclitics. An unknown verb is guessed."""
    guess = None
    for cut in range(len(form) - 2, max(len(form) - _LONGEST_ENCLITICS, 2) - 1, -1):
        match = _ENCLITICS.fullmatch(form, cut)
        if not match:
            continue
        host, clitics = form[:cut], [part for part in match.groups() if part]
        if host.endswith("mo") and clitics[0] in ("nos", "se"):
            host += "s"  # "vámonos"
        analyses = [r for r in forms.verb_ignoring_accents(host) if _can_take_clitic(r, clitics[0])]
        if analyses:
            # Without its accent, "guardalo" is "guarda" for "tú" as well as "guardá" for "vos".
            best = min(analyses, key=lambda r: (r.form != unaccented(host), forms.rank(r.lemma), r.lemma))
            return best, clitics
        if regular := _NON_FINITE.fullmatch(unaccented(host)):
            feats = features(INFINITIVE if regular[2] == "r" else GERUND)
            guess = VerbAnalysis(regular[0], re.sub("[iy]e$", "e", regular[1]) + "r", feats), clitics
    return guess


def _can_take_clitic(analysis: VerbAnalysis, first_clitic: str) -> bool:
    feats = analysis.feats
    if feats.get("Mood") != "Imp":
        return feats["VerbForm"] in ("Inf", "Ger")
    return first_clitic != "os" and (first_clitic != "te" or feats["Person"] == "2")


def _has_enclitics(words: list[Word], index: int, analysis: VerbAnalysis, forms: WordForms) -> bool:
    """Whether the analysis is right in context: "dime" has a clitic, but "tomate" and "comparte" do not."""
    word, form = words[index], words[index].form.lower()
    verbal = word.upos in ("VERB", "AUX")
    before = words[index - 1] if index else None
    if forms.verb(form) and not (verbal and "PronType" in word.feats and "Mood" not in analysis.feats):
        return False
    if not verbal and word.form.istitle():
        following = words[index + 1].form if index + 1 < len(words) else ""
        if (before and before.upos != "PUNCT") or following.istitle():
            return False
        if forms.rank(word.form) * MUCH_COMMONER < forms.rank(form):  # a name: "Portela"
            return False
    if not forms.verb(analysis.form):  # an unknown verb
        return (verbal and "Mood" not in word.feats) or analysis.lemma.endswith("ear")
    if "Mood" not in analysis.feats:
        return verbal or form.endswith("se") or not forms.is_nominal(form)
    function_word = word.upos in ("DET", "ADP", "SCONJ", "CCONJ") and forms.rank(form) < _COMMON_RANK
    if forms.is_nominal(form) or function_word:
        return False
    if before is None:
        return True
    if verbal or unaccented(form) != form:
        return before.upos != "DET"
    return before.upos not in ("DET", "ADP", "NUM", "NOUN", "AUX") and word.deprel != "amod"
