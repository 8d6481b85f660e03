"""Keeping people out of a model: no gene may be named after a handle or a person in the training text."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from evocoref.document import Document, Word
from evocoref.evolution import Labelled
from evocoref.linguistics.tree import fold
from evocoref.linguistics.wording import is_handle

PERSONAL_SHARE = 0.3  # of a word's uses. Taggers miss most names that are typed in lower case.


def personal_words(documents: Sequence[Document]) -> frozenset[str]:
    """Handles and people's names, with each lemma that the tagger made of them where it missed them."""
    uses, personal = Counter[str](), Counter[str]()
    lemmas: defaultdict[str, set[str]] = defaultdict(set)
    for document in documents:
        authors = {fold(post.author or "") for post in document.posts}  # in a chat, a handle has no @
        for word in (word for sentence in document.sentences for word in sentence.words):
            form = fold(word.form)
            uses[form] += 1
            personal[form] += form in authors or _names_someone(word)
            lemmas[form].add(word.lemma)
    forms = [form for form, count in personal.items() if count >= PERSONAL_SHARE * uses[form]]
    ordinary = uses.keys() - forms
    return frozenset({*forms, *(fold(lemma) for form in forms for lemma in lemmas[form])} - ordinary - {""})


def _names_someone(word: Word) -> bool:
    return is_handle(word.form) or (word.entity.endswith("person") and word.upos == "PROPN")


def without_people(data: Labelled, people: frozenset[str]) -> Labelled:
    """The same data, less each gene that has one of those words for a label."""

    def names_nobody(gene: str) -> bool:
        labels = re.split("[, ]", fold(gene.partition("[")[2].removesuffix("]")))
        return people.isdisjoint(labels) and not any(map(is_handle, labels))

    return Labelled(data.ballots.with_genes(list(filter(names_nobody, data.ballots.genes))), data.answers)
