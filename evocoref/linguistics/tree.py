"""A sentence's dependency tree, with the look-ups that mention rules need."""

import unicodedata
from functools import lru_cache

from evocoref.document import ROOT, Sentence

SUBJECTS = ("nsubj", "csubj")
FUNCTION_WORDS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"})
_CLAUSES = frozenset({"root", "ccomp", "advcl", "acl", "csubj", "parataxis"})
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """Text in lower case and without accents, which posts often drop."""
    return unicodedata.normalize("NFD", text.casefold()).translate(_ACCENTS)


class Tree:
    """A sentence's dependency tree. Words are given by index, and each list has an item for each word."""

    def __init__(self, sentence: Sentence, index: int, offset: int) -> None:
        self.sentence, self.words = sentence, sentence.words
        self.index = index  # of the sentence in its document
        self.offset = offset  # the document's words before this sentence
        words = self.words
        self.forms = [(word.norm or word.form).lower() for word in words]
        self.relations = [word.deprel.partition(":")[0] for word in words]
        self.children: list[list[int]] = [[] for _ in words]
        downward: list[int] = []
        for i, word in enumerate(words):
            (downward if word.head == ROOT else self.children[word.head]).append(i)
        for i in downward:
            downward += self.children[i]
        self.first = list(range(len(words)))  # with `last`, the ends of each word's subtree
        self.last = self.first.copy()
        for i in reversed(downward):
            if (head := words[i].head) != ROOT:
                if self.first[i] < self.first[head]:
                    self.first[head] = self.first[i]
                if self.last[i] > self.last[head]:
                    self.last[head] = self.last[i]
        self.depths = [0] * len(words)
        self.clauses = list(range(len(words)))  # the predicate of the clause that each word is in
        for i in downward:
            if (head := words[i].head) != ROOT:
                self.depths[i] = self.depths[head] + 1
                if not self._opens_clause(i):
                    self.clauses[i] = self.clauses[head]

    def _opens_clause(self, i: int) -> bool:
        relation = self.relations[i]
        if relation == "conj":
            return self.words[i].upos == "VERB" or self.child(i, "cop", *SUBJECTS) is not None
        return relation in _CLAUSES

    def child(self, i: int, *relations: str) -> int | None:
        """The first dependent of a word that has one of the relations, subtypes aside."""
        for child in self.children[i]:
            if self.relations[child] in relations:
                return child
        return None

    def lemma(self, i: int) -> str:
        return self.words[i].lemma.lower() or self.forms[i]

    def is_inner_name(self, i: int) -> bool:
        """Whether a part of a name is a name itself, as "Chile" and "BCH" in "Banco de Chile (BCH)"."""
        if self.relations[i] != "flat" or self.words[i].upos != "PROPN" or i == 0:
            return False
        return self.forms[i - 1] == "(" or self.words[i - 1].upos in ("ADP", "DET")

    def name_run(self, i: int) -> tuple[int, ...]:
        """A part of a name with the parts that directly follow it."""
        end = i + 1
        while end < len(self.words) and self.relations[end] == "flat" and self.words[end].upos == "PROPN":
            end += 1
        return tuple(range(i, end))

    def finite(self, i: int) -> int | None:
        """The finite verb of a predicate: its auxiliary or copula, or itself."""
        for verb in (*(c for c in self.children[i] if self.relations[c] in ("aux", "cop")), i):
            word = self.words[verb]
            if word.upos in ("VERB", "AUX") and word.feats.get("VerbForm") == "Fin":
                return verb
        return None

    def subject(self, predicate: int) -> int | None:
        """A predicate's subject, or that of the predicate that it complements or is conjoined to."""
        while (subject := self.child(predicate, *SUBJECTS)) is None:
            if self.relations[predicate] not in ("xcomp", "conj") or self.words[predicate].head == ROOT:
                return None
            predicate = self.words[predicate].head
        return subject
