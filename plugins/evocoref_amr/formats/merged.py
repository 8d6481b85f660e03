"""Writing one PENMAN graph for a whole document, in which each chain is a single node."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from typing import Any, TextIO

from evocoref.document import Document, Graph, Node
from evocoref.resolution import Resolution
from evocoref.runtime.terminal import printable
from evocoref.voting.mistakes import warn_once
from evocoref_amr.chains import best_mention
from evocoref_amr.concepts import is_pronoun, names_in
from evocoref_amr.formats.assembly import LANG
from evocoref_amr.formats.notation import STRING, penman
from evocoref_amr.text.node_chains import as_graph_document

NodeAddress = tuple[int, int]  # a sentence and one of its nodes


def write_penman(resolutions: Iterable[Resolution], file: TextIO) -> None:
    """Write a graph for each document, whether it was read as graphs or as text."""
    for resolution in resolutions:
        document = resolution.document
        text = " ".join(" ".join(post.text for post in document.posts).split())
        metadata = {"id": " ".join(document.id.split())} | ({"snt": text} if text else {})
        if document.lang != LANG:
            if derived := [str(n) for n, sentence in enumerate(document.sentences, 1) if not sentence.graph]:
                metadata["ud-derived"] = " ".join(derived)
                warn_once(
                    "The sentences listed in ::ud-derived are not AMR: they got no graph from "
                    "--graphs amrlib:FOLDER, so theirs is read off the dependency tree"
                )
            document = as_graph_document(document)
        graph = penman().format(penman().Tree(_Merger(document).tree(), metadata), indent=4)
        file.write(printable(graph) + "\n\n")


write_penman.reads_graphs = True  # type: ignore[attr-defined]  # so any model may be given --graphs


class _Merger:
    """Merges each chain into a node with its best mention's concept, and all their edges and attributes.

    Its other concepts, pronouns apart, become `:additional-type`. An implicit argument becomes an edge.
    """

    def __init__(self, document: Document) -> None:
        self.graphs = [sentence.graph for sentence in document.sentences if sentence.graph]
        self.uses = Counter(node.variable for graph in self.graphs for node in graph.nodes)
        self.kept: dict[NodeAddress, NodeAddress] = {}  # the node that stands for a merged one
        self.implicit: list[tuple[NodeAddress, str, tuple[str, Any]]] = []
        self.written: dict[str, list[tuple[str, Any]]] = {}  # the branches of each variable so far
        self.seen: set[tuple[str, str, str]] = set()
        names = [names_in(graph) for graph in self.graphs]
        name_nodes = {(i, s): (i, t) for i, g in enumerate(self.graphs) for s, r, t in g.edges if r == "name"}
        for number, chain in enumerate(document.chains, 1):
            best = best_mention(document, chain.mentions)[0]
            kept = (best.sentence, best.head)
            spellings: dict[str, NodeAddress] = {}
            target = self.unused_variable(f"implicit{number}") if best.role else self.variable(kept)
            for mention in chain.mentions:
                place = (mention.sentence, mention.head)
                if mention.role:
                    defines = best.role and mention == best
                    self.implicit.append((place, mention.role, (target, defines)))
                    continue
                self.kept[place] = kept
                if name := names[mention.sentence].get(mention.head):  # a repeated name is written once
                    self.kept.setdefault(name_nodes[place], spellings.setdefault(name, name_nodes[place]))

    def tree(self) -> tuple[str, list[tuple[str, Any]]]:
        branches: list[tuple[str, Any]] = [("/", "multi-sentence")]
        for index, graph in enumerate(self.graphs):
            if graph.nodes:
                branches.append((f":snt{index + 1}", self.reference((index, 0))))
                self.add_sentence(index, graph)
        for place, role, (target, defines) in self.implicit:
            value = (target, [("/", "implicit-role")]) if defines else target
            self.written[self.variable(place)].append((f":{role}", value))
        return self.unused_variable("document"), branches

    def add_sentence(self, index: int, graph: Graph) -> None:
        """Add the edges breadth first from the top, so that the tree is no deeper than the sentence's."""
        incident: list[list[tuple[int, str, int]]] = [[] for _ in graph.nodes]
        for edge in graph.edges:
            incident[edge[0]].append(edge)
            incident[edge[2]].append(edge)
        queue, queued = deque([0]), {0}
        while queue:
            here = queue.popleft()
            self.add_node((index, here))
            for source, role, target in incident[here]:
                other = target if source == here else source
                if source != here and other in queued:
                    continue  # it is written the right way round, at its source
                start, end = self.variable((index, source)), self.variable((index, target))
                is_tautology = role == "domain" and start == end  # as after merging "Ana, a lawyer"
                if not is_tautology and self.is_new(start, role, end):
                    branch = f":{role}" if source == here else f":{role}-of"
                    self.written[self.variable((index, here))].append(
                        (branch, self.reference((index, other)))
                    )
                if other not in queued:
                    queued.add(other)
                    queue.append(other)

    def add_node(self, place: NodeAddress) -> None:
        variable, node = self.variable(place), self.node(place)
        attributes = list(node.attributes)
        if node.concept != self.node(self.kept.get(place, place)).concept and not is_pronoun(node):
            attributes.append(("additional-type", _quoted(node.concept)))
        for role, value in attributes:
            if self.is_new(variable, role, value):
                self.written[variable].append((f":{role}", _quoted(value) if self.uses[value] else value))

    def reference(self, place: NodeAddress) -> Any:
        """Refer to a node: in full the first time, and by its variable after that."""
        variable = self.variable(place)
        if variable in self.written:
            return variable
        concept = self.node(self.kept.get(place, place)).concept
        plain = re.fullmatch(r'[^\s"()/:~#][^\s"()/:~]*', concept)
        self.written[variable] = [("/", concept if plain else _quoted(concept))]
        return variable, self.written[variable]

    def is_new(self, source: str, role: str, target: str) -> bool:
        new = (source, role, target) not in self.seen
        self.seen.add((source, role, target))
        return new

    def node(self, place: NodeAddress) -> Node:
        return self.graphs[place[0]].nodes[place[1]]

    def variable(self, place: NodeAddress) -> str:
        """A node's variable, prefixed with its sentence's number if several sentences use it."""
        place = self.kept.get(place, place)
        variable = self.node(place).variable
        return variable if self.uses[variable] == 1 else self.unused_variable(f"s{place[0] + 1}.{variable}")

    def unused_variable(self, variable: str) -> str:
        while self.uses[variable]:
            variable += "_"
        return variable


def _quoted(text: str) -> str:
    quoted = f'"{text}"'
    return quoted if re.fullmatch(STRING, quoted) else penman().constant.quote(text)
