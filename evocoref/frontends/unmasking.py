"""Masking a passage, and mapping the parse of the masked copy back to the original text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby

from evocoref.document import ROOT, Sentence, Token, Word
from evocoref.frontends.masking import Edit, Kind
from evocoref.frontends.trees import mend_entities, merge_words, reorder, root_of

_SINGULAR = {"Number": "Sing"}


class Masked:
    """A passage of a post, and `text`, the copy for the parser."""

    def __init__(self, source: str, edits: list[Edit], offset: int) -> None:
        self.source, self.edits, self.offset = source, edits, offset
        self.text = source
        # For each character of the copy, the span of the source that it stands for.
        self._starts: Sequence[int] = range(len(source))
        self._ends: Sequence[int] = range(1, len(source) + 1)
        if edits:
            self._apply_edits()
        if self.text != " ".join(self.text.split()):
            self._tidy_spaces()

    def _apply_edits(self) -> None:
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        position = 0
        for edit in self.edits:
            text = edit.text
            if edit.kind not in (Kind.SPELLING, Kind.WORD):
                # Pad with spaces, so that neither a replacement nor a removal joins two words.
                closed = self.source[edit.end : edit.end + 1] in ".,;:!?)'’"
                text = f" {text}" if closed else f" {text} "
            parts += self.source[position : edit.start], text
            starts += *self._starts[position : edit.start], *[edit.start] * len(text)
            ends += *self._ends[position : edit.start], *[edit.end] * len(text)
            position = edit.end
        self.text = "".join(parts) + self.source[position:]
        self._starts, self._ends = [*starts, *self._starts[position:]], [*ends, *self._ends[position:]]

    def _tidy_spaces(self) -> None:
        starts: list[int] = []
        ends: list[int] = []
        for match in re.finditer(r"\S+(?: \S+)*\s?", self.text):
            starts += self._starts[match.start() : match.end()]
            ends += self._ends[match.start() : match.end()]
        self.text, self._starts, self._ends = " ".join(self.text.split()), starts, ends

    def restore(self, sentences: list[Sentence]) -> list[Sentence]:
        """Give the copy's sentences the original forms and offsets, and add what was kept out."""
        replaced = {edit.start: edit for edit in self.edits if edit.text and edit.kind is not Kind.SPELLING}
        if self.edits or self.text != self.source:
            self._map_offsets(sentences)
        for sentence in sentences:
            if self.edits or sentence.tokens:
                self._restore_forms(sentence, replaced)
        excluded = [edit for edit in self.edits if not edit.text and edit.kind is not Kind.SPELLING]
        if excluded:
            sentences = self._add_leaves(sentences or [Sentence(0, [])], excluded)
        for sentence in sentences:
            if self.edits:
                mend_entities(sentence.words)
            if self.offset:
                for word in sentence.words:
                    word.start += self.offset
                    word.end += self.offset
        return sentences

    def _map_offsets(self, sentences: list[Sentence]) -> None:
        reached = 0
        for sentence in sentences:
            for word in sentence.words:
                word.start, word.end = self._starts[word.start], self._ends[word.end - 1]
        for sentence in sentences[:]:
            if sentence.words[0].start < reached:  # the parser ended a sentence inside a replacement
                self._join(sentences, sentence)
            reached = sentence.words[-1].end

    @staticmethod
    def _join(sentences: list[Sentence], second: Sentence) -> None:
        place = next(i for i, sentence in enumerate(sentences) if sentence is second)
        first = sentences[place - 1]
        shift, root = len(first.words), root_of(first.words)
        for word in second.words:
            word.head, word.deprel = (
                (root, "parataxis") if word.head == ROOT else (word.head + shift, word.deprel)
            )
        first.words += second.words
        first.tokens += [t._replace(first=t.first + shift, last=t.last + shift) for t in second.tokens]
        del sentences[place]

    def _restore_forms(self, sentence: Sentence, replaced: dict[int, Edit]) -> None:
        words = sentence.words
        inside = {i for token in sentence.tokens for i in range(token.first + 1, token.last + 1)}
        groups: list[list[int]] = []  # the words that make one token of the post
        for index, word in enumerate(words):
            if index and (index in inside or word.start < words[index - 1].end):
                groups[-1].append(index)
            else:
                groups.append([index])
        sentence.tokens = []
        merges: dict[int, int] = {}
        for group in groups:
            word = words[group[0]]
            start, end = word.start, words[group[-1]].end
            edit = replaced.get(start)
            if len(group) > 1 and end - start >= len(group) and (not edit or edit.kind is Kind.WORD):
                sentence.tokens.append(Token(group[0], group[-1], self.source[start:end]))
                divide_token_span([words[i] for i in group], start, end)
                continue
            if len(group) > 1:
                head = min(group, key=lambda index: _depth(words, index))
                merges.update(dict.fromkeys(group, head))
                word = words[head]
            word.form, word.start, word.end = self.source[start:end], start, end
            if edit:
                annotate_from_edit(word, edit)
        if merges:
            merge_words(sentence, merges)

    def _add_leaves(self, sentences: list[Sentence], excluded: list[Edit]) -> list[Sentence]:
        """Add each word that was kept out of the parse to the last sentence that begins before it."""
        starts = [sentence.words[0].start for sentence in sentences[1:]]
        heads = [edit.start for edit in self.edits if edit.kind is Kind.TITLE and edit.text]

        def sentence_of(edit: Edit) -> int:
            if edit.kind is Kind.TITLE:  # it goes with the title's head, which follows it
                return bisect_right(starts, heads[bisect_left(heads, edit.start)])
            return bisect_left(starts, edit.start)

        for number, edits in groupby(excluded, key=sentence_of):
            sentence = sentences[number]
            # A trained tokenizer may make one word of what is on both sides of a gap.
            taken = {at for word in sentence.words for at in range(word.start, word.end)}
            free = (edit for edit in edits if edit.start not in taken)
            add_leaves(
                sentence.words, [(Word(self.source[e.start : e.end], e.start, e.end), e) for e in free]
            )
            reorder(sentence, sorted(range(len(sentence.words)), key=lambda i: sentence.words[i].start))
        return sentences


def _depth(words: list[Word], index: int) -> int:
    steps = 0
    while index != ROOT:
        index, steps = words[index].head, steps + 1
    return steps


def divide_token_span(words: list[Word], start: int, end: int) -> None:
    """Divide a multiword token's span among its words, from the end. Each gets at least one character."""
    for number in range(len(words) - 1, -1, -1):
        word = words[number]
        word.start, word.end = max(start + number, end - len(word.form)) if number else start, end
        end = word.start
    if len(words) == 2 and words[0].end - start < len(words[0].form) < words[1].end - start:
        words[0].end = words[1].start = start + len(words[0].form)  # "del" is "de" and "l"


def annotate_from_edit(word: Word, edit: Edit) -> None:
    """Override the parser's analysis of a masked word: a handle is a name, an emoji a symbol."""
    word.norm = edit.norm
    if edit.kind is Kind.HANDLE:
        word.lemma, word.upos, word.feats, word.entity = word.form, "PROPN", _SINGULAR, "B-person"
        if word.deprel in ("flat", "compound"):
            word.deprel = "appos"
    elif edit.kind is Kind.TITLE:
        word.lemma, word.upos, word.feats = word.form, "PROPN", _SINGULAR
        word.entity = "I-organization"  # `mend_entities` marks the first
    elif edit.kind is Kind.SYMBOL:
        word.lemma, word.upos = word.form, "SYM"
    elif edit.kind is Kind.HASHTAG and (" " in edit.norm or not edit.text):
        word.lemma = word.form
        if word.upos != "PROPN":
            word.upos, word.feats = "PROPN", {}


def add_leaves(words: list[Word], leaves: list[tuple[Word, Edit]]) -> None:
    """Append words that were kept out of the parse. The first is the root where there is no other."""
    root = root_of(words)
    handles = {word.end: i for i, word in enumerate(words) if word.entity == "B-person"}
    parsed = range(len(words))
    for word, edit in leaves:
        annotate_from_edit(word, edit)
        word.head, word.deprel = root, edit.deprel
        if root == ROOT:
            root, word.deprel = len(words), "root"
        elif edit.deprel == "conj":
            word.head = handles.get(max((end for end in handles if end <= word.start), default=0), root)
        elif edit.kind is Kind.TITLE:
            word.head = next((i for i in parsed if words[i].start >= word.end), root)
        words.append(word)
