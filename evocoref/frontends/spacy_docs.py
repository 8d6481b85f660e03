"""Building spaCy's input from text that is already tokenized."""

from typing import TYPE_CHECKING, Any

import numpy as np

from evocoref.document import Sentence
from evocoref.frontends.settings import Parsing

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


def surface_forms(sentence: Sentence, parsing: Parsing) -> tuple[list[str], dict[int, list[str]]]:
    """Return the forms with multiword tokens joined, as spaCy expects, and each such token's words."""
    forms = [word.form or "_" for word in sentence.words]
    if not parsing.split:
        return forms, {}
    surface: list[str] = []
    given, position = {}, 0
    for token in sentence.tokens:
        surface += forms[position : token.first]
        position = token.last + 1
        given[len(surface)] = forms[token.first : position]
        surface.append(token.form)
    return surface + forms[position:], given


def sentence_doc(nlp: "Language", forms: list[str]) -> "Doc":
    from spacy.tokens import Doc

    return with_sentence_starts(Doc(nlp.vocab, words=forms), [1] + [-1] * (len(forms) - 1))


def with_sentence_starts(doc: "Doc", starts: list[int]) -> "Doc":
    """Set sentence boundaries: 1 begins a sentence, -1 does not, and 0 leaves it to the parser."""
    column: Any = np.array(starts).astype(np.uint64)
    return doc.from_array("SENT_START", column)
