"""Converting marks, which are offsets in a text, to mentions, which are words of its parse."""

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import groupby

from evocoref.document import ROOT, Document, EmptyNode, Mark, Mention, Sentence, Word
from evocoref.errors import InputError
from evocoref.formats.corpora.heads import span_head
from evocoref.formats.corpora.word_spans import chain_of

_NOUNS = ("NOUN", "PROPN")
_VERBS = ("VERB", "AUX")
_BEFORE_VERB = ("PRON", "ADV", "PART")  # clitics, "no" and the like
_CLAUSE_EDGES = ("PUNCT", "SCONJ", "CCONJ")


def anchor_marks(document: Document) -> None:
    """Turn the marks of a parsed document into its chains. The parse is left as it is."""
    if not document.marks:
        return
    anchors = Anchors(document)
    mentions: dict[str, dict[Mention, None]] = {mark.chain: {} for mark in document.marks}
    # Where marks compete for the same words, the one that fits them best must come first.
    marks = sorted(dict.fromkeys(document.marks), key=anchors.offset_error)
    anchored = {mark: anchors.mention(mark) for mark in marks}
    for mark, mention in anchored.items():
        mentions[mark.chain][mention] = None
    document.antecedents_only = frozenset(anchored[m] for m in anchored if m in document.antecedents_only)
    document.chains = list(map(chain_of, mentions.values()))
    document.marks = []


class Anchors:
    """Finds the mention that a mark stands for in one parsed document."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.places: list[list[tuple[int, int]]] = [[] for _ in document.posts]  # (sentence, word) by post
        for number, sentence in enumerate(document.sentences):
            self.places[sentence.post] += ((number, index) for index in range(len(sentence.words)))
        self.claims: dict[Mention, Mark] = {}
        self.ranks = Counter(
            (number, node.after)
            for number, sentence in enumerate(document.sentences)
            for node in sentence.empties
        )
        self.zero_offsets = {(mark.post, mark.start) for mark in document.marks if mark.start == mark.end}

    def offset_error(self, mark: Mark) -> int:
        places = self._overlapped(mark)
        if not places:
            return 0
        return abs(self._word(places[0]).start - mark.start) + abs(self._word(places[-1]).end - mark.end)

    def mention(self, mark: Mark) -> Mention:
        places = self._overlapped(mark)
        if not places:
            return self._dropped_subject(mark)
        # Where the parser cut the mark in two, keep the sentence that has its first noun, or else most of it.
        parts = [list(part) for _, part in groupby(places, lambda place: place[0])]
        nominal = (part for part in parts if any(self._word(place).upos in _NOUNS for place in part))
        part = next(nominal, None) or max(parts, key=len)
        number = part[0][0]
        sentence = self.document.sentences[number]
        words = _without_partly_marked(sentence, [index for _, index in part], mark)
        mention = Mention(number, span_head(sentence, words), tuple(words))
        claim = self.claims.setdefault(mention, mark)
        if claim.chain == mark.chain or (claim.start, claim.end) == (mark.start, mark.end):
            return mention
        # Another chain has these words, as in an unsplit `dá[me]{1}[lo]{2}`: use an empty node after them.
        return Mention(number, words[-1], zero=self._empty_node(number, words[-1] + 1, ()))

    def _word(self, place: tuple[int, int]) -> Word:
        return self.document.sentences[place[0]].words[place[1]]

    def _overlapped(self, mark: Mark) -> list[tuple[int, int]]:
        places = self.places[mark.post]
        first = bisect_right(places, mark.start, key=lambda place: self._word(place).end)
        last = bisect_left(places, mark.end, key=lambda place: self._word(place).start)
        return places[first:last] if mark.start < mark.end else []

    def _dropped_subject(self, mark: Mark) -> Mention:
        places = self.places[mark.post]
        if not places:
            cause = f"post {self.document.posts[mark.post].id}, character {mark.start + 1}: "
            cause += f"the mark of chain {mark.chain} is in a post with no words. Remove it"
            raise InputError(self.document.source or self.document.id, None, cause)
        following = bisect_right(places, mark.start, key=lambda place: self._word(place).end)
        number, first = places[min(following, len(places) - 1)]
        words = self.document.sentences[number].words
        verb = self._verb(words, first, mark.post)
        is_auxiliary = words[verb].deprel.partition(":")[0] in ("aux", "cop") and words[verb].head != ROOT
        predicate = words[verb].head if is_auxiliary else verb
        deps = tuple((str(parent + 1), "nsubj") for parent in dict.fromkeys((predicate, verb)))
        return Mention(number, predicate, zero=self._empty_node(number, verb, deps))

    def _verb(self, words: list[Word], first: int, post: int) -> int:
        """Find the clause's next finite verb or, if the tagger found none, the word after the mark."""
        while words[first].upos == "PUNCT" and first + 1 < len(words):
            first += 1
        marked = None
        for index in range(first, len(words)):
            word = words[index]
            ends_clause = word.upos in _CLAUSE_EDGES or "Rel" in word.feats.get("PronType", "")
            if index > first and (ends_clause or (post, word.start) in self.zero_offsets):
                break
            if word.upos in _VERBS and (marked is None or word.feats.get("VerbForm") == "Fin"):
                return index
            if marked is None and word.upos not in _BEFORE_VERB:
                marked = index
        return first if marked is None else marked

    def _empty_node(self, sentence: int, after: int, deps: tuple[tuple[str, str], ...]) -> EmptyNode:
        self.ranks[sentence, after] += 1
        return EmptyNode(after, self.ranks[sentence, after], deps)


def _without_partly_marked(sentence: Sentence, span: list[int], mark: Mark) -> list[int]:
    """Leave out the words of a multiword token that the mark covers only in part: "de" in `d[el puente]`."""
    whole = [
        index
        for index in span
        if (mark.start <= sentence.words[index].start and sentence.words[index].end <= mark.end)
        or not any(token.first <= index <= token.last for token in sentence.tokens)
    ]
    return whole or span
