"""Writes resolved Spanish: replaces pronouns and possessives, and restores dropped subjects."""

import re
from bisect import bisect_left
from itertools import product, takewhile

from evocoref.document import Mention
from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent, Rewriter
from evocoref.linguistics.tree import fold
from evocoref_es.grammar import GRAMMAR
from evocoref_es.parsing.pronouns import CLITICS
from evocoref_es.rewriting.articles import definite_article, gender_of
from evocoref_es.rewriting.clitics import (
    ACCUSATIVES,
    LIKING,
    after_preposition,
    agrees,
    revise_clitics,
    verb_group_end,
)
from evocoref_es.rewriting.personal_a import takes_personal_a

LONGEST_OWNER = 4  # words; after "de", a longer one is hard to read
PRONOUNS = {"él": "Masc", "el": "Masc", "ella": "Fem", "ellos": "Masc", "ellas": "Fem"}
INDEFINITES = {"un": "el", "una": "la", "unos": "los", "unas": "las"}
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
# Verbs that replies use as commands: "mira", "deja de mentir".
COMMANDING = frozenset(
    """mirar dejar oír leer buscar pensar aprender estudiar revisar recordar imaginar preguntar escuchar andar
    votar probar intentar avisar perdonar disculpar callar parar esperar comparar""".split()
)
IMPERSONAL_WITH_HACER = frozenset("rato frío frio calor sol viento".split())  # "hace frío" has no subject
# "a su vez", "por su parte": the possessive is part of the idiom.
IDIOMS = frozenset(
    "vez culpa causa nombre parte día momento caso juicio contra favor lugar entender parecer alrededor "
    "tiempo época totalidad mayoría conjunto manera modo pesar paso cuenta lado vida".split()
)
ADVERBIAL_AFTER_DE = frozenset("vez verdad hecho momento golpe día noche paso inmediato".split())

ADDRESSES = frozenset("profe maestro chiquillos chicos che wey compadre hermano hermana amigo amiga".split())
USTED = frozenset("usted ustedes ud uds vd vds".split())
FORMAL_ADDRESSES = frozenset(
    """senor senora senorita senores senoras sr sra sres caballero doctor doctora presidente presidenta
    ministro ministra diputado diputada alcalde alcaldesa estimado estimada""".split()
)
# A verb with its clitics, which taggers take for a name when it opens a sentence: "Tráigalo".
VERB_AND_CLITICS = re.compile(r"(\w*[áéíóú]\w*|\w{5,}[aenr])(me|te|se|nos|l[aeo]s?)")


class SpanishRewriter(Rewriter):
    genitive, conjunction = "de", "y"
    first_names = GRAMMAR.lexicon.first_names
    placeholders = frozenset(
        """gente gentes persona personas cosa cosas algo tipo mayoria resto parte mitad monton par cantidad
        numero demas otros mundo ultimo ultima primero primera segundo segunda mismo misma
        cuantos cuantas pocos pocas""".split()
    )
    relational_nouns = frozenset("ausencia presencia falta hecho posibilidad lado fondo final".split())
    quantifying = frozenset(
        """ningun ninguna cada cualquier que cual cuanto cuanta cuantos cuantas algun alguna algunos algunas
        tanto tanta tantos tantas mucho mucha muchos muchas poco poca pocos pocas varios varias mas menos
        demasiado demasiada demasiados demasiadas bastante bastantes cierto cierta ciertos ciertas todo toda
        todos todas otro otra otros otras tal tales semejante miles cientos millones""".split()
    )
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
        if text is None:
            return None
        text = re.sub(" (che|po|wey|solo)$", "", text)  # fillers that parsers take for adjectives
        text = re.sub(
            r"^(\w+) (únic|propi|mism)[oa]s? (?=\w)", r"\1 ", text
        )  # true only of the first mention
        if opening in INDEFINITES and first is not name.head:
            return INDEFINITES[opening] + re.sub(r"^\w+( sol[oa]\b)?", "", text)  # "un plan" is "el plan"
        if _lacks_article(name) or _has_wrong_determiner(name):
            return None
        if name.rank in (Rank.NAME, Rank.TAG) or name.coordinated or opening in ("don", "doña"):
            return text
        if first.upos == "DET":
            return text
        if first is not name.head and first.upos != "NUM":
            return None  # "muy buen video" is a comment on the thing
        article = definite_article(name.head, name.plural, first)
        return article and f"{article} {text}"

    def joined(self, names: list[str]) -> str:
        return re.sub(r" y (?=h?[ií](?![aeou]))", " e ", super().joined(names), flags=re.IGNORECASE)

    def with_owner(self, name: Name, text: str, owner: Name, owner_text: str) -> str | None:
        if name.rank != Rank.DESCRIPTION or any(word.upos in ("ADP", "CCONJ") for word in name.words):
            return None
        article = definite_article(name.head, name.plural, name.words[1])
        return article and f"{article} {text.partition(' ')[2]} {after_preposition('de', owner_text)}"

    def revise(self, draft: Draft) -> None:
        conflicting = _conflicting_mentions(draft)
        mentions = [
            (mention, referent)
            for mention, referent in draft.open_mentions()
            if mention not in conflicting
            and not _is_addressed(draft, referent)
            and _is_topical(draft, mention, referent)
        ]
        if _addresses_formally(draft):
            mentions = [
                (m, referent) for m, referent in mentions if m.words and draft.lower(m.head) in PRONOUNS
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


def _lacks_article(name: Name) -> bool:
    """Whether a name or a list opens with a common noun: "Ministro Vidal", "muebles y trastos"."""
    first, *rest = name.words
    if not gender_of(first) or first.upos not in ("NOUN", "PROPN") or fold(first.form) in ("don", "dona"):
        return False
    if fold(first.form) in GRAMMAR.lexicon.first_names or first.entity.endswith("place"):
        return False
    if name.rank == Rank.DESCRIPTION:
        return name.coordinated
    is_title = fold(first.form) in FORMAL_ADDRESSES
    is_described = rest and rest[0].upos == "ADJ" and rest[0].form.islower()
    return bool(is_title or is_described or (not rest and first.entity[2:] in ("", "other")))


def _has_wrong_determiner(name: Name) -> bool:
    """Whether the author, or the parser, put a determiner that does not fit: "el bichos", "esta la casa"."""
    if name.first == name.last or (first := name.words[0]).upos != "DET":
        return False
    second = name.words[1]
    if second.feats.get("PronType") == "Art":
        return True
    is_noun = name.rank == Rank.DESCRIPTION and not name.coordinated
    return is_noun and first.form.lower().endswith("s") != name.plural


def _is_addressed(draft: Draft, referent: Referent) -> bool:
    """Whether the referent is the author or the addressee, whose "estaba" or "su" is not third person."""
    if referent.accounts & draft.participants:
        return True
    return any((word.norm or word.form).lower().rstrip(".") in USTED for word in referent.heads[:50])


def _is_topical(draft: Draft, mention: Mention, referent: Referent) -> bool:
    """Whether the post or its parent has mentioned the referent. Weak anaphors seldom reach any further."""
    mentions = referent.chain.mentions
    place = bisect_left(mentions, mention.order, key=lambda other: other.order)
    if place and draft.document.post_of(mentions[place - 1]) is draft.post:
        return True
    form, name = "" if mention.zero else draft.lower(mention.head), referent.name
    if not draft.ancestors or form in PRONOUNS:
        return True
    is_group = name.plural and name.rank == Rank.DESCRIPTION and takes_personal_a(referent, verb="")
    if is_group and form not in ACCUSATIVES:
        # A reply's "pagan" is often impersonal, unless it carries on a subject of the parent.
        is_subject = name.head.deprel.startswith("nsubj")
        return is_subject and draft.document.post_of(name.mention) is draft.ancestors[0]
    return draft.ancestors[0].id in referent.posts


def _addresses_formally(draft: Draft) -> bool:
    """Whether the sentence speaks to someone as "usted", whose verbs, "su" and "le" look third person."""
    for index in range(len(draft.words)):
        form = fold(draft.lower(index)).rstrip(".")
        if form in USTED:
            return True
        # A title without an article is a vocative: "suerte, señora".
        before, after = draft.upos(index - 1), draft.upos(index + 1)
        is_set_off = before in ("", "PUNCT") or (
            after in ("", "PUNCT") and before not in ("DET", "ADP", "ADJ")
        )
        if form in FORMAL_ADDRESSES and is_set_off and not draft.words[index].deprel.startswith("nsubj"):
            return True
    return False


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
    if draft.lower(index - 1) in ("todos", "todas") and referent.name.words[0].upos != "DET":
        return  # "todos los vecinos", but not "todos Ana y Luis"
    if agrees(referent.name, PRONOUNS[form], form.endswith("s")):
        _replace_contracting(draft, index, referent.text)


def _replace_possessive(draft: Draft, index: int, referent: Referent) -> None:
    """Rewrite "sus decisiones" as "las decisiones del alcalde"."""
    noun = draft.words[index].head
    if not index < noun <= index + 3 or draft.upos(noun) != "NOUN" or draft.lower(index + 1)[:5] == "propi":
        return
    if draft.lower(noun) in IDIOMS and draft.lower(index - 1) in ("a", "por", "para", "en", "de"):
        return
    if len(referent.text.split()) > LONGEST_OWNER:
        return
    if any(not draft.children(other, "det", "case") for other in draft.children(noun, "conj")):
        return  # "su fuerza y valor"
    end = _adjectives_end(draft, noun)
    if end > noun and draft.words[draft.words[noun].head].lemma in ("tener", "dejar", "llevar"):
        return  # "tiene su pancarta pintada": the adjective may be the verb's
    is_adverbial = draft.lower(end + 2) in ADVERBIAL_AFTER_DE
    if draft.lower(end + 1) == "de" and draft.upos(end + 2) in ("NOUN", "PROPN") and not is_adverbial:
        end = _adjectives_end(draft, end + 2)  # "su casa de campo"
    if draft.lower(end + 1) == "de":
        return  # a second "de" would leave it unclear which is the owner
    if draft.upos(end + 1) in ("PROPN", "NOUN", "NUM") or draft.lower(end + 1) in ("-", '"', "“", "«"):
        return  # "su hijo Pedro"
    if article := definite_article(draft.words[noun], draft.lower(index) == "sus", draft.words[index + 1]):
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
    if _may_be_command(draft, verb, mention.head) or draft.words[verb].lemma in LIKING:
        return False
    start = verb
    while _is_preverbal(draft, start - 1):
        start -= 1
    if (
        draft.lower(start - 1) in ("y", "e", "o")
        or draft.lower(start) == "ni"
        or draft.words[mention.head].deprel == "conj"
    ):
        subjects = (m for m, other in draft.referents.items() if other is referent and m.head < start)
        if any(m.zero or draft.words[m.head].deprel.startswith("nsubj") for m in subjects):
            return False  # "Marta llegó y se fue" has its subject already
    if referent.name.plural and {"me", "te", "nos", "os"} & {draft.lower(i) for i in range(start, verb)}:
        return False  # "me pagan" and "nos encierran" are most often impersonal
    if _may_be_subject(draft, start - 1) or draft.lower(start - 1) == "como":
        return False  # "como" puts the subject first if it means "since", and last if it means "how"
    if draft.lower(start - 1) == "que" and _opens_relative(draft, start - 1, mention.head):
        return False  # the relative pronoun may be the subject, or else that follows the verb
    if _is_inverted(draft, start):
        end = verb_group_end(draft, verb)
        end += draft.lower(end + 1) in ("cuenta", "falta", "caso")
        if draft.upos(end + 1) in ("DET", "ADJ", "NOUN"):
            return False  # it would part the verb from its object, and the two may be an idiom
        draft.insert_after(end, referent.text)
    else:
        is_copula = draft.words[verb].lemma in ("ser", "parecer") and draft.lower(verb - 1) not in CLITICS
        if is_copula and draft.upos(verb + 1) in ("", "PUNCT"):
            return False  # "que así sea", "la clase de jefe que es"
        draft.insert_before(start, referent.text)
    return True


def _opens_relative(draft: Draft, que: int, predicate: int) -> bool:
    """Whether "que" is a relative pronoun: "el que compró", "lo grande que es"."""
    has_article = "lo" in (draft.lower(que - 1), draft.lower(que - 2)) and draft.upos(que - 1) != "VERB"
    return has_article or draft.words[predicate].deprel.startswith("acl")


def _is_preverbal(draft: Draft, index: int) -> bool:
    """Whether a word goes between a subject and its verb. It may be written in two: "si quiera"."""
    if draft.joined(index) and draft.upos(index - 1) != "PUNCT":
        return False
    before, word, after = (draft.lower(i) for i in range(index - 1, index + 2))
    return word in PREVERBAL or "siquiera" in (before + word, word + after)


def _may_be_subject(draft: Draft, index: int) -> bool:
    """Whether the word before a verb may end a subject that the parser missed."""
    if draft.upos(index) not in ("NOUN", "PROPN", "ADJ", "PRON", "X", "NUM") or draft.lower(index)[0] == "@":
        return False
    return (
        draft.lower(index) not in INTERROGATIVES | FRONTED | {"que"}
        and GRAMMAR.lexicon.categories.get(draft.words[index].lemma) != "time"
    )


def _may_be_command(draft: Draft, verb: int, predicate: int) -> bool:
    """Whether a main verb may be a command, which is spelled as a third person: "deja", "deje"."""
    word = draft.words[verb]
    if draft.children(predicate, "mark") or word.feats.get("Tense", "Pres") != "Pres":
        return False
    if word.feats.get("Mood") == "Sub" or (word.lemma in COMMANDING and not draft.lower(verb).endswith("n")):
        return True
    if word.lemma in ("ser", "estar", "haber", "tener", "poder", "ir", "decir", "hacer"):
        return False  # their commands have other forms
    for index, other in enumerate(draft.words):
        form = draft.lower(index)
        has_enclitic = draft.joined(index + 1) and draft.lower(index + 1) in CLITICS
        is_command = has_enclitic and other.upos in ("VERB", "AUX") and not form.endswith(("r", "ndo"))
        if is_command or other.feats.get("Mood") == "Imp" or form in ("favor", "porfa"):
            return True
    return False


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
