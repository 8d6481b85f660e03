"""Rewrite a UD-derived graph in AMR's conventions, so that it can be merged with real AMRs and written.

`derive_graph` itself cannot change, since stored networks were trained on its graphs.
"""

import json

from evocoref.document import ROOT, Graph, Node
from evocoref.linguistics import Tree
from evocoref_amr.concepts import PRONOUN_CONCEPTS
from evocoref_amr.text.ud_graphs import derive_graph

_ENTITY_CONCEPTS = {"person": "person", "organization": "organization", "place": "location", "event": "event"}


def amr_style_graph(tree: Tree) -> Graph:
    """Build a connected graph with AMR's pronouns, names and coordination."""
    derived = derive_graph(tree)
    graph = Graph(list(derived.nodes), _connected(derived, tree))
    for place, node in enumerate(derived.nodes):
        word = tree.words[node.words[0]]
        if word.upos == "PROPN":
            concept = _ENTITY_CONCEPTS.get(word.entity.partition("-")[2], "thing")
            parts = tuple((role, json.dumps(form, ensure_ascii=False)) for role, form in node.attributes)
            graph.nodes[place] = node._replace(concept=concept, attributes=())
            graph.edges.append((place, "name", len(graph.nodes)))
            graph.nodes.append(Node(f"{node.variable}n", "name", parts))
        elif word.upos in ("PRON", "DET"):
            graph.nodes[place] = node._replace(concept=PRONOUN_CONCEPTS.get(word.form.lower(), node.concept))
    for first in dict.fromkeys(source for source, role, _ in derived.edges if role == "op"):
        _coordinate(graph, tree, first)
    return graph


def _connected(graph: Graph, tree: Tree) -> list[tuple[int, str, int]]:
    """Return the edges, and one more for each node whose word's head has no node."""
    places = {node.words[0]: place for place, node in enumerate(graph.nodes)}
    edges = list(graph.edges)
    for word, place in places.items():
        if place and (above := tree.words[word].head) not in places:
            while above != ROOT and above not in places:
                above = tree.words[above].head
            edges.append((places.get(above, 0), "mod", place))
    return edges


def _coordinate(graph: Graph, tree: Tree, first: int) -> None:
    """Put an "and" or "or" node in the place of a first conjunct, which moves to the end of the nodes."""
    node, moved = graph.nodes[first], len(graph.nodes)
    others = [target for source, role, target in graph.edges if (source, role) == (first, "op")]
    conjuncts = (i for i in tree.children[node.words[0]] if tree.relations[i] == "conj")
    conjunctions = {
        tree.forms[i] for conjunct in conjuncts for i in tree.children[conjunct] if tree.relations[i] == "cc"
    }
    graph.nodes[first] = Node(f"{node.variable}c", "or" if "or" in conjunctions else "and")
    graph.nodes.append(node)
    edges = [
        (moved if s == first else s, role, t) for s, role, t in graph.edges if (s, role) != (first, "op")
    ]
    graph.edges = edges + [(first, f"op{n}", part) for n, part in enumerate([moved, *others], 1)]
