"""Conjugates Spanish verbs, including the forms of "vos"."""

import re
from collections.abc import Callable, Iterator
from functools import cache

INFINITIVE, GERUND, PARTICIPLE = "VerbForm=Inf", "VerbForm=Ger", "VerbForm=Part"
_PERSONS = [f"Number={number}|Person={person}" for number in ("Sing", "Plur") for person in "123"]
_STRESSED_ON_STEM = 0, 1, 2, 5  # indices of `_PERSONS`

# Present; preterite stem; subjunctive stem; imperative of "tú". A dash is regular.
SUPPLETIVE = {
    "ser": "soy eres es somos sois son; fu; se; sé",
    "ir": "voy vas va vamos vais van; fu; vay; ve",
    "haber": "he has ha hemos habéis han; hub; hay; -",
    "estar": "estoy estás está estamos estáis están; estuv; -; -",
    "dar": "doy das da damos dais dan; di; -; da",
    "ver": "veo ves ve vemos veis ven; vi; ve; ve",
    "saber": "sé sabes sabe sabemos sabéis saben; sup; sep; sabe",
}
_EXTRA = {  # further forms, each with its mood, person and tense
    "ser": [("sos", "Ind", 1, "Pres")],
    "saber": [("sabés", "Ind", 1, "Pres")],
    "haber": [("hay", "Ind", 2, "Pres")],
    "ir": [("vamos", "Imp", 3, "")],
}
_IMPERFECTS = {"ser": "era éramos", "ir": "iba íbamos", "ver": "veía veíamos"}
# By the verb's ending: stems of "yo", of the preterite and of the future; imperative; participle.
_FAMILIES = {
    "tener": "teng tuv tendr ten -",
    "poner": "pong pus pondr pon puesto",
    "venir": "veng vin vendr ven -",
    "hacer": "hag hic har haz hecho",
    "facer": "fag fic far faz fecho",
    "decir": "dig dij dir di dicho",
    "traer": "traig traj - - -",
    "caer": "caig - - - -",
    "salir": "salg - saldr sal -",
    "valer": "valg - valdr - -",
    "ducir": "duzc duj - - -",
    "querer": "- quis querr - -",
    "poder": "- pud podr - -",
    "caber": "quep cup cabr - -",
    "haber": "- - habr - -",
    "saber": "- - sabr - -",
    "oír": "oig - oir oye -",
    "brir": "- - - - bierto",
    "scribir": "- - - - scrito",
    "olver": "- - - - uelto",
    "morir": "- - - - muerto",
    "romper": "- - - - roto",
}
_FAMILY = re.compile(f"(.*?)({'|'.join(_FAMILIES)})")
_LAST_VOWEL = re.compile(r"(.*)([aeiou])(?<![gq]u)([^aeiou]*|[^aeiou]*[gq]u)")
# The vowel changes that a stem may have, and the spellings of its last consonant before "e" and before "a".
_VOWEL_CHANGES = {"e": ("ie", "i"), "o": ("ue",), "i": ("í", "ie"), "u": ("ú", "ue")}
_BEFORE_E = {"c": "qu", "g": "gu", "z": "c", "gu": "gü"}
_BEFORE_A = {"gu": "g", "qu": "c", "g": "j", "c": "z"}


@cache
def finite(mood: str, person: int, tense: str = "") -> str:
    """The UD features of a finite form. Persons are counted from 0 ("yo") to 5 ("ellos")."""
    return f"Mood={mood}|{_PERSONS[person]}|{f'Tense={tense}|' if tense else ''}VerbForm=Fin"


def beginnings(lemma: str) -> list[str]:
    """Prefixes such that every form of the verb starts with one, if accents are ignored."""
    match = _LAST_VOWEL.fullmatch(lemma[:-2])
    if not match or lemma in (*SUPPLETIVE, "caber"):
        return [""]
    before, vowel, after = match.groups()
    if _FAMILY.fullmatch(lemma):
        return [before]
    consonant = after[:1].strip("cgqz")  # these change their spelling
    vowels = vowel, *_VOWEL_CHANGES.get(vowel, ()), *("u" if vowel == "o" else "")
    return [before + new + consonant for new in vowels]


def conjugate(lemma: str, rank: Callable[[str], int]) -> Iterator[tuple[str, str]]:
    """Yield each (form, features) of a verb. Its stem changes if `rank` finds that spelling commoner."""
    stem, vowel = lemma[:-2], lemma[-2].replace("í", "i")
    ar = vowel == "a"
    family = _FAMILY.fullmatch(lemma)
    parts = _FAMILIES[family[2]].split() if family else ["-"] * 5
    yo, strong, future, imperative, participle = (family[1] + p if family and p != "-" else "" for p in parts)
    stressed, weak = _stems(stem, vowel, rank)
    theme = "a" if ar else "e"
    plural = {"a": ("amos", "áis"), "e": ("emos", "éis"), "i": ("imos", "ís")}[vowel]
    yo_stem = yo or _before_other_vowel(stressed, ar)
    present = [(stressed if ar else yo_stem) + "o", stressed + theme + "s", stressed + theme]
    present += [stem + plural[0], stem + plural[1], stressed + theme + "n"]
    subj_stems = yo_stem, yo or _before_other_vowel(weak, ar)
    if lemma in SUPPLETIVE:
        forms, strong, irregular_stem, imperative = SUPPLETIVE[lemma].split("; ")
        present, imperative = forms.split(), imperative.strip("-")
        subj_stems = subj_stems if irregular_stem == "-" else (irregular_stem, irregular_stem)
        participle = "visto" if lemma == "ver" else ""
    elif lemma not in ("prever", "entrever"):
        yield stem + {"a": "ás", "e": "és", "i": "ís"}[vowel], finite("Ind", 1, "Pres")
        yield stem + {"a": "á", "e": "é", "i": "í"}[vowel], finite("Imp", 1)
    endings = "e es e emos éis en" if ar else "a as a amos áis an"
    if lemma in ("estar", "dar"):
        endings = "é és é emos éis én" if lemma == "estar" else "é es é emos eis en"
    subjunctive = [subj_stems[n not in _STRESSED_ON_STEM] + end for n, end in enumerate(endings.split())]
    preterite = _preterite(stem, weak, "anduv" if lemma == "andar" else strong, ar)
    imperfect, imperfect_we = _IMPERFECTS.get(
        lemma, f"{stem}aba {stem}ábamos" if ar else f"{stem}ía {stem}íamos"
    ).split()
    future = future or lemma.replace("í", "i")
    base = preterite[5][:-3]
    accented = base[:-1] + {"a": "á", "e": "é"}[base[-1]]
    for mood, tense, paradigm in [
        ("Ind", "Pres", present),
        ("Ind", "Past", preterite),
        ("Ind", "Imp", _six_persons(imperfect, imperfect_we)),
        ("Ind", "Fut", [future + end for end in "é ás á emos éis án".split()]),
        ("Cnd", "", _six_persons(future + "ía", future + "íamos")),
        ("Sub", "Pres", subjunctive),
        ("Sub", "Imp", _six_persons(base + "ra", accented + "ramos")),
        ("Sub", "Imp", _six_persons(base + "se", accented + "semos")),
    ]:
        for person, form in enumerate(paradigm):
            yield form, finite(mood, person, tense)
    if lemma != "haber":
        tu, vosotros = imperative or present[2], lemma[:-1] + "d"
        imperatives = [tu, subjunctive[2], subjunctive[3], vosotros, subjunctive[5]]
        yield from ((form, finite("Imp", person)) for person, form in enumerate(imperatives, 1))
    for form, mood, person, tense in _EXTRA.get(lemma, ()):
        yield form, finite(mood, person, tense)
    yield lemma, INFINITIVE
    yield stem + "ando" if ar else _glide("pud" if lemma == "poder" else weak, "iendo"), GERUND
    regular = stem + ("ado" if ar else "ído" if stem.endswith(("a", "e", "o")) else "ido")
    for ending in ("o", "a", "os", "as"):
        yield (participle or regular)[:-1] + ending, PARTICIPLE


def _six_persons(singular: str, we: str) -> list[str]:
    return [singular, singular + "s", singular, we, singular + "is", singular + "n"]


def _stems(stem: str, vowel: str, rank: Callable[[str], int]) -> tuple[str, str]:
    """The stem under stress ("duerm") and the one before "-ió" ("durm")."""
    if vowel == "i" and re.search(r"[^gq]u$|^o$", stem):
        return stem + "y", stem + "y"
    match = _LAST_VOWEL.fullmatch(stem)
    if not match:
        return stem, stem
    before, old, after = match.groups()
    ending = "an" if vowel == "a" else "en"
    changes = [new for new in _VOWEL_CHANGES.get(old, ()) if new != "i" or vowel == "i"]
    if vowel == "i" and old == "e" and not after:
        changes = ["í"]
    new = min([old, *changes], key=lambda new: rank(before + new + after + ending))
    raised = {"e": "i", "o": "u"}.get(old, old) if vowel == "i" and new != old else old
    return before + new + after, before + raised + after


def _before_other_vowel(stem: str, ar: bool) -> str:
    """The stem as it is spelled in the subjunctive: "busqu", "elij", "conozc"."""
    if not ar and re.search("[aeou]c$", stem) and not stem.endswith(("cuec", "coc")):
        return stem[:-1] + "zc"
    spellings = _BEFORE_E if ar else _BEFORE_A
    end = next((end for end in (stem[-2:], stem[-1:]) if end in spellings), "")
    return stem.removesuffix(end) + spellings.get(end, "")


def _glide(stem: str, ending: str) -> str:
    """Join a stem to an ending that begins with an unstressed "i": "leyó", "riendo", "dijeron"."""
    if stem.endswith(("y", "i", "ñ", "ll")):
        return stem + ending[1:]
    return stem + ("y" + ending[1:] if not stem or stem.endswith(("a", "e", "o")) else ending)


def _preterite(stem: str, weak: str, strong: str, ar: bool) -> list[str]:
    if strong in ("fu", "di", "vi"):
        root, third = (strong, "fue") if strong == "fu" else (strong[0], strong + "o")
        last = "fueron" if strong == "fu" else strong + "eron"
        return [root + "i", root + "iste", third, root + "imos", root + "isteis", last]
    if strong:
        third = strong[:-1] + "zo" if strong.endswith("c") else strong + "o"
        last = strong + ("eron" if strong.endswith("j") else "ieron")
        return [strong + "e", strong + "iste", third, strong + "imos", strong + "isteis", last]
    if ar:
        return [
            _before_other_vowel(stem, ar) + "é",
            *(stem + end for end in "aste ó amos asteis aron".split()),
        ]
    i = stem + ("í" if stem.endswith(("a", "e", "o")) else "i")
    return [stem + "í", i + "ste", _glide(weak, "ió"), i + "mos", i + "steis", _glide(weak, "ieron")]
