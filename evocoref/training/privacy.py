"""Keeping private words out of a model: people's names, handles, and all words that few threads hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from evocoref.document import Document, Word
from evocoref.evolution import Labelled
from evocoref.linguistics.declarations import strings_in
from evocoref.linguistics.tree import fold
from evocoref.linguistics.wording import is_handle
from evocoref.resolving.voter import Voter
from evocoref.training.datasets.bundled import is_bundled
from evocoref.training.genes import MIN_DOCUMENTS, documents_voting

_BAND = re.compile(r"\d{1,2}|\d{1,3}\+")  # such as "2" and "20+"
PERSONAL_SHARE = 0.3  # of a word's uses that name someone. It is low, as taggers miss lower-case names.


def personal_words(documents: Sequence[Document]) -> frozenset[str]:
    """Collect handles and people's names, with any lemmas that the tagger gave them."""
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


def rare_words(documents: Sequence[Document]) -> frozenset[str]:
    """Collect the forms, lemmas and authors, and their parts, that only a few of the user's threads hold."""
    threads = Counter[str]()
    for document in (document for document in documents if not is_bundled(document.source)):
        words = (word for sentence in document.sentences for word in sentence.words)
        spellings = {spelling for word in words for spelling in (word.form, word.lemma, word.norm)}
        spellings.update(name or "" for post in document.posts for name in (post.author, post.author_name))
        threads.update({part for spelling in spellings for part in parts_of(spelling)})
    return frozenset(part for part, count in threads.items() if count < MIN_DOCUMENTS)


def parts_of(text: str) -> set[str]:
    """Fold a text, and return it with its words and its runs of letters. A gene's label may be any one."""
    folded = fold(text)
    return {folded, *folded.split(), *re.findall(r"\w+", folded)} - {""}


class PrivateWords:
    """Finds the labels of genes and rules that would give away the training text."""

    def __init__(self, documents: Sequence[Document], voter: Voter) -> None:
        self._people, self._rare = personal_words(documents), rare_words(documents)
        self._terms = _terms_of(voter)

    def names_someone(self, label: str) -> bool:
        words = re.split("[,+ ]", fold(label))
        return not self._people.isdisjoint(words) or any(map(is_handle, words))

    def has_rare_word(self, label: str) -> bool:
        is_term = label in self._terms or _BAND.fullmatch(label)
        return not is_term and not self._rare.isdisjoint(parts_of(label))

    def _has_rare_label(self, joined: str) -> bool:
        """Test a gene's labels. Commas separate them, but a word such as "12,50" may hold one too."""
        parts = joined.split(",")
        runs = (",".join(parts[first : last + 1]) for first, last in combinations(range(len(parts)), 2))
        return any(map(self.has_rare_word, parts)) or not self._rare.isdisjoint(map(fold, runs))

    def removed_from(self, data: Labelled) -> Labelled:
        """Drop each gene that has a private word for a label.

        That goes for a gene of the starting model too, whose new weight would show that its word was seen.
        """
        ballots = data.ballots
        labels = [gene.partition("[")[2].removesuffix("]") for gene in ballots.genes]
        rare = np.array(list(map(self._has_rare_label, labels)))
        # A label that many threads vote for is a term of its heuristic, which a rare word happens to spell.
        rare &= documents_voting(ballots, rare) < MIN_DOCUMENTS
        kept = [
            gene
            for gene, joined, is_rare in zip(ballots.genes, labels, rare.tolist(), strict=True)
            if not is_rare and not self.names_someone(joined)
        ]
        return data.with_genes(kept)


def _terms_of(voter: Voter) -> set[str]:
    """The labels that come from the code and not from the text, such as "noun", "yes" and the pronouns."""
    grammar, terms = voter.language.grammar, {"?", "no", "yes", "other", "same", "differ", "unknown"}
    for attribute in getattr(grammar, "declarations", {}).values():
        terms.update(attribute.values)
    if lexicon := getattr(grammar, "lexicon", None):
        terms.update(lexicon.pronouns)
    for heuristic in voter.votes.heuristics:
        package = (heuristic.function.__module__ or "").partition(".")[0]
        terms.update(strings_in(heuristic.function, package, {}, set()))
    return terms
