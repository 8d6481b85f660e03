"""Fitting a model's confidences to labelled documents that it was not trained on."""

from collections.abc import Iterator, Mapping, Sequence

from evocoref.document import Document
from evocoref.resolving import calibration
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import VoteLinker
from evocoref.scoring.names import NameKey


def calibrate(linker: VoteLinker, gold: Sequence[Document]) -> dict[str, float]:
    """A calibration near the linker's own, which a few documents hardly move."""
    return calibration.fit(list(examples(linker, gold)), linker.calibration)


def examples(linker: VoteLinker, gold: Sequence[Document]) -> Iterator[tuple[Mapping[str, float], bool]]:
    """What each labelled mention's confidence rests on, and whether its label is right."""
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
