"""Find the names in one thread, and the posts that write each or refer to it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from evocoref import registry
from evocoref.document import Chain, Document, Mention, Word
from evocoref.language import Language
from evocoref.linguistics import Lexicon
from evocoref.linguistics.anaphors import is_nominal, needs_name
from evocoref.linguistics.chain_names import Name, Rank
from evocoref.linguistics.tree import fold
from evocoref.linguistics.wording import is_handle, is_tag, name_parts
from evocoref.resolution import Resolution

COMMON_WORDS = 2000
KINDS = {"person": "person", "organization": "organisation", "place": "place"}  # by entity tag or category
_FUNCTION_WORDS = frozenset("ADP AUX CCONJ DET PART PRON PUNCT SCONJ SYM".split())
_RUN_TOGETHER = re.compile(r'\w[:;]?["“”]\w')  # words that lack the space between them: said:"It
_PARTS = ("flat", "compound", "amod", "nummod")


class Spelling(NamedTuple):
    """One mention's way of naming a thing."""

    form: str  # name, hashtag, handle or description
    words: str  # in lower case, without accents, titles and articles
    text: str
    sort: str = ""  # a name's entity tag; for a description, "definite" or nothing
    sex: str = ""
    chain: int = -1
    also: str = ""  # the words of a handle's display name, or the first names that a short one stands for
    singular: str = ""  # the words of a plural's singular
    kind: str = ""  # person, organisation, place or other, where a word list or a pronoun shows it

    @property
    def key(self) -> str:
        return f"{self.form} {self.words}"


class Reference(NamedTuple):
    post: int
    key: str  # of a spelling
    how: str  # "written", "pronoun", or "phrase": another phrase of its chain
    confidence: float = 1.0


class ThreadNames(NamedTuple):
    spellings: list[Spelling]
    references: list[Reference]


def names_in(resolution: Resolution) -> ThreadNames:
    document = resolution.document
    spelled = spellings_of(resolution)
    references = [Reference(_post(document, m), spelling.key, "written") for m, spelling in spelled.items()]
    for chain in resolution.chains:
        if source := chain.named_by and spelled.get(chain.named_by):
            for mention, confidence in chain.confidences.items():
                pronoun = needs_name(document, mention)
                other = mention not in spelled or spelled[mention].key != source.key
                if other and (pronoun or mention.kind == "noun" or mention in resolution.answers):
                    how = "pronoun" if pronoun else "phrase"
                    references.append(Reference(_post(document, mention), source.key, how, confidence))
    return ThreadNames(list(spelled.values()), list(dict.fromkeys(references)))


def _post(document: Document, mention: Mention) -> int:
    return document.sentences[mention.sentence].post


def spellings_of(resolution: Resolution) -> dict[Mention, Spelling]:
    sentences = resolution.document.sentences
    if not sentences or (sentences[0].graph and not sentences[0].parsed):
        return {}
    chains = {mention: number for number, chain in enumerate(resolution.chains) for mention in chain.mentions}
    language = registry.any_language(resolution.document.lang or "")
    lexicon = getattr(language.grammar, "lexicon", None) or Lexicon()
    pronouns = [_pronoun_types(resolution.document, chain, lexicon) for chain in resolution.chains]
    spelled = {}
    for mention, spelling in _spellings(
        resolution.document, resolution.mentions or list(chains), language, lexicon
    ):
        number = chains.get(mention, -1)
        # A pronoun tells a person from a thing better than a tagger does.
        types = pronouns[number] if number >= 0 and resolution.chains[number].named_by == mention else set()
        kind = (
            "person" if types == {"he"} else "other" if types == {"it"} and spelling.sort == "person" else ""
        )
        spelled[mention] = spelling._replace(chain=number, kind=kind or spelling.kind)
    return spelled


def _pronoun_types(document: Document, chain: Chain, lexicon: Lexicon) -> set[str]:
    """Return which of the types "he" and "it" a chain's likely pronouns have."""
    likely = (m for m, confidence in chain.confidences.items() if confidence >= 0.5 and len(m.words) == 1)
    pronouns = (lexicon.pronouns.get(document.text(mention).lower()) for mention in likely)
    return {pronoun.type for pronoun in pronouns if pronoun} & {"he", "it"}


def _spellings(
    document: Document, mentions: list[Mention], language: Language, lexicon: Lexicon
) -> Iterator[tuple[Mention, Spelling]]:
    shown_as = {
        fold(post.author): post.author_name for post in document.posts if post.author and post.author_name
    }
    for mention in mentions:
        name = is_nominal(document, mention) and language.rewriter.best_name(
            document, Chain([mention], named_by=mention)
        )
        if not name or name.coordinated:
            continue
        head = name.head
        if is_handle(head.form):
            account = head.form.lstrip("@/").removeprefix("u/").partition("@")[0]
            words, also = name_parts(account), name_parts(shown_as.get(fold(account), ""))
            if _is_talked_about(name):
                numbered = any(map(str.isdigit, account)) or not words
                written = fold(account) if numbered else " ".join(words)
                yield mention, Spelling("handle", written, head.form, also=" ".join(also))
        elif head.form.startswith("#"):
            if not _is_vague([replace(head, form=head.form[1:])], lexicon):
                yield mention, Spelling("hashtag", fold(head.norm or head.form[1:]), head.form)
        elif found := (_spell_name if name.rank <= Rank.TITLED_NAME else _spell_description)(name, lexicon):
            yield mention, found


def _is_talked_about(handle: Name) -> bool:
    """False for a handle that only addresses someone, or that credits a quoted post: "RT @kim: ..."."""
    words, index = handle.sentence.words, handle.mention.head
    before, after = (
        words[index - 1].form if index else "",
        "".join(w.form for w in words[index + 1 : index + 2]),
    )
    if handle.head.deprel == "vocative" or after == ":" or before.lower() in ("rt", "mt", "via", "cc"):
        return False
    return handle.head.deprel.startswith("nsubj") or not (is_handle(before) or is_handle(after))


def _head_and_dependents(name: Name, head: Word, relations: tuple[str, ...]) -> list[Word]:
    """Return a head and the words that depend on it, directly or not, through some relations."""
    words = name.sentence.words

    def belongs(word: Word) -> bool:
        while word is not head and word.deprel.startswith(relations):
            word = words[word.head]
        return word is head

    return list(filter(belongs, name.words))


def _written(name: Name, words: list[Word]) -> str:
    text = name.document.post_of(name.mention).text
    return " ".join((words[0].form + text[words[0].end : words[-1].end]).split())


def _spell_name(name: Name, lexicon: Lexicon) -> Spelling | None:
    head = name.head
    if name.rank == Rank.TITLED_NAME:
        head = next((word for word in name.words if word.upos == "PROPN" and word.deprel == "appos"), head)
    if head.deprel in ("compound", "flat") and name.sentence.words[head.head].upos == "PROPN":
        return None  # a part of a longer name
    sort = head.entity[2:]
    whole = ("nmod:desc", "nmod") if sort in ("organization", "other", "event") else ()
    words = [
        word
        for word in _head_and_dependents(name, head, (*_PARTS, *whole))
        if word.upos not in _FUNCTION_WORDS and not is_tag(word.form)
        if word is head or word.deprel == "flat" or (word.entity if whole else not word.form.islower())
    ]
    titles = set(map(fold, lexicon.words("titles"))) if sort in ("person", "") else ()
    words = [word for word in words if fold(word.form).rstrip(".") not in titles]
    words = _after_last_tag(name, [word for word in words if not _is_stray(word, head, lexicon)])
    while words[1:] and sort in ("person", "") and _is_not_first_name(name, words, lexicon):
        del words[0]
    words = [word for word in words if sort != "person" or not word.form.isdigit()]
    parts = [part for word in words if (part := "".join(filter(str.isalnum, fold(word.form))))]
    if len("".join(parts)) < 2 or sort in ("time", "quantity") or _is_vague(words, lexicon):
        return None
    if _RUN_TOGETHER.search(_written(name, words)) or (not sort and _is_common_opening(name, words[-1])):
        return None
    titled = (lexicon.sexes.get(word.form.lower().rstrip(".")) for word in name.words if word not in words)
    sex = next(filter(None, titled), "") or (lexicon.first_names.get(parts[0], "") if parts[1:] else "")
    is_company = parts[1:] and parts[-1] in lexicon.words("company_suffixes")
    return Spelling(
        "name",
        " ".join(parts),
        _written(name, words),
        sort,
        sex,
        also=lexicon.short_names.get(parts[0], ""),
        singular=" ".join(parts).removesuffix("s") if sort == "group" else "",
        kind="organisation" if is_company else "person" if sex and sort != "place" else "",
    )


def _is_not_first_name(name: Name, words: list[Word], lexicon: Lexicon) -> bool:
    """Whether the first of a name's words only looks like a part of it: "Also Rojas", "FUERA Rojas"."""
    first, form = words[0], fold(words[0].form)
    listed = (lexicon.first_names, lexicon.short_names, lexicon.words("either_sex"))
    if not form[1:].isalpha() or any(form in names for names in listed):
        return False
    shouted = first.form.isupper() and len(form) > 3 and not words[1].form.isupper()
    return shouted or form in lexicon.words("pejoratives") or _is_common_opening(name, first)


def _is_common_opening(name: Name, word: Word) -> bool:
    """Whether a common word may owe its capital to opening the sentence: "Right, I agree"."""
    earlier = takewhile(lambda other: other is not word, name.sentence.words)
    languages = ("en", name.document.lang or "")  # posts mix in English
    is_common = any(fold(word.form) in _common_words(lang) for lang in languages)
    return is_common and not any(other.form[0].isalnum() for other in earlier)


@cache
def _common_words(lang: str) -> frozenset[str]:
    import wordfreq

    known = lang in wordfreq.available_languages("small")
    return frozenset(map(fold, wordfreq.top_n_list(lang, COMMON_WORDS, "small") if known else ()))


def _is_vague(words: list[Word], lexicon: Lexicon) -> bool:
    """Whether a phrase swears, or is one noun that names nothing in particular: "people", "guys"."""
    forms = {fold(form) for word in words for form in (word.form, word.lemma)}
    if forms & lexicon.words("swear_words"):
        return True
    return len(words) == 1 and any(forms & lexicon.words(key) for key in ("vague_nouns", "epithets"))


def _is_stray(word: Word, head: Word, lexicon: Lexicon) -> bool:
    """Whether a word is wrongly parsed as part of a name, as the next word or "RT" often is in posts."""
    small = word.form.islower() and head.form.istitle() and word.entity[2:] in ("person", "")
    lists = ("interjections",) if word is head else ("interjections", "insults")
    return small or word.form == "RT" or any(fold(word.form) in lexicon.words(key) for key in lists)


def _after_last_tag(name: Name, words: list[Word]) -> list[Word]:
    """Return the words that follow the last handle or hashtag among them."""
    tags = [word.start for word in name.words if is_tag(word.form) and words and word.start < words[-1].start]
    return [word for word in words if word.start > max(tags, default=-1)]


def _spell_description(name: Name, lexicon: Lexicon) -> Spelling | None:
    """Spell a description that means the same in any thread: "the reform", but not "my bike" or "a man"."""
    determiners = [
        word.feats for word in name.words if word.start < name.head.start and word.upos in ("DET", "PRON")
    ]
    possessed = any(word.deprel == "nmod:poss" for word in name.words)
    if name.rank != Rank.DESCRIPTION or name.is_predicate or possessed or name.head.deprel == "compound":
        return None
    if any(feats.get("Definite") != "Def" and feats.get("PronType") != "Dem" for feats in determiners):
        return None
    if any(fold(name.head.lemma) in lexicon.words(key) for key in ("insults", "interjections")):
        return None
    words = _head_and_dependents(name, name.head, _PARTS)
    content = [word for word in words if word.upos not in _FUNCTION_WORDS]
    if not content or _is_vague(content, lexicon):
        return None
    return Spelling(
        "description",
        " ".join(fold(word.norm or word.form).lstrip("#@") for word in content),
        _written(name, words),
        "definite" * bool(determiners),
        singular=" ".join(map(_singular, content)) if name.plural else "",
        kind=KINDS.get(lexicon.categories.get(name.head.lemma.lower(), ""), ""),
    )


def _singular(word: Word) -> str:
    form = fold(word.norm or word.form).lstrip("#@")
    if word.feats.get("Number") != "Plur":
        return form
    # The lemma of a feminine such as "senadoras" is the masculine.
    return form[:-1] if word.feats.get("Gender") == "Fem" and form.endswith("as") else fold(word.lemma)
