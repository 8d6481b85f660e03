"""Writes resolved Spanish: replaces pronouns and possessives, and restores dropped subjects."""

import re
from itertools import product, takewhile

from evocoref.document import Mention, Word
from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent, Rewriter
from evocoref.linguistics.tree import fold
from evocoref_es.grammar import GRAMMAR
from evocoref_es.parsing.pronouns import CLITICS
from evocoref_es.rewriting.clitics import after_preposition, agrees, revise_clitics, verb_group_end

PRONOUNS = {"él": "Masc", "el": "Masc", "ella": "Fem", "ellos": "Masc", "ellas": "Fem"}
INDEFINITES = {"un": "el", "una": "la", "unos": "los", "unas": "las"}
QUANTIFIERS = frozenset("ningún ninguna cada cualquier qué cuál cuánto cuánta algún alguna".split())
INTENSIFIERS = frozenset("mismo misma mismos mismas solo sola solos solas dos tres cuatro".split())
# Words that come between a subject and its verb.
PREVERBAL = CLITICS.keys() | frozenset(
    "no ni nunca jamás jamas ya aún todavía todavia también tambien tampoco siempre apenas casi "
    "solo sólo recién recien sí siquiera hasta incluso".split()
)
INTERROGATIVES = frozenset(
    "qué quién quiénes cuál cuáles cómo dónde adónde cuándo cuánto cuánta cuántos cuántas".split()
)
# After these words a subject follows its verb, in statements as well as questions.
FRONTED = frozenset(
    "quien quienes cual cuanto cuanta cuantos cuantas donde como aquí aqui ahí ahi allí".split()
)
# Verbs that take no object, so that a noun phrase straight after one is its subject.
PRESENTATIONAL = frozenset("existir llegar venir salir aparecer quedar faltar sobrar ocurrir estar".split())
IMPERSONAL_WITH_HACER = frozenset("rato frío frio calor sol viento".split())  # "hace frío" has no subject
# "a su vez", "por su parte": the possessive is part of the idiom.
IDIOMS = frozenset(
    "vez culpa causa nombre parte día momento caso juicio contra favor lugar entender parecer alrededor "
    "totalidad mayoría conjunto manera modo pesar paso cuenta lado vida".split()
)
# Feminine, but "el" in the singular.
STRESSED_A = frozenset(
    "agua alma arma área aula águila hambre habla hacha ala acta alta ancla asma aura ave ama".split()
)

ADDRESSES = frozenset("profe maestro chiquillos chicos che wey compadre hermano hermana amigo amiga".split())
# A verb with its clitics, which taggers take for a name when it opens a sentence: "Tráigalo".
VERB_AND_CLITICS = re.compile(r"(\w*[áéíóú]\w*|\w{5,}[aenr])(me|te|se|nos|l[aeo]s?)")


class SpanishRewriter(Rewriter):
    genitive = "de"
    insults, pejoratives, quantifiers = map(GRAMMAR.lexicon.words, ("insults", "pejoratives", "quantifiers"))

    def is_name(self, name: Name) -> bool:
        form, lexicon = name.head.form.lower(), GRAMMAR.lexicon
        if name.first < name.last or fold(form) in lexicon.first_names:
            return True
        if form in ADDRESSES or form in lexicon.sexes or form in lexicon.pronouns:
            return False
        before = name.sentence.words[name.first - 1]
        opens = name.first == 0 or before.upos == "PUNCT" or before.form.startswith("@")
        if name.head.form.islower() and name.rank == Rank.NAME:
            return not VERB_AND_CLITICS.fullmatch(form)
        return not (opens and VERB_AND_CLITICS.fullmatch(form) and not name.head.entity.endswith("place"))

    def phrase(self, name: Name) -> str | None:
        text, first = super().phrase(name), name.words[0]
        opening = first.form.lower()
        if text is None or opening in QUANTIFIERS:
            return None
        text = re.sub(r"^(\w+) (únic|propi)[oa]s? (?=\w)", r"\1 ", text)  # true only of the first mention
        if opening in INDEFINITES and first is not name.head:
            return INDEFINITES[opening] + re.sub(r"^\w+( sol[oa]\b)?", "", text)  # "un plan" is "el plan"
        if name.rank in (Rank.NAME, Rank.TAG) or name.coordinated or opening in ("don", "doña"):
            return text
        if first.upos == "DET" and not opening.startswith("otr"):
            return text
        article = _article(name.head, name.plural, first)
        return article and f"{article} {text}"

    def revise(self, draft: Draft) -> None:
        conflicting = _conflicting_mentions(draft)
        mentions = [
            (mention, referent)
            for mention, referent in draft.open_mentions()
            if mention not in conflicting and not _is_addressed(draft, referent)
        ]
        restored = set()
        for mention, referent in sorted(mentions, key=lambda pair: pair[0].order):
            if mention.zero:
                given = referent in restored or _is_named_earlier(draft, mention, referent)
                if not given and _restore_subject(draft, mention, referent):
                    restored.add(referent)
            elif draft.lower(mention.head) in ("su", "sus"):
                if not _in_idiom(draft, mention.head):
                    _replace_possessive(draft, mention.head, referent)
            elif draft.lower(mention.head) in PRONOUNS:
                _replace_pronoun(draft, mention.head, referent)
        revise_clitics(draft, {mention.head: referent for mention, referent in mentions if mention.words})


def _is_addressed(draft: Draft, referent: Referent) -> bool:
    """Whether the referent is the author or the addressee, whose "estaba" or "su" is not third person."""
    if referent.accounts & draft.participants:
        return True
    formal = ("usted", "ustedes", "ud", "ud.", "uds", "uds.")
    return any((word.norm or word.form).lower() in formal for word in referent.heads[:50])


def _in_idiom(draft: Draft, possessive: int) -> bool:
    """Whether "su" is in a listed idiom: "a su antojo" is never "al antojo de los vecinos"."""
    phrases = (
        "_".join(fold(draft.lower(i)) for i in range(possessive - before, possessive + after + 1))
        for before, after in product((0, 1, 2), (1, 2, 3))
    )
    return not GRAMMAR.lexicon.words("possessive_idioms").isdisjoint(phrases)


def _is_named_earlier(draft: Draft, zero: Mention, referent: Referent) -> bool:
    """Whether the sentence has named the subject already: "el municipio dice que abrirá"."""
    return any(
        other is referent
        and mention.words
        and mention.order < zero.order
        and (
            draft.upos(mention.head) in ("NOUN", "PROPN")
            or (draft.is_replaced(mention.head) and draft.lower(mention.head) in PRONOUNS)
        )
        for mention, other in draft.referents.items()
    )


def _conflicting_mentions(draft: Draft) -> set[Mention]:
    """Find a verb's dropped subject and object clitic that share a chain. One of the links is wrong."""
    found = set()
    for zero, referent in draft.referents.items():
        if zero.zero:
            before = takewhile(lambda i: draft.lower(i) in CLITICS, range(zero.zero.after - 1, -1, -1))
            clitics = {i for i in before if draft.lower(i).startswith("l") and draft.at.get(i) is referent}
            if clitics:
                found |= {zero, *(m for m in draft.referents if m.words and m.head in clitics)}
    return found


def _has_late_subject(draft: Draft, verb: int) -> bool:
    """Whether the subject only seems dropped: "acá está el estudio", "hace meses"."""
    lemma, following = draft.words[verb].lemma, verb + 1
    if lemma == "hacer":
        nouns = (word.lemma for word in draft.words[following : following + 2])
        return any(
            noun in IMPERSONAL_WITH_HACER or GRAMMAR.lexicon.categories.get(noun) == "time" for noun in nouns
        )
    if lemma not in PRESENTATIONAL or (draft.upos(following), draft.upos(following + 1)) != ("DET", "NOUN"):
        return False
    noun = draft.words[following + 1]
    return noun.deprel != "obl" and GRAMMAR.lexicon.categories.get(noun.lemma) != "time"  # "llega el lunes"


def _article(noun: Word, plural: bool, following: Word) -> str | None:
    gender = noun.feats.get("Gender")
    if gender == "Masc":
        return "los" if plural else "el"
    if gender == "Fem":
        return "las" if plural else "el" if following.form.lower() in STRESSED_A else "la"
    return None


def _replace_contracting(draft: Draft, index: int, text: str) -> None:
    """Replace a word, and make "al" or "del" of the preposition before it where due."""
    preposition = draft.lower(index - 1)
    if preposition in ("a", "de") and text.split(" ")[0] == "el":
        draft.remove(index - 1)
        text = after_preposition(preposition, text)
    draft.replace(index, text)


def _replace_pronoun(draft: Draft, index: int, referent: Referent) -> None:
    form = draft.lower(index)
    if draft.lower(index + 1) in INTENSIFIERS or draft.children(index, "acl", "appos", "nummod"):
        return
    if form == "el" and draft.upos(index) != "PRON":
        return
    if agrees(referent.name, PRONOUNS[form], form.endswith("s")):
        _replace_contracting(draft, index, referent.text)


def _replace_possessive(draft: Draft, index: int, referent: Referent) -> None:
    """Rewrite "sus decisiones" as "las decisiones del alcalde"."""
    noun = draft.words[index].head
    if not index < noun <= index + 3 or draft.upos(noun) != "NOUN" or draft.lower(index + 1)[:5] == "propi":
        return
    if draft.lower(noun) in IDIOMS and draft.lower(index - 1) in ("a", "por", "en", "de"):
        return
    if any(not draft.children(other, "det", "case") for other in draft.children(noun, "conj")):
        return  # "su fuerza y valor"
    end = _adjectives_end(draft, noun)
    if end > noun and draft.words[draft.words[noun].head].lemma in ("tener", "dejar", "llevar"):
        return  # "tiene su pancarta pintada": the adjective may be the verb's
    if draft.lower(end + 1) == "de" and draft.upos(end + 2) in ("NOUN", "PROPN"):
        end = _adjectives_end(draft, end + 2)  # "su casa de campo"
    if draft.lower(end + 1) == "de":
        return  # a second "de" would leave it unclear which is the owner
    if draft.upos(end + 1) in ("PROPN", "NOUN", "NUM") or draft.lower(end + 1) in ("-", '"', "“", "«"):
        return  # "su hijo Pedro"
    if article := _article(draft.words[noun], draft.lower(index) == "sus", draft.words[index + 1]):
        _replace_contracting(draft, index, article)
        draft.insert_after(end, after_preposition("de", referent.text))


def _adjectives_end(draft: Draft, noun: int) -> int:
    end = noun
    while True:
        step = 2 if draft.lower(end + 1) in ("más", "menos", "muy", "y", "e", "o") else 1
        if draft.upos(end + step) != "ADJ" or not noun <= draft.words[end + step].head <= end:
            return end
        end += step


def _restore_subject(draft: Draft, mention: Mention, referent: Referent) -> bool:
    """Write a dropped subject's name beside its verb, if that is safe. Return whether it was."""
    verb = draft.finite_verb(mention.head)
    if verb is None or not _takes_subject(draft, verb, referent.name) or _has_late_subject(draft, verb):
        return False
    start = verb
    while draft.lower(start - 1) in PREVERBAL and not (
        draft.joined(start - 1) and draft.upos(start - 2) != "PUNCT"
    ):
        start -= 1
    if (
        draft.lower(start - 1) in ("y", "e", "o")
        or draft.lower(start) == "ni"
        or draft.words[mention.head].deprel == "conj"
    ):
        subjects = (m for m, other in draft.referents.items() if other is referent and m.head < start)
        if any(m.zero or draft.words[m.head].deprel.startswith("nsubj") for m in subjects):
            return False  # "Marta llegó y se fue" has its subject already
    if _is_inverted(draft, start):
        end = verb_group_end(draft, verb)
        draft.insert_after(end + (draft.lower(end + 1) in ("cuenta", "falta", "caso")), referent.text)
    else:
        draft.insert_before(start, referent.text)
    return True


def _takes_subject(draft: Draft, verb: int, name: Name) -> bool:
    """Whether a verb has the third-person form that agrees with a name."""
    feats, form = draft.words[verb].feats, draft.lower(verb)
    # "estaba" and "tendría" are first and third person alike, so a tagger's choice means nothing.
    third = feats.get("Person") == "3" or (feats.get("Person") == "1" and form.endswith("a"))
    if form.endswith(("é", "í", "i", "s", "y")) and form not in ("es", "esté", "dé"):
        return False
    return third and feats.get("Mood") != "Imp" and form.endswith("n") == name.plural


def _is_inverted(draft: Draft, start: int) -> bool:
    """Whether a question word or a quotation comes first, so that the subject follows the verb."""
    if {draft.lower(start - 1), draft.lower(start - 2)} in ({",", quote} for quote in '"”»'):
        return draft.lower(start - 1) == "," or not draft.joined(start)  # "Es mentira", dijo Eva
    for index in range(start - 1, max(start - 4, -1), -1):
        form = draft.lower(index)
        if form in INTERROGATIVES or (form in FRONTED and (index == start - 1 or form.startswith("cuant"))):
            return True
        if form in ("que", "cuando") and _opens_question(draft, index):
            return True
        if draft.upos(index) in ("PUNCT", "VERB", "AUX", "SCONJ"):
            break
    return False


def _opens_question(draft: Draft, index: int) -> bool:
    """Whether a question word has lost its accent: "por que no vino?"."""
    before = index - 1
    while draft.upos(before) in ("ADP", "CCONJ") or draft.lower(before).startswith("@"):
        before -= 1
    asks = any(word.form.startswith("?") for word in draft.words[index:])
    return draft.lower(before) == "¿" or (asks and draft.upos(before) in ("", "PUNCT"))


REWRITER = SpanishRewriter()
