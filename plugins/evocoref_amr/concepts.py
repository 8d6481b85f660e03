"""What a node's concept and attributes say about it, in AMR's conventions and in UMR's."""

import re

from evocoref.document import Graph, Node

EMPTY = frozenset({"umr-empty", "amr-empty"})  # stand for a graph that is withheld

_AMR_PRONOUNS = {
    "i": ("1st", "singular"),
    "we": ("1st", "plural"),
    "you": ("2nd", ""),
    "he": ("3rd", "singular"),
    "she": ("3rd", "singular"),
    "it": ("3rd", "singular"),
    "they": ("3rd", "plural"),
}
PRONOUN_CONCEPTS = {  # the AMR concept of each form of an English personal pronoun
    form: forms.split()[0]
    for forms in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself yourselves",
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
    )
    for form in forms.split()
}
_UMR_PRONOUNS = frozenset({"person", "thing", "entity", "event"})
_FUNCTIONAL = EMPTY | {"and", "or", "name", "multi-sentence", "amr-unknown", "umr-unknown"}
_SENSE = re.compile(r"(?<=\D)-\d{2,3}$")


def lemma(concept: str) -> str:
    """The concept without its sense number."""
    return _SENSE.sub("", concept)


def is_predicate(concept: str) -> bool:
    return bool(_SENSE.search(concept))


def is_pronoun(node: Node) -> bool:
    """Whether the concept is a pronoun, or a generic one such as "person". The node may still have a name."""
    return node.concept in _AMR_PRONOUNS or node.concept in _UMR_PRONOUNS


def person_and_number(node: Node) -> tuple[str, str]:
    """The person and number in UMR's terms, such as ("1st", "plural"); empty where unknown."""
    person, number = _AMR_PRONOUNS.get(node.concept, ("", ""))
    given = {role.replace("refer-", "ref-"): value for role, value in node.attributes}
    return given.get("ref-person", person), given.get("ref-number", number).lower()


def names_in(graph: Graph) -> dict[int, str]:
    """The name of each node that has one."""
    names = {}
    for source, role, target in graph.edges:
        if role == "name":
            node = graph.nodes[target]
            parts = [value.strip('"') for role, value in node.attributes if role.startswith("op")]
            if parts or node.concept != "name":
                names[source] = " ".join(parts) or node.concept
    return names


def nodes_by_word(graph: Graph) -> dict[int, int]:
    """The node of each aligned word. The words of a name belong to the node that it names."""
    named = {target: source for source, role, target in graph.edges if role == "name"}
    nodes: dict[int, int] = {}
    for place, node in enumerate(graph.nodes):
        for word in node.words:
            nodes.setdefault(word, named.get(place, place))
    return nodes


def is_functional(concept: str) -> bool:
    """Whether the concept joins or wraps others, as "and" and "have-org-role-91" do."""
    return concept in _FUNCTIONAL or concept.startswith("#") or concept.endswith(("-91", "-92"))


def parents_in(graph: Graph) -> dict[int, tuple[int, str, int]]:
    """The tree as written: for each node but the top, its parent, its role under it, and which edge that is.

    Nodes are in the order written, so a node's parent is its nearest neighbour before it.
    """
    parents: dict[int, tuple[int, str, int]] = {}
    for number, (source, role, target) in enumerate(graph.edges):
        for here, other, label in ((target, source, role), (source, target, f"{role}-of")):
            if parents.get(here, (-1,))[0] < other < here:
                parents[here] = other, label, number
    return dict(sorted(parents.items()))
