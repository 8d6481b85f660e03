"""Replaces Spanish object clitics with full objects: "prestárselo" becomes "prestar el libro a Eva"."""

import re
from collections.abc import Iterator

from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent
from evocoref_es.grammar import GRAMMAR
from evocoref_es.parsing.pronouns import CLITICS
from evocoref_es.rewriting.articles import gender_of
from evocoref_es.rewriting.personal_a import may_be_person, takes_personal_a

ACCUSATIVES = {"lo": "Masc", "la": "Fem", "los": "Masc", "las": "Fem"}
# Verbs that allow clitic climbing, from the verb that the clitic belongs to: "lo quiere comprar".
AUXILIARIES = frozenset(
    "haber llegar estar ir poder querer deber tener soler acabar volver empezar comenzar seguir venir "
    "andar intentar necesitar saber pensar lograr tratar terminar continuar".split()
)
PROGRESSIVES = frozenset("estar ir seguir venir andar continuar acabar terminar".split())
# Verbs whose "lo" is no object, or has a predicate: "lo es", "los hay", "así lo llaman".
COPULAS = frozenset("ser estar parecer haber llamar".split())
# Verbs whose dative clitic can be dropped. Others keep it beside the name: "le gusta a Eva".
GIVING = frozenset(
    "dar pedir prestar enviar mandar entregar regalar contar explicar preguntar ofrecer "
    "vender devolver mostrar enseñar escribir pagar comunicar agradecer responder contestar "
    "prometer exigir recomendar".split()
)
# Verbs whose subject follows them, and is seldom dropped: "que te guste".
LIKING = frozenset("gustar encantar importar molestar interesar doler convenir".split())
# With other verbs, "le" may be an owner, a direct object or part of an idiom, and a name reads badly.
WITH_DATIVE = GIVING | LIKING | frozenset("decir hablar creer desear parecer faltar sobrar quitar".split())
# Adverbs that stay next to their verb: "no vimos más a Eva".
CLOSE_ADVERBS = frozenset("más mas mucho poco bastante demasiado tanto bien mal también tampoco".split())
# Verbs whose "se" before "lo" is reflexive, and does not stand for "le".
PRONOMINAL = frozenset(
    "comer beber tomar llevar merecer ganar perder creer saber imaginar gastar saltar".split()
)
DEMONSTRATIVES = frozenset("este esta estos estas ese esa esos esas esto eso".split())
TOTALS = frozenset("todo toda todos todas".split())
_UNACCENTED = str.maketrans("áéíóúÁÉÍÓÚ", "aeiouAEIOU")
_SYLLABLE = re.compile("[iuü]*[aeoáéíóú][iu]?|[iuü]+")


def after_preposition(preposition: str, text: str) -> str:
    """Put "a" or "de" before a phrase, contracted to "al" or "del" before "el"."""
    if text.split(" ")[0] == "el":
        return f"{preposition}l{text[2:]}"
    return f"{preposition} {text}"


def agrees(name: Name, gender: str, plural: bool) -> bool:
    """Whether a name can stand for a pronoun. Taggers only guess the gender of a proper name."""
    if name.plural != plural:
        return False
    return name.rank != Rank.DESCRIPTION or name.coordinated or gender_of(name.head) in ("", gender)


def correct_accent(word: str) -> str:
    """A verb's spelling once it has lost clitics: "prestár" gives "prestar", and "dándome" stays."""
    lower = word.lower()
    accent = re.search("[áéíóú]", lower)
    if accent is None or lower == "dé" or re.search("[aeo]h?[íú]|[íú][aeo]", lower):
        return word
    before = len(_SYLLABLE.findall(lower[: accent.end()])) - 1
    after = len(_SYLLABLE.findall(lower[accent.start() :])) - 1
    open_end = lower[-1] in "aeiouáéíóúns"
    needed = after > 1 or (after == 1 and not open_end) or (after == 0 and before > 0 and open_end)
    return word if needed else word.translate(_UNACCENTED)


def verb_group_end(draft: Draft, verb: int) -> int:
    """The last word of "ha querido comprarme", given its first."""
    end = verb
    while draft.upos(end) == "AUX" or draft.words[end].lemma in AUXILIARIES:
        following = end + (2 if draft.lower(end + 1) in ("a", "de", "que") else 1)
        if not draft.upos(following):
            break
        form = draft.words[following].feats.get("VerbForm")
        lemma, adjacent = draft.words[end].lemma, following == end + 1
        perfect = lemma == "haber" and adjacent and draft.upos(following) != "PUNCT"
        progressive = form == "Ger" and adjacent and lemma in PROGRESSIVES
        if not (perfect or progressive or form == "Inf"):
            break
        end = following
    while draft.joined(end + 1) and draft.lower(end + 1) in CLITICS:
        end += 1
    return end


def revise_clitics(draft: Draft, referents: dict[int, Referent]) -> None:
    """Replace the clitics among `referents`, which maps a word to what it stands for."""
    for cluster, verb in _clusters(draft):
        if not referents.keys() & cluster:
            continue
        end = verb_group_end(draft, verb)
        main = next(i for i in range(end, verb - 1, -1) if i == verb or draft.lower(i) not in CLITICS)
        if _is_followed_closely(draft, end):
            continue
        replaceable = {
            i: referents[i] for i in cluster if i in referents and not _is_doubled(draft, i, verb, main)
        }
        direct = (
            None if _is_followed_by_phrase(draft, end) else _direct_object(draft, cluster, replaceable, main)
        )
        lemma = draft.words[main].lemma.split(" ")[0]
        takes_dative = lemma in WITH_DATIVE or direct is not None or _has_bare_object(draft, end)
        indirect = _indirect_object(draft, cluster, replaceable) if takes_dative else None
        forms = [draft.lower(i) for i in cluster]
        if direct is not None and indirect is None and "se" in forms and lemma not in PRONOMINAL:
            continue  # this "se" may be "le", "les" or a reflexive
        if direct is None and "se" in forms:
            continue  # "se le cayó el vaso" has no good place for a name
        dropped, place = [], end + _has_close_adverb(draft, end)
        if direct is not None:
            text, personal = replaceable[direct].text, takes_personal_a(replaceable[direct], lemma)
            draft.insert_after(place, after_preposition("a", text) if personal else text)
            dropped.append(direct)
        if indirect is not None:
            place = place if direct is not None else _short_object_end(draft, place)
            draft.insert_after(place, after_preposition("a", replaceable[indirect].text))
            if draft.lower(indirect) == "se" or (lemma in GIVING and len(cluster) == 1):
                dropped.append(indirect)
        elif direct is None and _doubles_pronoun(draft, cluster, end):
            dropped += cluster
        _drop(draft, cluster, verb, dropped)


def _is_followed_closely(draft: Draft, end: int) -> bool:
    """Whether an object cannot go after a verb: "lo tengo apuntado", "no lo defiende ni su mujer"."""
    if draft.upos(end + 1) == "VERB" and draft.words[end + 1].feats.get("VerbForm") in ("Part", "Inf"):
        return True
    if draft.lower(end + 1) == "y" and draft.upos(end + 2) == "VERB" and draft.upos(end + 3) in ("", "PUNCT"):
        return True  # "los compran y venden" has one object for both verbs
    return draft.upos(end + 1) == "ADJ" or draft.lower(end + 1) in ("ni", "o")


def _has_close_adverb(draft: Draft, end: int) -> bool:
    """Whether a short adverb follows a verb and modifies it: "vimos más", but not "corre más rápido"."""
    is_last = draft.upos(end + 2) in ("", "PUNCT", "SYM", "CCONJ")
    before_clause = draft.lower(end + 1) in ("también", "tampoco") and draft.lower(end + 2) == "que"
    return draft.lower(end + 1) in CLOSE_ADVERBS and (is_last or before_clause)


def _has_bare_object(draft: Draft, verb: int) -> bool:
    """Whether a bare noun follows a verb. The two are often an idiom: "le hace caso", "le tira tierra"."""
    return draft.upos(verb + 1) == "NOUN" and draft.lower(verb + 2) not in ("de", "que")


def _is_followed_by_phrase(draft: Draft, end: int) -> bool:
    """Whether a subject or a predicate follows a verb, and would run into an object: "lo tenía Ana"."""
    noun = end + 1 + (draft.upos(end + 1) == "DET")
    is_time = draft.upos(noun) == "NOUN" and GRAMMAR.lexicon.categories.get(draft.words[noun].lemma) == "time"
    is_clitic = draft.upos(end + 1) == "PRON" and draft.lower(end + 1) in CLITICS
    return draft.upos(end + 1) in ("DET", "NOUN", "PROPN", "PRON", "NUM") and not (is_time or is_clitic)


def _doubles_pronoun(draft: Draft, cluster: list[int], end: int) -> bool:
    """Whether this is "lo echan a él", whose clitic is wrong once "él" is replaced by a name."""
    clitic = cluster[0]
    if len(cluster) > 1 or draft.lower(clitic) not in ACCUSATIVES or draft.lower(end + 1) != "a":
        return False
    return draft.at.get(end + 2) is draft.at[clitic] and draft.is_replaced(end + 2)


def _clusters(draft: Draft) -> Iterator[tuple[list[int], int]]:
    """Each run of clitics, with its host verb."""
    index = 0
    while index < len(draft.words):
        start = index
        enclitic = draft.joined(start) and draft.upos(start - 1) in ("VERB", "AUX")
        while draft.lower(index) in CLITICS and (index == start or draft.joined(index) == enclitic):
            index += 1
        if index == start:
            index += 1
        elif enclitic or draft.upos(index) in ("VERB", "AUX"):
            yield list(range(start, index)), start - 1 if enclitic else index


def _is_doubled(draft: Draft, clitic: int, verb: int, main: int) -> bool:
    """Whether the clause names the clitic's referent anyway: "a Eva le gusta", "el libro lo compré"."""
    dependents = [i for head in range(verb, main + 1) for i in draft.children(head) if i != clitic]
    end = verb_group_end(draft, verb)
    near = [*_clause_words(draft, min(clitic, verb), -1), *_clause_words(draft, end, 1)]
    marked = near if any(draft.lower(i) == "a" for i in near) else []  # parsers often misplace this phrase
    if any(draft.at.get(i) is draft.at[clitic] for i in (*dependents, *marked)):
        return True
    phrases = [i for i in dependents if draft.lower(i) not in CLITICS]
    if draft.lower(clitic) in ACCUSATIVES:
        if draft.lower(clitic - 1) in DEMONSTRATIVES:
            return True  # "esa la puse yo"
        if draft.lower(end + 1) in TOTALS and draft.upos(end + 2) != "DET":
            return True  # "las vendió todas"
        return any(draft.words[i].deprel == "obj" and i < verb for i in phrases)
    datives = (i for i in phrases if any(draft.lower(case) == "a" for case in draft.children(i, "case")))
    return any(draft.words[i].deprel in ("obj", "iobj", "obl:arg") for i in datives)


def _clause_words(draft: Draft, start: int, step: int) -> Iterator[int]:
    """The few words on one side of `start`, up to the edge of its clause."""
    for index in range(start + step, start + 7 * step, step):
        if draft.upos(index) in ("", "VERB", "AUX", "CCONJ", "SCONJ", "PUNCT"):
            return
        yield index


def _direct_object(
    draft: Draft, cluster: list[int], replaceable: dict[int, Referent], main: int
) -> int | None:
    index = cluster[-1]
    form = draft.lower(index)
    if index in replaceable and form in ACCUSATIVES and draft.words[main].lemma not in COPULAS:
        referent = replaceable[index]
        if agrees(referent.name, ACCUSATIVES[form], form.endswith("s")) and not may_be_person(referent):
            return index
    return None


def _indirect_object(draft: Draft, cluster: list[int], replaceable: dict[int, Referent]) -> int | None:
    for index in replaceable:
        form = draft.lower(index)
        if form in ("le", "les") and replaceable[index].name.plural == (form == "les"):
            return index
        if form == "se" and len(cluster) == 2 and draft.lower(index + 1) in ACCUSATIVES:
            subjects = (
                m for m, referent in draft.referents.items() if m.zero and referent is replaceable[index]
            )
            if not any(m.head == draft.words[index].head for m in subjects):
                return index
    return None


def _short_object_end(draft: Draft, verb: int) -> int:
    """Where a dative reads best: after "di agua", but straight after the verb if more follows."""
    end = verb
    while draft.upos(end + 1) in ("DET", "NUM", "NOUN", "ADJ") and end - verb < 4:
        end += 1
    closed = draft.upos(end + 1) in ("", "SYM") or draft.lower(end + 1) in (".", "!", "?", ";", ",")
    return end if closed or (end == verb + 1 and _has_bare_object(draft, verb)) else verb


def _drop(draft: Draft, cluster: list[int], verb: int, dropped: list[int]) -> None:
    """Remove some clitics of a cluster, and correct the accent of a verb that loses enclitics."""
    if verb > cluster[0]:
        for index in dropped:
            draft.remove(index)
    elif dropped:
        kept = "".join(draft.written(index) for index in cluster if index not in dropped)
        draft.replace(verb, correct_accent(draft.written(verb) + kept))
        for index in cluster:
            draft.replace(index, "")
