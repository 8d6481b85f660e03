"""One semantic graph for a document of text, with a node for each mention."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.linguistics import TextProfile, Tree
from evocoref.voting.ballots import offsets_of
from evocoref_amr.concepts import nodes_by_word
from evocoref_amr.text.ud_graphs import derive_graph

# Stored networks fix the order.
ROLES = "snt ARG0 ARG1 ARG2 poss quant op domain prep condition manner mod".split()


class DocumentGraph(NamedTuple):
    node_words: NDArray  # for each node, the word whose state is its input
    edges: NDArray  # (2, edges)
    roles: NDArray  # for each edge, an index into ROLES
    mention_nodes: NDArray  # for each mention, its node


def document_graph(document: Document, profiles: Sequence[TextProfile]) -> DocumentGraph:
    """Join the sentences' graphs at their tops. A sentence without a graph gets a UD-derived one."""
    offsets = offsets_of([len(sentence.words) for sentence in document.sentences]).tolist()
    node_words: list[int] = []
    node_of: dict[int, int] = {}  # by word
    edges: list[tuple[int, int, int]] = []
    tops: list[int] = []
    for index, (sentence, offset) in enumerate(zip(document.sentences, offsets, strict=False)):
        graph, top = sentence.graph or derive_graph(Tree(sentence, index, offset)), len(node_words)
        if not (graph.nodes and sentence.words):
            tops.append(tops[-1] if tops else 0)
            continue
        # An abstract concept such as "person" has no word, and takes that of a node below it.
        below = {
            source: graph.nodes[target].words
            for source, _, target in graph.edges
            if graph.nodes[target].words
        }
        for place, node in enumerate(graph.nodes):
            node_words.append(offset + (node.words or below.get(place) or (0,))[0])
        node_of |= {offset + word: top + place for word, place in nodes_by_word(graph).items()}
        edges += [_edge(top + source, role, top + target) for source, role, target in graph.edges]
        if tops and tops[-1] != top:
            edges.append(_edge(tops[-1], "snt", top))
        tops.append(top)
    nodes = []
    for profile in profiles:
        mention_node = node_of.get(profile.position)
        if mention_node is None or profile.kind == "zero":
            # Add a node: under its verb's for a dropped subject, and otherwise under the sentence's top.
            above = tops[profile.mention.sentence] if mention_node is None else mention_node
            mention_node = len(node_words)
            edges.append(_edge(above, "ARG0" if profile.kind == "zero" else "mod", mention_node))
            node_words.append(profile.position)
        nodes.append(mention_node)
    sources, roles, targets = np.array(edges, np.int64).reshape(-1, 3).T
    return DocumentGraph(np.array(node_words), np.stack([sources, targets]), roles, np.array(nodes))


def _edge(source: int, role: str, target: int) -> tuple[int, int, int]:
    if role.endswith("-of"):
        source, role, target = target, role.removesuffix("-of"), source
    known = role if role in ROLES else role.rstrip("0123456789").partition("-")[0]
    return source, ROLES.index(known if known in ROLES else "mod"), target
