"""Looks up what a Spanish word can be out of context, from spaCy's lemmas and our conjugation."""

from functools import cache, lru_cache
from typing import NamedTuple

from evocoref.frontends import Vocabulary
from evocoref.frontends.trees import features
from evocoref_es.parsing.conjugation import SUPPLETIVE, beginnings, conjugate

# Everyday verbs that a model trained on news may lack.
_SPOKEN_VERBS = """agendar almorzar arrendar bancar barrer bloquear cachar cenar chambear charlar
    chatear checar chequear cocinar coger currar desayunar descargar disculpar enojar estacionar
    extrañar flipar fregar googlear joder laburar lavar manejar merendar molar parchar parquear
    pasear perdonar planchar platicar postear regar reenviar reportar retuitear tuitear""".split()
MUCH_COMMONER = 4  # the ratio of frequency ranks at which one spelling is preferred to another
_LONGEST_BEGINNING = 24
# Each plural or feminine ending, and the ending of its lemma.
_ENDINGS = {"s": "", "es": "", "ces": "z", "a": "o", "as": "o", "ora": "or", "oras": "or"}


class VerbAnalysis(NamedTuple):
    form: str  # correctly accented
    lemma: str
    feats: dict[str, str]


def unaccented(word: str) -> str:
    if word.isascii():
        return word
    return word.replace("á", "a").replace("é", "e").replace("í", "i").replace("ó", "o").replace("ú", "u")


class WordForms:
    """Looks up words, given in lower case. A verb is conjugated only once a word with its prefix is seen."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.rank = vocabulary.rank
        lemmas = vocabulary.table("lemma_index")
        self._nouns, self._adjectives = frozenset(lemmas["noun"]), frozenset(lemmas["adj"])
        self._analyses: dict[str, tuple[tuple[str, str, str], ...]] = {}  # plain tuples save memory
        self._waiting: dict[str, list[str]] = {}  # by prefix, the verbs that are not conjugated yet
        self._unconjugated = {
            verb
            for verb in (*lemmas["verb"], *_SPOKEN_VERBS, *SUPPLETIVE)
            if verb.endswith(("ar", "er", "ir", "ír"))
        }
        for verb in sorted(self._unconjugated):
            for start in beginnings(verb):
                self._waiting.setdefault(unaccented(start), []).append(verb)
        self.verb = lru_cache(1 << 15)(self._verb)
        self.is_noun = lru_cache(1 << 15)(lambda word: _inflects(word, self._nouns))
        self.is_adjective = lru_cache(1 << 15)(lambda word: _inflects(word, self._adjectives))

    def is_nominal(self, word: str) -> bool:
        return self.is_noun(word) or self.is_adjective(word)

    def verb_ignoring_accents(self, word: str) -> list[VerbAnalysis]:
        plain = unaccented(word)
        for end in range(min(len(plain), _LONGEST_BEGINNING) + 1):
            for lemma in self._waiting.pop(plain[:end], ()):
                self._conjugate(lemma)
        return [
            VerbAnalysis(form, lemma, features(feats)) for form, lemma, feats in self._analyses.get(plain, ())
        ]

    def _conjugate(self, lemma: str) -> None:
        if lemma in self._unconjugated:
            self._unconjugated.remove(lemma)
            for form, feats in conjugate(lemma, self.rank):
                plain = unaccented(form)
                self._analyses[plain] = (*self._analyses.get(plain, ()), (form, lemma, feats))

    def _verb(self, word: str) -> list[VerbAnalysis]:
        """The verb forms that are spelled exactly so, the commonest verb's first."""
        analyses = [analysis for analysis in self.verb_ignoring_accents(word) if analysis.form == word]
        return sorted(analyses, key=lambda analysis: (self.rank(analysis.lemma), analysis.lemma))


def _inflects(word: str, lemmas: frozenset[str]) -> bool:
    if word in lemmas:
        return True
    return word.endswith(("s", "a")) and any(
        word.removesuffix(end) + new in lemmas for end, new in _ENDINGS.items() if word.endswith(end)
    )


@cache
def word_forms(vocabulary: Vocabulary) -> WordForms:
    return WordForms(vocabulary)
