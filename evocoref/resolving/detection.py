"""The language of a thread, and the posts in it that have another."""

import re
from collections import Counter, defaultdict
from functools import cache
from typing import Any

import regex

from evocoref import registry
from evocoref.document import Document, Post
from evocoref.formats.entries import language_of
from evocoref.formats.threads.ordering import count_words

ENOUGH = 2000  # characters
# A few words fit several languages. These odds favour one that has a model, and that of the whole export.
MODEL_ODDS, EXPORT_ODDS = 50, 10
THREAD_ODDS, TAG_ODDS = 5, 50  # for a post: the language of its thread, and another that its tag names
# Quoted lines, links, handles, hashtags and full names say nothing of the writer's language.
_NOT_WORDS = re.compile(r"(?m)^> .*|https?://\S+|[@#]\w+")
_FULL_NAME = regex.compile(r"\b\p{Lu}\p{Ll}+(?:(?: (?:del?|l[ao]s?|van|von|d[aio]))* \p{Lu}\p{Ll}+)+")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _chances(posts: list[Post]) -> defaultdict[str, float]:
    """How likely each language is to be that of some posts. It is empty if they have no words."""
    text = _NOT_WORDS.sub(" ", "\n".join(post.text[:ENOUGH] for post in posts[:100]))[:ENOUGH]
    if count_words(nameless := _FULL_NAME.sub(" ", text)):
        text = nameless
    ranked = _identifier().rank(text) if any(map(str.isalpha, text)) else ()
    return defaultdict(float, {"nb" if lang == "no" else lang: chance for lang, chance in ranked})


def detect_language(document: Document, export: Counter[str]) -> str:
    """The language of a thread's words, weighed with `export`, which counts other threads and gains this."""
    ours, total = registry.installed(registry.LANGUAGES), export.total() or 1
    chances = _chances(document.posts)
    for lang in ours:
        chances[lang] *= MODEL_ODDS
    for lang, threads in export.items():
        chances[lang] *= 1 + EXPORT_ODDS * threads / total
    usual = next((lang for lang, _ in export.most_common() if lang in ours), "en")
    lang = max(filter(chances.get, chances), key=chances.__getitem__, default=usual)
    export[lang] += 1
    return lang


def languages_in(documents: list[Document]) -> Counter[str]:
    """The threads of each language, by their tags or else by their words alone."""
    return Counter(tagged_language(thread) or detect_language(thread, Counter()) for thread in documents)


def tagged_language(document: Document) -> str | None:
    """A thread's tag, unless it comes from posts that hold only a few of its words."""
    words: Counter[str | None] = Counter()
    for post in document.posts:
        words[post.lang] += count_words(post.text)
    return None if document.lang in words and words[None] > words[document.lang] else document.lang


def foreign_posts(document: Document) -> set[int]:
    """The posts that are in another language than their thread, by their words and their tag."""
    lang, ours = language_of(document.lang) or "", registry.installed(registry.LANGUAGES)
    found = set()
    for number, post in enumerate(document.posts):
        chances = _chances([post])
        if lang not in chances:
            continue  # it has no words, or the identifier does not know the thread's language
        if post.lang and post.lang != lang:
            chances[post.lang] *= TAG_ODDS
        for other in {*ours, lang}:
            chances[other] *= MODEL_ODDS
        chances[lang] *= THREAD_ODDS
        if max(chances.values()) > chances[lang]:
            found.add(number)
    return found
