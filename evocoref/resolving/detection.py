"""The language of a thread that names none."""

import re
from collections import Counter
from functools import cache
from typing import Any

from evocoref import registry
from evocoref.document import Document

ENOUGH = 2000  # characters
# A few words fit several languages, so one that has a model wins unless another is so much likelier.
ODDS = 50
_NOT_WORDS = re.compile(r"https?://\S+|[@#]\w+")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def detect_language(document: Document, so_far: Counter[str]) -> str:
    """`so_far` counts the earlier threads. It gains this one, and decides where there is no word to go by."""
    text = _NOT_WORDS.sub(" ", " ".join(post.text[:ENOUGH] for post in document.posts[:100]))[:ENOUGH]
    ours = registry.installed(registry.LANGUAGES)
    lang = next((own for own, _ in so_far.most_common() if own in ours), "en")
    if any(map(str.isalpha, text)):
        chances = _identifier().rank(text.lower() if text.isupper() else text)
        lang = max(chances, key=lambda own: own[1] * (ODDS if own[0] in ours else 1))[0]
    so_far[lang] += 1
    return lang
