"""Check a language model's replies. An answer is "nothing named" or words of the thread, or it is dropped."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from evocoref import registry
from evocoref.asking.requests import LONGEST_NAME, MARKER
from evocoref.document import Document, Post
from evocoref.formats.corpora.standoff import Span, cuts_word
from evocoref.resolving.detection import detect_language


def answers_in(
    completion: Any, thread: Document, anaphors: list[Span], dropped: Counter[str]
) -> dict[Span, list[Span]]:
    """Return the name of each anaphor in a chat completion. Count the others in `dropped`, by cause."""
    try:
        given = dict(json.loads(completion["choices"][0]["message"]["content"]).items())
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        dropped["in a reply that is not the JSON that was asked for"] += len(anaphors)
        return {}
    language = registry.any_language(thread.lang or detect_language(thread, Counter()))
    pronouns = getattr(getattr(language.grammar, "lexicon", None), "pronouns", {})
    answers: dict[Span, list[Span]] = {}
    for number, anaphor in enumerate(anaphors, 1):
        value = given.get(str(number), ...)
        words = MARKER.sub("", value).strip() if isinstance(value, str) else ""
        if value is None:
            answers[anaphor] = []
        elif value is ...:
            dropped["missing"] += 1
        elif words.lower() in pronouns and not (words[1:] and words.isupper()):  # "US" and "IT" are names
            dropped["only a pronoun"] += 1
        elif name := next(_occurrences(thread, anaphor, words), None):
            answers[anaphor] = [name]
        else:
            dropped["not a phrase of the thread"] += 1
    return answers


def _occurrences(thread: Document, anaphor: Span, words: str) -> Iterator[Span]:
    """Yield each occurrence of a phrase as whole words, in any case, nearest to an anaphor first."""
    if not any(map(str.isalnum, words)) or len(words) > LONGEST_NAME:
        return
    forms = normalize("NFC", words), normalize("NFD", words), words  # an accent may be a separate character
    pattern = re.compile("|".join(r"\s+".join(map(re.escape, f.split())) for f in forms), re.IGNORECASE)

    def within(post: Post) -> list[Span]:
        spans = (found.span() for found in pattern.finditer(post.text))
        return [(post.id, *span) for span in spans if not cuts_word(post.text, *span)]

    posts: dict[str | None, Post] = {post.id: post for post in thread.posts}
    post = posts.pop(anaphor[0])
    in_same_post = within(post)
    yield from (span for span in reversed(in_same_post) if span[2] <= anaphor[1])
    while post.parent in posts:
        yield from reversed(within(post := posts.pop(post.parent)))
    yield from (span for span in in_same_post if span[1] >= anaphor[2])
    for post in posts.values():
        yield from within(post)
