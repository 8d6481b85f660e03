"""Move the chains of a resolved text from its words to the nodes of its sentences' graphs."""

from dataclasses import replace

from evocoref.document import Chain, Document, Graph, Mention
from evocoref.linguistics import Tree
from evocoref_amr.concepts import names_in, nodes_by_word, parents_in
from evocoref_amr.text.amr_style import amr_style_graph

_ROLE_FRAMES = ("have-org-role-91", "have-rel-role-91")


def as_graph_document(document: Document) -> Document:
    """Return a copy in which each sentence has a graph, UD-derived if need be, and each mention is a node.

    A mention without a node is left out. A node that two chains claim stays in the first.
    """
    trees = [Tree(sentence, index, 0) for index, sentence in enumerate(document.sentences)]
    graphs = [tree.sentence.graph or amr_style_graph(tree) for tree in trees]
    chains, taken = [], set[Mention]()
    for chain in document.chains:
        found = (node_mention(m, graphs[m.sentence], trees[m.sentence]) for m in chain.mentions)
        nodes = list(dict.fromkeys(node for node in found if node and node not in taken))
        if len(nodes) > 1:
            taken.update(nodes)
            chains.append(Chain(nodes))
    sentences = [replace(tree.sentence, graph=graph) for tree, graph in zip(trees, graphs, strict=True)]
    return replace(document, sentences=sentences, chains=chains)


def node_mention(mention: Mention, graph: Graph, tree: Tree) -> Mention | None:
    """Return the node that stands for a mention of text, or None if the graph has none."""
    place = nodes_by_word(graph).get(mention.head)
    if place is not None and mention.words and mention.kind != "event":
        place = _entity(graph, place)
        if any(tree.relations[i] == "conj" and i in mention.words for i in tree.children[mention.head]):
            place = _coordination(graph, place)  # the head of "Ana and Luis" is "Ana"
    if place is None:
        return None
    role = "ARG0" if mention.zero else ""
    return Mention(mention.sentence, place, variable=graph.nodes[place].variable, role=role)


def _entity(graph: Graph, place: int) -> int:
    """Find the node for what a noun refers to, which AMR may put apart from the noun's concept."""
    # "senator" is (person :ARG0-of (have-org-role-91 :ARG2 senator)).
    for frame, role, target in graph.edges:
        if (role, target) == ("ARG2", place) and graph.nodes[frame].concept in _ROLE_FRAMES:
            return next((t for source, r, t in graph.edges if (source, r) == (frame, "ARG0")), place)
    # "teacher" is (person :ARG0-of teach-01), and "American" is (person :mod country). No word says "person".
    parent, role, _ = parents_in(graph).get(place, (place, "", 0))
    is_person, is_named = graph.nodes[parent].concept == "person", parent in names_in(graph)
    is_argument = role.startswith("ARG") and role.endswith("-of") and (is_person or not is_named)
    is_demonym = role == "mod" and is_person and not is_named
    return parent if (is_argument or is_demonym) and not graph.nodes[parent].words else place


def _coordination(graph: Graph, place: int) -> int | None:
    """Find the "and" or "or" node that has a node as one of its parts."""
    parents = (source for source, role, target in graph.edges if target == place and role.startswith("op"))
    return next((parent for parent in parents if graph.nodes[parent].concept in ("and", "or")), None)
