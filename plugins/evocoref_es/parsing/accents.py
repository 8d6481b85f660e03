"""Restores the accents that posts leave out, before the parser reads them."""

from collections.abc import Sequence
from functools import lru_cache

from evocoref.frontends import Vocabulary
from evocoref_es.parsing.word_forms import MUCH_COMMONER, WordForms, unaccented, word_forms

_ACCENTED = dict(zip("aeiou", "áéíóú", strict=True))
_LONGEST_WORD = 24
_DATIVES = frozenset("me te le nos les".split())
_CLITICS = _DATIVES | {"se", "lo", "la", "los", "las"}
_BEFORE_VERB = _CLITICS | {"no", "ya", "nunca", "también", "tambien", "recién", "recien"}
_NEVER_BEFORE_MASCULINE = _BEFORE_VERB - {"lo"} | {"yo"}  # so a word in -o after one is a verb
_DETERMINERS = frozenset(
    "el la los las un una unos unas mi mis tu tus su sus este esta ese esa del al otro otra cada".split()
)
_PREPOSITIONS = frozenset("a de en con por para sin sobre desde hasta entre contra hacia".split())
_ADVERBS = frozenset(
    """muy bien mal re tan más mas ahí ahi aquí aqui acá aca allá alla super súper todo así asi cerca
    lejos casi bastante demasiado medio peor mejor igual como ahora siempre""".split()
)
_QUESTIONS = frozenset("si que qué como cómo donde dónde cuando cuándo quien quién cual cuál nada".split())
_SUBJUNCTIVE_CUES = frozenset("que cuando ojalá ojala aunque quien donde como quizá quizás".split())
_NEVER_AFTER_ARTICLE = frozenset("y o ni pero porque pues al en con desde hasta aunque )".split())
_VERBS_AFTER_EL = frozenset("es era fue ha va está dice quiere puede debe sabe".split())  # also nouns
_HOMOGRAPHS = frozenset("esta estas el tu mi se si".split())
# Correct without an accent, however common the accented word is.
_LEFT_ALONE = _HOMOGRAPHS | frozenset(
    "de te que como cuando donde quien quienes cual cuales cuanto este ese esa solo aun hacia porque".split()
)


def restore_accents(words: Sequence[str], vocabulary: Vocabulary) -> dict[int, str]:
    """Corrected spellings, by index. A valid word is usually changed only in a text with no accents."""
    forms, text = word_forms(vocabulary), "".join(words).lower()
    no_accents = unaccented(text) == text
    lowered = [".", ".", *(word.lower() for word in words), ".", "."]
    changes = {}
    for index, word in enumerate(words):
        at = index + 2
        plain = lowered[at]
        if word != plain and not (word.istitle() and lowered[at - 1] in ".!?¿¡"):
            continue  # a name or an acronym
        sure, verb, past = _spellings(plain, forms)
        if not (sure or verb or past or plain in _HOMOGRAPHS):
            continue
        new = sure
        if plain in _HOMOGRAPHS:
            new = _homograph(lowered, at, forms, no_accents)
        elif past and _is_preterite(words, lowered, at, forms, sure, no_accents):
            new = past
        elif verb and _is_verb(lowered, at, forms, verb):
            new = verb
        elif sure and lowered[at - 1] in _NEVER_BEFORE_MASCULINE and plain[-1] == "o" and forms.verb(plain):
            new = ""  # "la publico"
        if new and (word == plain or index + 1 == len(words) or not words[index + 1].istitle()):
            changes[index] = new if word == plain else new.capitalize()
    return changes


@lru_cache(1 << 16)
def _spellings(word: str, forms: WordForms) -> tuple[str, str, str]:
    """The accented readings of a word: a much commoner spelling, a verb, and a preterite. Each may be ""."""
    if word in _LEFT_ALONE or not 2 < len(word) <= _LONGEST_WORD or not word.isalpha():
        return "", "", ""
    if unaccented(word) != word:
        return "", "", ""
    analyses, is_verb = forms.verb_ignoring_accents(word), bool(forms.verb(word))
    past = next((r.form for r in analyses if r.feats.get("Tense") == "Past" and r.form[-1] in "óé"), "")
    verb = "" if is_verb else min(sorted(analysis.form for analysis in analyses), key=forms.rank, default="")
    variants = [word[:i] + _ACCENTED[c] + word[i + 1 :] for i, c in enumerate(word) if c in _ACCENTED]
    if is_verb:  # "publico" is a word, but seldom the one that is meant
        variants = [v for v in variants if v != past and (forms.is_nominal(v) or v.endswith(("ía", "ían")))]
    best = min(variants, key=forms.rank, default=word)
    sure = not forms.is_nominal(word) and forms.rank(best) * MUCH_COMMONER < forms.rank(word)
    return best if sure else "", verb, past


def _is_verb(lowered: list[str], at: int, forms: WordForms, verb: str) -> bool:
    """Whether "cerro" is "cerró", or "sabia" is "sabía"."""
    word, before = lowered[at], lowered[at - 1]
    if before in _PREPOSITIONS or before in _DETERMINERS - _CLITICS:
        return False
    after_verb_cue = before in _BEFORE_VERB - _DETERMINERS or before == "yo"
    commoner = forms.rank(verb) < forms.rank(word)
    if forms.is_nominal(word):
        return commoner and (after_verb_cue or before in ".!?¿¡")
    return after_verb_cue or forms.rank(verb) < MUCH_COMMONER * forms.rank(word)


def _is_preterite(
    words: Sequence[str], lowered: list[str], at: int, forms: WordForms, other: str, no_accents: bool
) -> bool:
    """Whether "llego" is "llegó", or "pase" is "pasé"."""
    word, before, after = lowered[at], lowered[at - 1], lowered[at + 1]
    if word[-1] == "o" and (before == "se" or (before in _DATIVES and lowered[at - 2] == "se")):
        return not lowered[at - 2].endswith(("er", "ar", "ir", "ndo")) or not forms.verb(lowered[at - 2])
    if not no_accents or before in _PREPOSITIONS or before in _DETERMINERS - _CLITICS:
        return False
    start = at - 1
    while lowered[start] in _BEFORE_VERB and at - start < 4:
        start -= 1
    subject, nominal = lowered[start], forms.is_nominal(other or word)
    if word[-1] == "e":
        if _SUBJUNCTIVE_CUES.intersection(lowered[max(at - 6, 0) : at]) or "se" in lowered[start:at]:
            return False
        if nominal and before in ("la", "los", "las"):
            return False
        imperative = "no" in lowered[start:at] or start == at - 1
        return subject in ("yo", "ayer", "anoche") or not imperative
    if subject in ("ella", "usted", "ayer", "anoche", "quien", "alguien", "nadie"):
        return True
    if start < 3 or (forms.verb(subject) and not forms.is_noun(subject)):
        return False
    if forms.rank(word[:-1] + "ó") > MUCH_COMMONER * forms.rank(word):
        return False  # a noun that the model's list lacks
    named = words[start - 2].istitle() and lowered[start - 1] not in ".!?¿¡"
    if not (named or lowered[start - 1] in _DETERMINERS) or lowered[max(start - 2, 0)] in _PREPOSITIONS:
        return False
    return subject.isalpha() and (not nominal or start < at - 1 or after in _DETERMINERS - {"del", "esta"})


def _is_pronoun_el(lowered: list[str], at: int, forms: WordForms) -> bool:
    """Whether "el" is "él", because the next word cannot follow an article."""
    after = lowered[at + 1]
    if after in _NEVER_AFTER_ARTICLE:
        return True
    skipped = after in _BEFORE_VERB or after in ("solo", "sólo", "siempre", "sí", "si", "mismo", "jamás")
    verb = lowered[at + 2] if skipped else after
    if skipped and verb in _CLITICS:
        return True
    # A subjunctive is spelled like too many nouns, such as "ensanche". "El rechazó" is a misspelt noun.
    persons = {r.feats["Person"] for r in forms.verb(verb) if r.feats.get("Mood") in ("Ind", "Cnd")}
    return "3" in persons and (verb in _VERBS_AFTER_EL or not forms.is_nominal(verb.replace("ó", "o")))


def _homograph(lowered: list[str], at: int, forms: WordForms, no_accents: bool) -> str:
    """The accented form of "el", "tu", "mi", "se", "si" or "esta" if its context calls for one, or ""."""
    word, before, after = lowered[at], lowered[at - 1], lowered[at + 1]
    last = after in ".,;!?"
    if word == "se":
        return "sé" if before in ("no", "lo", "ya", "yo") and (last or after in _QUESTIONS) else ""
    if word == "si":
        return "sí" if last and (no_accents or not forms.verb(before)) else ""
    if word == "el" and _is_pronoun_el(lowered, at, forms):
        return "él"
    if word in ("el", "tu", "mi"):
        verb = any("Mood" in r.feats for r in forms.verb(after)) and not forms.is_nominal(after)
        alone = (
            last
            or after in _CLITICS
            or (no_accents and (after == "no" or (verb and forms.rank(after) < 2000)))
        )
        return {"el": "él", "tu": "tú", "mi": "mí"}[word] if alone else ""
    if before in _PREPOSITIONS or (
        forms.is_noun(after) and after not in _ADVERBS | _DETERMINERS | _PREPOSITIONS
    ):
        return ""
    predicate = any(r.feats["VerbForm"] in ("Ger", "Part") for r in forms.verb_ignoring_accents(after))
    masculine = after.endswith("o") and forms.is_adjective(after)
    predicate = predicate or (
        forms.is_adjective(after) and lowered[at + 2] in (".", ",", "!", "?", "de", "y")
    )
    follows = last or after in _ADVERBS or after in _DETERMINERS or after in _PREPOSITIONS
    verb = (
        after.endswith("ndo")
        or before in _DATIVES | {"se", "no"}
        or (no_accents and (predicate or masculine or follows))
    )
    return word.replace("a", "á") if verb else ""
