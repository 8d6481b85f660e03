"""Reading and writing coreference brackets: CorefUD's Entity attribute and CoNLL-2012's last column.

`(e1-person-2` opens a mention of entity e1 whose head is its second node, `e1)` closes it, and `(e1[1/2]`
opens the first of the two parts of a discontinuous mention. `# global.Entity` names the fields.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evocoref.document import Chain, EmptyNode, Mention, Sentence
from evocoref.errors import InputError
from evocoref.formats.corpora.heads import span_head

FIELDS = "eid-etype-head-other"
MAX_NESTING = 100  # each mention lists its words, so unbounded nesting would take quadratic memory
TOO_MANY_OPEN = f"more than the limit of {MAX_NESTING} mentions are open here. Close each with its )"

TreeNode = int | EmptyNode  # a word's index, or an empty node
Label = tuple[int, str, int]  # a node's position among its sentence's nodes, its brackets, and its line
EntityMentions = list[tuple[str, str, Mention]]  # (entity id, entity type, mention)

_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)|[()]")
_PART = re.compile(r"(.+)\[(\d{1,4})/(\d{1,4})\]")


def nodes_of(sentence: Sentence, ranks: Mapping[EmptyNode, int]) -> Sequence[TreeNode]:
    """Return words and empty nodes, in the order of their lines. `ranks` numbers the empty nodes."""
    words = range(len(sentence.words))
    if not ranks:
        return words
    nodes: list[TreeNode] = [*words, *ranks]
    order = {node: (node.after, rank) for node, rank in ranks.items()}
    return sorted(nodes, key=lambda node: (node + 1, 0) if isinstance(node, int) else order[node])


@dataclass(slots=True)
class _OpenMention:
    """A mention that is being read. It is complete when no part is missing."""

    entity: str
    sentence: int
    nodes: Sequence[TreeNode]
    head: str
    line: int
    missing_parts: int
    positions: list[int] = field(default_factory=list)


class ChainReader:
    """Collects one document's chains, sentence by sentence."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.sentences: list[Sentence] = []
        self._chains: dict[str, Chain] = {}
        self._open: dict[str, list[tuple[_OpenMention, int]]] = defaultdict(list)
        self._awaiting: dict[str, list[_OpenMention]] = defaultdict(list)  # discontinuous, by entity
        self._depth = 0

    def add(self, sentence: Sentence, labels: list[Label], fields: Sequence[str]) -> None:
        self.sentences.append(sentence)
        nodes = nodes_of(sentence, {node: node.rank for node in sentence.empties})
        for position, value, line in labels:
            for opens, body, closes in _BRACKET.findall(value):
                if not (opens or closes):
                    raise InputError(self.source, line, f"cannot read {value!r}: write (e1, e1) or (e1)")
                name = body
                if opens or "-" in body:
                    values = dict(zip(fields, body.split("-") if fields[1:] else [body], strict=False))
                    name = values.get("eid") or values.get("GRP") or body
                if opens:
                    self._open[name].append((self._draft(name, values, nodes, line), position))
                if closes:
                    self._close(name, position, line)
                self._depth += bool(opens) - bool(closes)
                if self._depth > MAX_NESTING:
                    raise InputError(self.source, line, TOO_MANY_OPEN)

    def chains(self) -> list[Chain]:
        unfinished = [draft for stack in self._open.values() for draft, _ in stack]
        unfinished += [draft for stack in self._awaiting.values() for draft in stack]
        if unfinished:
            draft = min(unfinished, key=lambda draft: draft.line)
            cause = f"a mention of {draft.entity} opens here and is never finished"
            raise InputError(self.source, draft.line, f"{cause}: close it with {draft.entity})")
        for chain in self._chains.values():
            chain.mentions.sort(key=lambda mention: mention.order)
        return list(self._chains.values())

    def _draft(self, name: str, values: dict[str, str], nodes: Sequence[TreeNode], line: int) -> _OpenMention:
        part = _PART.fullmatch(name) if name.endswith("]") else None
        entity, number, parts = (part[1], int(part[2]), int(part[3])) if part else (name, 1, 1)
        if number > 1:
            for draft in reversed(self._awaiting[entity]):
                if draft.missing_parts == parts - number + 1:
                    return draft
            raise InputError(self.source, line, f"{name} comes without the part before it")
        chain = self._chains.setdefault(entity, Chain([]))
        chain.etype = chain.etype or values.get("etype", "")
        head = values.get("head", "")
        draft = _OpenMention(entity, len(self.sentences) - 1, nodes, head, line, max(parts, 1))
        if parts > 1:
            self._awaiting[entity].append(draft)
        return draft

    def _close(self, name: str, position: int, line: int) -> None:
        if not self._open[name]:
            raise InputError(self.source, line, f"{name}) closes a mention that was never opened")
        draft, first = self._open[name].pop()
        # A mention that runs on into another sentence is cut at the end of its first.
        if draft.sentence == len(self.sentences) - 1:
            draft.positions += range(first, position + 1)
        elif not draft.positions:
            draft.positions += range(first, len(draft.nodes))
        draft.missing_parts -= 1
        if not draft.missing_parts:
            if waiting := self._awaiting.get(draft.entity):
                waiting[:] = [other for other in waiting if other is not draft]
            self._chains[draft.entity].mentions.append(self._mention(draft))

    def _mention(self, draft: _OpenMention) -> Mention:
        sentence = self.sentences[draft.sentence]
        nodes = [draft.nodes[position] for position in sorted(set(draft.positions))]
        words = tuple(node for node in nodes if isinstance(node, int))
        if draft.head.isdecimal() and 0 < float(draft.head) <= len(nodes):
            head = nodes[int(float(draft.head)) - 1]
        else:
            head = span_head(sentence, words) if words else nodes[0]
        empties = tuple(node for node in nodes if isinstance(node, EmptyNode) and node is not head)
        if isinstance(head, int):
            return Mention(draft.sentence, head, words, empties=empties)
        return Mention(draft.sentence, _predicate(head, len(sentence.words)), words, head, empties)


def _predicate(zero: EmptyNode, length: int) -> int:
    """Return an empty node's first parent that is a word, or else the word after it."""
    parents = (float(parent) for parent, _ in zero.deps if parent.isdecimal())
    return next((int(parent) - 1 for parent in parents if 0 < parent <= length), min(zero.after, length - 1))


def entity_values(mentions: EntityMentions, nodes: Sequence[TreeNode]) -> dict[int, str]:
    """Write the Entity attribute at each position of `nodes`, for one sentence's (id, type, mention)."""
    position_of = {node: position for position, node in enumerate(nodes)}
    parts: list[tuple[int, int, str, str]] = []
    for entity, etype, mention in mentions:
        members = (*mention.words, *mention.empties, mention.zero)
        runs = _runs(sorted({position_of[node] for node in members if node is not None}), nodes)
        positions = [position for first, last in runs for position in range(first, last + 1)]
        head = position_of.get(mention.zero or mention.head)
        fields = f"-{etype}-{positions.index(head) + 1}" if head in positions else f"-{etype}".rstrip("-")
        for number, (first, last) in enumerate(runs, 1):
            name = f"{entity}[{number}/{len(runs)}]" if len(runs) > 1 else entity
            parts.append((first, last, name, fields))
    closing: dict[int, list[str]] = defaultdict(list)
    opening: dict[int, list[str]] = defaultdict(list)
    single: dict[int, list[str]] = defaultdict(list)
    for first, last, name, fields in sorted(parts, key=lambda part: (part[0], -part[1])):
        if first == last:
            single[first].append(f"({name}{fields})")
        else:
            opening[first].append(f"({name}{fields}")
            closing[last].insert(0, f"{name})")
    # A mention of one node goes inside the others: after those that open here, or else before those that end.
    return {
        at: "".join(closing[at] + opening[at] + single[at] if opening[at] else single[at] + closing[at])
        for at in {*opening, *closing, *single}
    }


def _runs(positions: list[int], nodes: Sequence[TreeNode]) -> list[tuple[int, int]]:
    """Return the first and last position of each unbroken part. An empty node does not break a part."""
    runs: list[tuple[int, int]] = []
    for position in positions:
        if runs and not any(isinstance(nodes[between], int) for between in range(runs[-1][1] + 1, position)):
            runs[-1] = runs[-1][0], position
        else:
            runs.append((position, position))
    return runs
