"""A document as the graph network reads it: its joined graph, its nodes' symbols, and its labels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from evocoref.document import Document, Mention
from evocoref.training.genes import MIN_DOCUMENTS
from evocoref.voting import Candidates, Mentions
from evocoref.voting.graph import MentionGraph
from evocoref_amr.concepts import is_functional, is_predicate, lemma
from evocoref_amr.nodes import KINDS, NodeProfile, node_profiles
from evocoref_amr.pairs import pair_features
from evocoref_neural.pairs import Pairs, split_by_document

# The paper's node types: functional, entity, verb, and verb with an implicit ARG0, ARG1 or ARG2.
TYPES = ("func", "ent", "ver", "ver0", "ver1", "ver2")
IMPLICIT_ROLES = {3: "ARG0", 4: "ARG1", 5: "ARG2"}  # by type
NEXT_ROOT = "next-sentence"
SPELLED = 6  # characters kept from each end of a concept
UNKNOWN = 0


def _traits(p: NodeProfile) -> list[str]:
    """A node's categorical features, other than its concept. Endings stand in for gender and case."""
    return [
        f"kind={p.kind} {p.number}",
        f"person={p.person} {p.number}",
        f"role={p.role}",
        f"parent={p.parent_kind} {p.parent_role}",
        f"depth={min(p.depth, 5)}",
        f"uses={min(p.uses, 3)}",
        f"modifiers={min(len(p.modifiers), 2)} {bool(p.names)}",
        f"ending={p.concept[-1:]} {p.form[-2:]}",
        f"form={p.form if p.kind in ('pronoun', 'first', 'second') else p.form[-1:]}",
        f"marker={p.marker}",
        f"verb={p.parent_form[-2:] if p.kind in ('zero', 'first') or p.role == 'ARG0' else ''}",
        f"position={(p.position + 1).bit_length()} {p.before_parent}",
        f"sentence={min(p.sentence, 8).bit_length()}",
        f"quoted={p.quoted}",
        f"count={min(p.earlier, 4).bit_length()} {min(p.later, 4).bit_length()}",
    ]


def _spelling(concept: str) -> str:
    text = lemma(concept)
    return f"^{text if len(text) <= 2 * SPELLED else text[:SPELLED] + text[-SPELLED:]}$"


class GraphExample:
    """A document with at least one node. Gold chains are not read here."""

    def __init__(self, document: Document, profiles: list[NodeProfile], pairs: Pairs | None = None) -> None:
        self.document, self.profiles, self.pairs = document, profiles, pairs
        self.edges: list[tuple[int, str, int]] = []
        roots, first = [], 0
        for graph in (s.graph for s in document.sentences if s.graph and s.graph.nodes):
            self.edges += [(first + source, role, first + target) for source, role, target in graph.edges]
            roots.append(first)
            first += len(graph.nodes)
        # Neighbouring roots alone are joined: all pairs would grow with the square of the sentences.
        self.edges += [(earlier, NEXT_ROOT, later) for earlier, later in pairwise(roots)]

    @classmethod
    def of(cls, document: Document, candidates: bool = True) -> "GraphExample":
        profiles = node_profiles(document)
        if candidates and profiles:
            return next(examples_in(MentionGraph([document], [profiles])))
        return cls(document, profiles)

    def symbols(self) -> dict[str, set[str]]:
        concepts = {profile.concept for profile in self.profiles}
        return {
            "concepts": concepts,
            "characters": {character for concept in concepts for character in _spelling(concept)},
            "traits": {trait for profile in self.profiles for trait in _traits(profile)},
            "roles": {role for _, role, _ in self.edges},
        }

    def allowed_types(self) -> NDArray:
        """bool (nodes, types): the types allowed. Only a predicate can have an implicit argument."""
        allowed = np.ones((len(self.profiles), len(TYPES)), bool)
        allowed[:, list(IMPLICIT_ROLES)] = [[is_predicate(profile.concept)] for profile in self.profiles]
        type_of = {role: number for number, role in IMPLICIT_ROLES.items()}
        for source, role, _ in self.edges:
            if role in type_of:
                allowed[source, type_of[role]] = False
        return allowed

    def mention(self, node: int, type: int) -> Mention:
        """The mention that a node stands for, given its type: itself, or its implicit argument."""
        mention = self.profiles[node].mention
        if type not in IMPLICIT_ROLES:
            return mention
        role = IMPLICIT_ROLES[type]
        return Mention(mention.sentence, mention.head, variable=mention.variable, role=role, kind="implicit")

    def words(self) -> tuple[list[str], list[int]]:
        """The text for `--bert`, and each node's word or its parent's. Unaligned graphs give concepts."""
        words: list[str] = []
        places: list[int] = []
        for sentence in self.document.sentences:
            nodes = sentence.graph.nodes if sentence.graph else []
            profiles = self.profiles[len(places) : len(places) + len(nodes)]
            if any(node.words for node in nodes):
                places += [len(words) + max(profile.position, 0) for profile in profiles]
                words += [word.form for word in sentence.words]
            else:
                places += range(len(words), len(words) + len(profiles))
                words += [profile.name or lemma(profile.concept) for profile in profiles]
        return words, places


def examples_in(graph: MentionGraph) -> Iterator[GraphExample]:
    """An example for each of a mention graph's documents that has a node."""
    features = pair_features(Mentions(graph, graph.anaphors), Candidates(graph))
    codes = np.column_stack([labels.codes.astype(np.uint8) for labels in features.values()])
    for document, profiles, pairs in split_by_document(graph, codes):
        yield GraphExample(document, cast(list[NodeProfile], profiles), pairs)


class GraphTensors(NamedTuple):
    concepts: Tensor  # (nodes,)
    spellings: Tensor  # (distinct concepts, characters)
    spelled: Tensor  # (nodes,): a row of `spellings`
    traits: Tensor  # (nodes, traits)
    states: Tensor | None  # (nodes, width) of the frozen encoder
    edges: Tensor  # (2, edges)
    roles: Tensor
    kinds: Tensor
    allowed_types: Tensor
    pairs: Tensor  # (3, pairs): anaphor, antecedent, slot
    features: Tensor  # (pairs, features)

    def to(self, device: torch.device) -> "GraphTensors":
        return GraphTensors(*(None if part is None else part.to(device) for part in self))  # type: ignore[arg-type]


class GoldTensors(NamedTuple):
    types: Tensor  # (nodes,)
    chains: Tensor  # (nodes,): the chain of the mention that the node stands for, or -1

    @classmethod
    def of(cls, example: GraphExample) -> "GoldTensors":
        chain_of = {m: number for number, chain in enumerate(example.document.chains) for m in chain.mentions}
        types = []
        for node, allowed in enumerate(example.allowed_types()):
            concept = example.profiles[node].concept
            plain = "func" if is_functional(concept) else "ver" if is_predicate(concept) else "ent"
            linked = (t for t in IMPLICIT_ROLES if allowed[t] and example.mention(node, t) in chain_of)
            types.append(next(linked, TYPES.index(plain)))
        chains = [chain_of.get(example.mention(node, type), -1) for node, type in enumerate(types)]
        return cls(torch.tensor(types), torch.tensor(chains))

    def to(self, device: torch.device) -> "GoldTensors":
        return GoldTensors(self.types.to(device), self.chains.to(device))


@dataclass
class NodeVocabulary:
    """The symbols that have an embedding, by table. Row 0 of each table is for unknown symbols."""

    tables: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._rows = {name: {s: row for row, s in enumerate(table, 1)} for name, table in self.tables.items()}

    def extended(self, examples: Sequence[GraphExample]) -> "NodeVocabulary":
        """A copy with these examples' symbols appended. Rare ones are left out, words most strictly."""
        counts: dict[str, Counter[str]] = {}
        for example in examples:
            for name, symbols in example.symbols().items():
                counts.setdefault(name, Counter()).update(symbols)
        least = 1 if len(examples) < 4 else 2 if len(examples) < 100 else 3
        tables = {}
        for name, documents in counts.items():
            needed = MIN_DOCUMENTS if name == "concepts" else least
            common = sorted(symbol for symbol, count in documents.items() if count >= needed)
            tables[name] = list(dict.fromkeys(self.tables.get(name, []) + common))
        return NodeVocabulary(tables)

    def size(self, table: str) -> int:
        return len(self.tables[table]) + 1

    def rows(self, table: str, symbols: Iterable[str]) -> list[int]:
        rows = self._rows[table]
        return [rows.get(symbol, UNKNOWN) for symbol in symbols]

    def tensors(self, example: GraphExample) -> GraphTensors:
        def tensor(values: object) -> Tensor:
            return torch.from_numpy(np.array(values, np.int64))

        profiles, pairs = example.profiles, example.pairs
        distinct: dict[str, int] = {}
        spelled = [distinct.setdefault(profile.concept, len(distinct)) for profile in profiles]
        return GraphTensors(
            concepts=tensor(self.rows("concepts", (profile.concept for profile in profiles))),
            spellings=tensor(
                [self.rows("characters", _spelling(c).ljust(2 * SPELLED + 2)) for c in distinct]
            ),
            spelled=tensor(spelled),
            traits=tensor([self.rows("traits", _traits(profile)) for profile in profiles]),
            states=None,
            edges=tensor([[edge[end] for edge in example.edges] for end in (0, 2)]),
            roles=tensor(self.rows("roles", (role for _, role, _ in example.edges))),
            kinds=tensor([KINDS.index(profile.kind) for profile in profiles]),
            allowed_types=torch.from_numpy(example.allowed_types()),
            pairs=tensor(pairs[:3] if pairs else [[], [], []]),
            features=torch.from_numpy(pairs.features) if pairs else torch.empty(0, 0),
        )
