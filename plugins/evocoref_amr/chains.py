"""Joining links into chains, and choosing a label for each chain."""

from collections.abc import Iterable
from dataclasses import replace

from evocoref.document import Chain, Document, Mention
from evocoref_amr.concepts import is_pronoun, names_in


def components(links: Iterable[tuple[Mention, Mention]]) -> list[list[Mention]]:
    """The groups of two or more mentions that the links join, each in document order."""
    groups: dict[Mention, list[Mention]] = {}
    for first, second in links:
        small, large = sorted((groups.setdefault(m, [m]) for m in (first, second)), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    distinct = {id(group): group for group in groups.values() if len(group) > 1}
    ordered = [sorted(group, key=lambda mention: mention.order) for group in distinct.values()]
    return sorted(ordered, key=lambda group: group[0].order)


def with_links(document: Document, links: Iterable[tuple[Mention, Mention]]) -> Document:
    """A copy of the document whose only chains are those that the links make."""
    chains = [Chain(mentions, best_mention(document, mentions)[1]) for mentions in components(links)]
    return replace(document, chains=chains)


def best_mention(document: Document, mentions: list[Mention]) -> tuple[Mention, str]:
    """The most informative mention, and its label: the first name, else the first concept, else a pronoun."""

    def rank(mention: Mention) -> tuple[int, str]:
        graph = document.sentences[mention.sentence].graph
        if graph is None or mention.role:
            return 3, document.text(mention)
        if name := names_in(graph).get(mention.head):
            return 0, name
        node = graph.nodes[mention.head]
        return 2 if is_pronoun(node) else 1, node.concept

    best = min(mentions, key=lambda mention: rank(mention)[0])
    return best, rank(best)[1]
