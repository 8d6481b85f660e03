"""Corrects verbs. spaCy's model was trained on news, and misses imperatives and first and second persons."""

import re

from evocoref.document import ROOT, Word
from evocoref.frontends import Vocabulary
from evocoref.frontends.trees import features
from evocoref_es.parsing.conjugation import finite
from evocoref_es.parsing.pronouns import CLITICS, clitic
from evocoref_es.parsing.word_forms import VerbAnalysis, WordForms, word_forms

_VERBAL = "VERB", "AUX"
_CLAUSES = frozenset("root conj advcl ccomp csubj acl parataxis xcomp aux cop".split())
_ONLY_BEFORE_VERBS = frozenset("me te se le les nos os yo".split())
# The endings that tell the person of a verb that we cannot conjugate.
_ENDINGS = [
    (re.compile(f".{{3,}}(?:{ending})"), features(finite("Ind", person, tense)))
    for ending, person, tense in [
        ("[^r]é", 0, "Past"),
        ("[ai]ste", 1, "Past"),
        ("[aei]mos", 3, "Pres"),
        ("[áé]is", 4, "Pres"),
        ("eo", 0, "Pres"),
        ("e[aá]s", 1, "Pres"),
    ]
]
_AFTER_VERBS = frozenset("a al en por hasta con que el la los las un una".split())
_FEMININES_IN_O = frozenset("mano radio modelo testigo piloto soldado cabo".split())
_ATTENTION_IMPERATIVES = frozenset("mira oye escucha imagina".split())  # if first, and with no subject


def correct_verbs(words: list[Word], vocabulary: Vocabulary) -> None:
    forms = word_forms(vocabulary)
    for index, word in enumerate(words):
        if word.upos not in ("VERB", "AUX", "NOUN", "PROPN", "ADJ", "ADV", "INTJ", "PRON", "NUM"):
            continue
        form = word.form.lower()
        analyses = forms.verb(form)
        if word.upos in _VERBAL:
            if analyses:
                _apply_analysis(word, _best_analysis(words, index, analyses))
            elif "PronType" not in word.feats:
                word.feats = next((feats for ending, feats in _ENDINGS if ending.fullmatch(form)), word.feats)
        elif analyses and _is_missed_verb(words, index, analyses, forms):
            make_verb(words, index, _best_analysis(words, index, [r for r in analyses if "Mood" in r.feats]))
        if word.upos in _VERBAL and word.feats.get("Person") in ("1", "2"):
            _relabel_false_subjects(words, index)


def _apply_analysis(word: Word, analysis: VerbAnalysis) -> None:
    word.lemma = analysis.lemma
    if "Mood" in analysis.feats or word.feats.get("VerbForm") != analysis.feats["VerbForm"]:
        word.feats = analysis.feats


def _dependents(words: list[Word], index: int) -> list[Word]:
    return [word for word in words if word.head == index]


def _predicate(words: list[Word], index: int) -> int:
    return words[index].head if words[index].deprel in ("aux", "cop") else index


def _best_analysis(words: list[Word], index: int, analyses: list[VerbAnalysis]) -> VerbAnalysis:
    """The analysis that fits the clause, and then the one nearest the model's guess."""
    if len(analyses) == 1:
        return analyses[0]
    word, predicate = words[index], _predicate(words, index)
    clause = _dependents(words, predicate)
    subjects = [other.form.lower() for other in clause if other.deprel == "nsubj"]
    before = [other.form.lower() for other in words[max(index - 3, 0) : index]]
    opens = not before or before[-1] in ("¡", ",", "y", "pero", "favor", ":") or before[-1:] == ["no"]
    subordinate = any(other.deprel == "mark" for other in clause)
    main_clause = words[predicate].deprel in ("root", "parataxis") and not subordinate
    indicative = any(analysis.feats.get("Mood") == "Ind" for analysis in analyses)
    calls_attention = word.form.lower() in _ATTENTION_IMPERATIVES and not before and not subjects
    imperative = calls_attention or (opens and main_clause and not indicative and "que" not in before)
    speaker = "yo" in subjects or "yo" in before[-2:]

    def fit(analysis: VerbAnalysis) -> tuple[bool, bool, int, bool]:
        feats = analysis.feats
        first = (feats.get("Person"), feats.get("Number")) == ("1", "Sing")
        agreed = sum(word.feats.get(name) == value for name, value in feats.items())
        # Without "yo", a form that is both first and third person is third, unless the model says otherwise.
        return (
            first and speaker,
            (feats.get("Mood") == "Imp") == imperative,
            2 * (agreed + (analysis.lemma == word.lemma)) - first,
            feats.get("Mood") == "Ind",
        )

    return max(analyses, key=fit)


def _is_missed_verb(words: list[Word], index: int, analyses: list[VerbAnalysis], forms: WordForms) -> bool:
    word, form = words[index], words[index].form.lower()
    if not all("Mood" in analysis.feats for analysis in analyses) or word.deprel == "fixed":
        return False
    before = words[index - 1] if index else None
    opens = before is None or before.form in "¿¡"
    if word.form != form and not (opens and word.form.istitle()):
        return False
    rare = forms.rank(form) < forms.rank(analyses[0].lemma)  # the verb is rarer than this one spelling
    if word.upos in ("ADV", "PRON", "NUM") and rare:
        return False  # "así", "nada", "apenas"
    if _follows_clitic(words, index, forms):
        return True
    if before and before.upos in ("DET", "ADP", "NUM") and before.form.lower() not in CLITICS:
        return False
    if any(other.deprel in ("case", "cop") for other in _dependents(words, index)):
        return False
    first = analyses[0].feats["Person"] == "1" and analyses[0].feats["Mood"] == "Ind"
    following = words[index + 1].form if index + 1 < len(words) else ""
    if forms.is_nominal(form):  # "mañana paso por ahí"
        clause_start = opens or (before is not None and before.upos == "ADV")
        return first and clause_start and not rare and following in _AFTER_VERBS
    if word.upos == "PROPN" and word.form != form:
        subject = word.deprel == "nsubj" and word.head == index + 1
        if subject or word.deprel == "flat" or following.istitle() or following == ",":
            return False
    # A noun that the model's list lacks looks like a present tense: "la recarga", "los reclamos".
    not_a_noun = form.endswith(("é", "í", "ó", "á", "ás", "és", "ís", "ste", "mos", "oy", "n"))
    if before is not None and before.upos == "DET":
        return not_a_noun and not rare
    return not_a_noun or (first and (opens or word.upos != "NOUN")) or (word.upos == "PROPN" and not rare)


def _follows_clitic(words: list[Word], index: int, forms: WordForms) -> bool:
    """Whether the word before is surely a clitic: "te aviso", "se la mando", "la aplaudo"."""
    form = words[index].form.lower()
    second, first = ["", "", *(word.form.lower() for word in words[max(index - 2, 0) : index])][-2:]
    if first in _ONLY_BEFORE_VERBS:
        return words[index - 1].upos == "PRON"
    if first not in CLITICS:
        return False
    if second in _ONLY_BEFORE_VERBS and words[index - 2].upos == "PRON":
        return True
    if first == "lo":
        return not forms.is_adjective(form) and form[-1] != "o"
    return form[-1] == "o" and form not in _FEMININES_IN_O


def make_verb(words: list[Word], index: int, analysis: VerbAnalysis) -> None:
    """Turn a word that the model took for something else into a verb, with a clause's relations."""
    word = words[index]
    word.lemma, word.feats, word.entity = analysis.lemma, analysis.feats, ""
    if word.upos in _VERBAL:
        return
    word.upos = "VERB"
    if word.deprel not in _CLAUSES:
        word.deprel = "parataxis" if "Mood" in analysis.feats else "advcl"
    for other in _dependents(words, index):
        if other.deprel in ("nmod", "appos", "flat", "amod"):
            place = words.index(other)
            marked = any(w.head == place and w.deprel == "case" for w in words)
            other.deprel = "obl" if marked else "xcomp" if other.upos == "ADJ" else "obj"
    for place in range(index - 1, max(index - 3, -1), -1):
        form = words[place].form.lower()
        if form not in CLITICS or "Mood" not in analysis.feats or _dominates(words, place, index):
            break
        pronoun = clitic(words[place].form, index, before_another=place < index - 1)
        pronoun.start, pronoun.end = words[place].start, words[place].end
        words[place] = pronoun


def _dominates(words: list[Word], upper: int, index: int) -> bool:
    while index not in (ROOT, upper):
        index = words[index].head
    return index == upper


def _relabel_false_subjects(words: list[Word], index: int) -> None:
    """Relabel a noun parsed as subject of "tengo" or "tienes": as an object, a vocative or dislocated."""
    verb, predicate = words[index], _predicate(words, index)
    if verb.feats.get("Number") != "Sing" or (
        verb.feats.get("Person") == "1" and _has_third_person_form(verb)
    ):
        return
    for place, word in enumerate(words):
        if word.head == predicate and word.deprel == "nsubj" and word.upos in ("NOUN", "PROPN"):
            if place > index and predicate == index:
                word.deprel = "obj"
            else:
                word.deprel = "vocative" if word.upos == "PROPN" else "dislocated"


def _has_third_person_form(verb: Word) -> bool:
    """Whether a first-person verb is spelled like the third person, as "estaba" is."""
    return verb.feats.get("Mood") != "Ind" or verb.feats.get("Tense") == "Imp"
