"""Finding the heads of mentions in the dependency tree."""

from collections.abc import Sequence
from dataclasses import replace

from evocoref.document import ROOT, Document, Mention, Sentence

_FUNCTION_TAGS = {"ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ"}


def span_head(sentence: Sentence, span: Sequence[int]) -> int:
    """Return the word of a span that is highest in the tree, or ROOT if there is no tree.

    Of several that are as high, content words come before function words and punctuation.
    """
    if len(span) == 1:
        return span[0]
    words, inside = sentence.words, set(span)
    if not all(words[index].deprel for index in span):
        return ROOT
    tops = [index for index in span if words[index].head not in inside] or span
    if len(tops) == 1:
        return tops[0]

    def rank(index: int) -> tuple[bool, bool, int]:
        depth, above = 0, words[index].head
        while above != ROOT and depth < len(words):  # a file's tree may hold a cycle
            depth, above = depth + 1, words[above].head
        return words[index].upos == "PUNCT", words[index].upos in _FUNCTION_TAGS, depth

    return min(tops, key=rank)


def assign_heads(document: Document) -> None:
    """Give each mention whose head is unknown its head in the tree. Call it once the words are parsed."""

    def headed(mention: Mention) -> Mention:
        if mention.head != ROOT or not mention.words:
            return mention
        return replace(mention, head=span_head(document.sentences[mention.sentence], mention.words))

    for chain in document.chains:
        chain.mentions = [headed(mention) for mention in chain.mentions]
