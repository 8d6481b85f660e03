"""The names score: whether the name that a reader would see for a pronoun is the right one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from evocoref.document import Chain, Document, Mention
from evocoref.linguistics.anaphors import is_nominal, needs_name, wording
from evocoref.linguistics.rewriting import Rewriter
from evocoref.scoring.alignment import align


class Verdict(NamedTuple):
    """Whether one anaphor, of the key or the response, got the right name."""

    mention: Mention  # the response's, if it has one
    expected: Mention | None  # the first name or noun phrase of its gold chain
    chain: Chain | None  # the response's, if that has a name or a noun phrase
    right: bool


class NameKey:
    """Looks up the gold chain and the right names of the mentions that a model found."""

    def __init__(self, key: Document, response: Document, found: list[Mention]) -> None:
        self.key = replace(key, sentences=response.sentences)  # a corpus may give words without trees
        self.response = response
        self.chains = {
            mention: number for number, chain in enumerate(key.chains) for mention in chain.mentions
        }
        self.aligned = align(list(self.chains), found)
        self.names = [[m for m in chain.mentions if is_nominal(self.key, m)] for chain in key.chains]
        self.wordings = [{wording(self.key, m) for m in names} - {""} for names in self.names]

    def chain_of(self, mention: Mention) -> int | None:
        return self.chains[self.aligned[mention]] if mention in self.aligned else None

    def is_labelled(self, mention: Mention) -> bool:
        """Whether the labels give this mention's antecedent or its absence. Full labels always do."""
        marked = self.aligned.get(mention)
        return not self.key.partial or (marked is not None and marked not in self.key.antecedents_only)

    def judges(self, mention: Mention) -> bool:
        """Whether the mention counts in the names score."""
        return needs_name(self.response, mention) and self.is_labelled(mention)

    def expected(self, mention: Mention) -> Mention | None:
        chain = self.chain_of(mention)
        return None if chain is None else next(iter(self.names[chain]), None)

    def is_right(self, mention: Mention, source: Mention | None) -> bool:
        """Whether `source` is in the anaphor's gold chain, or has the same words as a name in it."""
        chain = self.chain_of(mention)
        if chain is None or source is None or not self.names[chain]:
            return False
        return self.chain_of(source) == chain or wording(self.response, source) in self.wordings[chain]

    def missed(self) -> Iterator[Verdict]:
        """Yield a failing verdict for each named gold anaphor that no scored mention aligns with."""
        judged = {marked for mention, marked in self.aligned.items() if self.judges(mention)}
        for marked, chain in self.chains.items():
            wanted = marked not in self.key.antecedents_only and needs_name(self.key, marked)
            if wanted and self.names[chain] and marked not in judged:
                yield Verdict(marked, self.names[chain][0], None, False)


def judge_names(key: Document, response: Document) -> Iterator[Verdict]:
    """Judge each third-person anaphor that has a name in the key or a chain in the response."""
    if not response.sentences:  # it is a text without marks, or chains without words
        response = replace(response, sentences=key.sentences)
    if not response.sentences:
        return
    found = {mention: chain for chain in response.chains for mention in chain.mentions}
    names = NameKey(key, response, list(found))
    for chain in response.chains:
        named = any(is_nominal(response, mention) for mention in chain.mentions)
        source = _naming_mention(response, chain) if named else None
        for mention in filter(names.judges, chain.mentions):
            yield Verdict(
                mention, names.expected(mention), chain if named else None, names.is_right(mention, source)
            )
    yield from names.missed()


def _naming_mention(document: Document, chain: Chain) -> Mention | None:
    """Return the mention that names a chain, choosing one if the chain came from another system."""
    if chain.confidences or chain.named_by:
        return chain.named_by
    name = Rewriter().best_name(document, chain)
    return name.mention if name else None
