"""Detecting the language of a thread, and the posts in it that are in another."""

import re
from collections import Counter, defaultdict
from functools import cache
from typing import Any

import regex

from evocoref import registry
from evocoref.document import Document, Post
from evocoref.formats.entries import language_of
from evocoref.formats.threads.ordering import count_words

SAMPLE_CHARACTERS = 2000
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


def _probabilities(posts: list[Post]) -> defaultdict[str, float]:
    """Return the probability of each language for some posts. It is empty if they have no words."""
    sample = "\n".join(post.text[:SAMPLE_CHARACTERS] for post in posts[:100])
    text = _NOT_WORDS.sub(" ", sample)[:SAMPLE_CHARACTERS]
    if count_words(nameless := _FULL_NAME.sub(" ", text)):
        text = nameless
    ranked = _identifier().rank(text) if any(map(str.isalpha, text)) else ()
    return defaultdict(float, {"nb" if lang == "no" else lang: probability for lang, probability in ranked})


def detect_language(document: Document, export: Counter[str]) -> str:
    """Detect a thread's language, favouring those counted in `export`, and add it to that count."""
    installed, total = registry.installed(registry.LANGUAGES), export.total() or 1
    probabilities = _probabilities(document.posts)
    for lang in installed:
        probabilities[lang] *= MODEL_ODDS
    for lang, threads in export.items():
        probabilities[lang] *= 1 + EXPORT_ODDS * threads / total
    usual = next((lang for lang, _ in export.most_common() if lang in installed), "en")
    lang = max(filter(probabilities.get, probabilities), key=probabilities.__getitem__, default=usual)
    export[lang] += 1
    return lang


def languages_in(documents: list[Document]) -> Counter[str]:
    """Count the threads of each language, by their tags or else by their words alone."""
    return Counter(tagged_language(thread) or detect_language(thread, Counter()) for thread in documents)


def tagged_language(document: Document) -> str | None:
    """Return a thread's language tag, unless it comes from posts that hold only a few of its words."""
    words: Counter[str | None] = Counter()
    for post in document.posts:
        words[post.lang] += count_words(post.text)
    return None if document.lang in words and words[None] > words[document.lang] else document.lang


def foreign_posts(document: Document) -> set[int]:
    """Find the posts that are in another language than their thread, by their words and their tag."""
    lang, installed = language_of(document.lang) or "", registry.installed(registry.LANGUAGES)
    found = set()
    for number, post in enumerate(document.posts):
        probabilities = _probabilities([post])
        if lang not in probabilities:
            continue  # it has no words, or the identifier does not know the thread's language
        if post.lang and post.lang != lang:
            probabilities[post.lang] *= TAG_ODDS
        for other in {*installed, lang}:
            probabilities[other] *= MODEL_ODDS
        probabilities[lang] *= THREAD_ODDS
        if max(probabilities.values()) > probabilities[lang]:
            found.add(number)
    return found
