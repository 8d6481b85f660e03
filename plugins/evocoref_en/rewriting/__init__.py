"""Writes resolved English: replaces pronouns and possessives, and expands the contractions after them."""

import re

from evocoref.linguistics.rewriting import Draft, Name, Rank, Referent, Rewriter
from evocoref_en.grammar import GRAMMAR
from evocoref_en.rewriting.names import has_no_determiner, is_any_one, is_capitalised_noun, with_article
from evocoref_en.rewriting.pronouns import PLURAL, SINGULAR, is_possessive, must_stay
from evocoref_en.rewriting.verbs import contracted_verb, tells_of_one_occasion, verb_shows_number

INDEFINITES = frozenset("a an one both".split())
ADDRESSES = frozenset("sir madam ma'am man mate dude bro honey dear love buddy boss guys folks".split())
LONGEST_OWNERS = 3  # words in a list that takes "'s"; in a longer one it seems to mark only the last
IN_LAW = re.compile(r"[ -]in[ -]laws?\b")


class EnglishRewriter(Rewriter):
    genitive, conjunction = "of", "and"
    first_names = GRAMMAR.lexicon.first_names
    placeholders = frozenset(
        """people person persons folks ppl guys others ones one thing things stuff something someone lot lots
        kind sort type bit bunch number couple majority rest most part half amount way ton tons loads portion
        example following""".split()
    )
    relational_nouns = frozenset(
        "absence presence lack fact notion possibility rest front back side top bottom end middle".split()
    )
    quantifying = frozenset(
        """no any every each either neither which what whose whichever whatever some many most much few fewer
        several such more less enough certain various so too how average typical""".split()
    )
    insults, pejoratives, quantifiers = map(GRAMMAR.lexicon.words, ("insults", "pejoratives", "quantifiers"))

    def is_name(self, name: Name) -> bool:
        form = name.head.form.lower()
        if form in ("one", "ones") and name.last - name.first < 2:
            return False  # "the one" needs the clause that a name leaves out
        return name.first < name.last or not (form in ADDRESSES or form in SINGULAR or form in PLURAL)

    def phrase(self, name: Name) -> str | None:
        text, first = super().phrase(name), name.words[0]
        if text is None or re.search(r"['’]s (an?|the|not|so) ", text):
            return None  # a clause that was parsed as a possessive: "Dude's a hero"
        if IN_LAW.match(name.document.post_of(name.mention).text, name.words[-1].end):
            return None  # the parser cut "sister in law" down to "sister"
        if name.coordinated and any(word.form.lower() == "or" for word in name.words):
            return None  # "they" means both, and the list only one
        if name.rank != Rank.DESCRIPTION:
            return None if is_capitalised_noun(name) else text
        text = re.sub("^all (of )?", "", re.sub("^same ", "the ", text))
        # These are true only of the first mention.
        text = re.sub(r"^(\w+) (only|own|single|same|following) (?=\w)", r"\1 ", text)
        text = re.sub(
            r"^an? (.+) of (?:mine|(our|your)s)$", lambda found: f"{found[2] or 'my'} {found[1]}", text
        )
        opening, _, rest = text.partition(" ")
        opening = opening.lower()
        if opening == "the":
            return text
        if opening in INDEFINITES and rest:  # "a plan" is "the plan" on its second mention
            return None if is_any_one(name) else f"the {rest.removeprefix('of ').removeprefix('the ')}"
        if opening == "another":
            return f"the other {rest}"
        if first.upos == "NUM" and first.deprel == "nummod" and name.plural:
            return f"the {text}"
        return with_article(name, text) if has_no_determiner(name) else text

    def with_owner(self, name: Name, text: str, owner: Name, owner_text: str) -> str | None:
        return f"{_possessive(owner, owner_text)} {text.partition(' ')[2]}"

    def revise(self, draft: Draft) -> None:
        for mention, referent in draft.open_mentions():
            index = mention.head
            pronoun = draft.words[index].form.lower()
            if not mention.words or pronoun not in SINGULAR | PLURAL or must_stay(draft, index, referent):
                continue
            is_bare_plural = _is_bare_plural(referent)
            if is_bare_plural and not _is_named_nearby(draft, referent):
                continue  # further on, "they" drifts to others of the kind
            if is_bare_plural and tells_of_one_occasion(draft, index):
                continue  # "they didn't reply" is about some colleges, and "colleges" about all
            if is_possessive(draft, index):
                if not referent.name.coordinated or len(referent.text.split()) <= LONGEST_OWNERS:
                    draft.replace(index, _possessive(referent.name, referent.text))
            elif (pronoun in PLURAL) == referent.name.plural or not verb_shows_number(draft, index):
                partitive = is_bare_plural and draft.lower(index - 1) == "of"  # "some of the farmers"
                draft.replace(index, f"the {referent.text}" if partitive else referent.text)
                if (verb := contracted_verb(draft, index + 1)) not in (None, "'s"):
                    draft.replace(index + 1, f" {verb}")


def _is_bare_plural(referent: Referent) -> bool:
    return referent.name.plural and has_no_determiner(referent.name) and not referent.text.startswith("the ")


def _is_named_nearby(draft: Draft, referent: Referent) -> bool:
    return any(post.id in referent.naming_posts for post in (draft.post, *draft.ancestors[:1]))


def _possessive(name: Name, text: str) -> str:
    looks_plural = name.plural or name.words[-1].feats.get("Number") == "Plur" or text.endswith("ics")
    return text + ("'" if looks_plural and text.endswith("s") else "'s")


REWRITER = EnglishRewriter()
