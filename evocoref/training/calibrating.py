"""The training examples for calibrating a model's confidences."""

from collections.abc import Iterator, Mapping, Sequence

from evocoref.document import Document
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import VoteLinker
from evocoref.scoring.names import NameKey


def examples(linker: VoteLinker, gold: Sequence[Document]) -> Iterator[tuple[Mapping[str, float], bool]]:
    """Yield the features of each labelled mention's confidence, and whether the model names it rightly."""
    for batch in batches(gold):
        resolutions = linker.pipe(batch)
        for key, resolution, terms in zip(
            batch, resolutions, linker.confidence_terms(resolutions), strict=True
        ):
            found = [mention for chain in resolution.chains for mention in chain.mentions]
            names = NameKey(key, resolution.document, found)
            for chain in resolution.chains:
                source = chain.named_by or chain.mentions[0]
                for mention in chain.mentions:
                    if mention in terms and names.is_labelled(mention):
                        together = names.chain_of(mention) == names.chain_of(source) is not None
                        yield (
                            terms[mention],
                            names.is_right(mention, source) or (together and not chain.named_by),
                        )
