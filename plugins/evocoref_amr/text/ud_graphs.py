"""A UD-derived graph: predicates, roles, names and re-entrancies, read off a dependency tree.

It is not AMR. It borrows AMR's role names so that a network trained on it can read real AMRs too.
"""

from evocoref.document import ROOT, Graph, Node
from evocoref.linguistics import Tree

_NO_NODE = frozenset({"aux", "case", "cc", "cop", "det", "fixed", "flat", "goeswith", "mark", "punct"})
_ROLES = {
    "nsubj": "ARG0",
    "csubj": "ARG0",
    "obl:agent": "ARG0",
    "nsubj:pass": "ARG1",
    "obj": "ARG1",
    "ccomp": "ARG1",
    "xcomp": "ARG2",
    "iobj": "ARG2",
    "obl:arg": "ARG2",
    "nmod:poss": "poss",
    "nummod": "quant",
    "conj": "op",
    "appos": "domain",
    "obl": "prep",
    "nmod": "prep",
    "advcl": "condition",
    "advmod": "manner",
}


def derive_graph(tree: Tree) -> Graph:
    """Build a graph with a node for each content word or whole name. A node's first word is its head."""
    words = tree.words
    heads = [
        i
        for i, word in enumerate(words)
        if word.head == ROOT or tree.relations[i] not in _NO_NODE or "Poss" in word.feats
    ]
    heads.sort(key=lambda i: words[i].head != ROOT)
    number = {head: place for place, head in enumerate(heads)}
    nodes, edges = [], []
    for head in heads:
        parts = (head, *(child for child in tree.children[head] if tree.relations[child] == "flat"))
        name = words[head].upos == "PROPN"
        attributes = tuple((f"op{n}", words[i].form) for n, i in enumerate(parts, 1)) if name else ()
        nodes.append(Node(f"w{head + 1}", "name" if name else tree.lemma(head), attributes, parts))
        if (parent := words[head].head) in number:
            edges.append((number[parent], _role(tree, head), number[head]))
        if (shared := _understood_argument(tree, head)) in number:
            edges.append((number[head], "ARG0", number[shared]))
    return Graph(nodes, edges)


def _role(tree: Tree, i: int) -> str:
    word = tree.words[i]
    if "Poss" in word.feats:
        return "poss"
    if tree.relations[i] == "nsubj" and tree.child(word.head, "cop") is not None:
        return "domain"
    return _ROLES.get(word.deprel) or _ROLES.get(tree.relations[i], "mod")


def _understood_argument(tree: Tree, i: int) -> int | None:
    """The word that is the unwritten subject of a controlled or conjoined verb, or of a relative clause."""
    if tree.relations[i] == "acl":
        return tree.words[i].head
    if tree.words[i].upos != "VERB" or tree.child(i, "nsubj", "csubj") is not None:
        return None
    controller = tree.child(tree.words[i].head, "obj") if tree.relations[i] == "xcomp" else None
    return tree.subject(i) if controller is None else controller
