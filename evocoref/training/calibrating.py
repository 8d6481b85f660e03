"""The training examples for calibrating a model's confidences."""

from collections.abc import Iterator, Mapping, Sequence

from evocoref.document import Document
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import VoteLinker
from evocoref.resolving.namer import confidence_terms
from evocoref.scoring.names import NameKey


def examples(linker: VoteLinker, gold: Sequence[Document]) -> Iterator[tuple[Mapping[str, float], bool]]:
    """Yield the features of each labelled mention's confidence, and whether the model names it rightly."""
    for batch in batches(gold):
        for key, resolution in zip(batch, linker.pipe(batch), strict=True):
            terms = confidence_terms(resolution)
            names = NameKey(key, resolution.document, list(resolution.chain_of))
            for chain in resolution.chains:
                source = chain.named_by or chain.mentions[0]
                for mention in chain.mentions:
                    if mention in terms and names.is_labelled(mention):
                        together = names.chain_of(mention) == names.chain_of(source) is not None
                        yield (
                            terms[mention],
                            names.is_right(mention, source) or (together and not chain.named_by),
                        )
