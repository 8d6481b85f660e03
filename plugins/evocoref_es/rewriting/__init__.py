"""Writes resolved Spanish: replaces pronouns and possessives, and restores dropped subjects."""

import re
from bisect import bisect_left
from itertools import takewhile

from evocoref.document import Mention
from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent, Rewriter
from evocoref.linguistics.tree import fold
from evocoref_es.grammar import GRAMMAR
from evocoref_es.parsing.pronouns import CLITICS
from evocoref_es.rewriting.address import FORMAL_ADDRESSES, addresses_formally, is_addressed
from evocoref_es.rewriting.articles import definite_article, gender_of
from evocoref_es.rewriting.clitics import ACCUSATIVES, after_preposition, revise_clitics
from evocoref_es.rewriting.personal_a import takes_personal_a
from evocoref_es.rewriting.pronouns import PRONOUNS, in_idiom, replace_possessive, replace_pronoun
from evocoref_es.rewriting.subjects import restore_subject

INDEFINITES = {"un": "el", "una": "la", "unos": "los", "unas": "las"}
ADDRESSES = frozenset("profe maestro chiquillos chicos che wey compadre hermano hermana amigo amiga".split())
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
            and not is_addressed(draft, referent)
            and _is_topical(draft, mention, referent)
        ]
        if addresses_formally(draft):
            mentions = [
                (m, referent) for m, referent in mentions if m.words and draft.lower(m.head) in PRONOUNS
            ]
        restored = set()
        for mention, referent in sorted(mentions, key=lambda pair: pair[0].order):
            if mention.zero:
                given = referent in restored or _is_named_earlier(draft, mention, referent)
                if not given and restore_subject(draft, mention, referent):
                    restored.add(referent)
            elif draft.lower(mention.head) in ("su", "sus"):
                if not in_idiom(draft, mention.head):
                    replace_possessive(draft, mention.head, referent)
            elif draft.lower(mention.head) in PRONOUNS:
                replace_pronoun(draft, mention.head, referent)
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


REWRITER = SpanishRewriter()
