"""Scoring against partial labels, by restricting both sides to the labelled mentions."""

from dataclasses import replace

from evocoref.document import Chain, Document, Mention
from evocoref.linguistics.anaphors import is_nominal
from evocoref.scoring.names import NameKey


def restrict_to_labelled(key: Document, response: Document) -> tuple[Document, Document]:
    """Reduce each chain to its labelled anaphors, and one mention that stands for all its other names.

    So it costs nothing to link, or not to link, two mentions that are not labelled as anaphors.
    """
    if not key.partial:
        return key, response
    names = NameKey(key, response, [mention for chain in response.chains for mention in chain.mentions])
    stand_ins = [[m for m in chain.mentions if m in key.antecedents_only][:1] for chain in key.chains]
    keys = [
        [*stand_in, *(m for m in chain.mentions if m not in key.antecedents_only)]
        for chain, stand_in in zip(key.chains, stand_ins, strict=True)
    ]
    responses = []
    for chain in response.chains:
        if not (judged := list(filter(names.is_labelled, chain.mentions))):
            continue
        others = [m for m in chain.mentions if not names.is_labelled(m)]
        gold = names.chain_of(judged[0])
        assert gold is not None
        if any(names.is_right(judged[0], other) for other in others):
            stand_in, stand_ins[gold] = stand_ins[gold], []  # no mention may be in two chains
        else:
            stand_in = [m for m in others if is_nominal(response, m)][:1]
        responses.append([*stand_in, *judged])
    return _with_chains(key, keys), _with_chains(response, responses)


def _with_chains(document: Document, chains: list[list[Mention]]) -> Document:
    return replace(document, chains=[Chain(sorted(c, key=lambda m: m.order)) for c in chains if c])
