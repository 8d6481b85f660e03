"""Drawing a sentence's graph as SVG for the HTML page: a tree from left to right, with other edges dashed."""

from dataclasses import dataclass, field
from html import escape
from itertools import accumulate

from evocoref.document import Document, Graph, Mention
from evocoref.runtime.terminal import printable
from evocoref_amr.concepts import names_in, parents_in

ROW, HEIGHT, MARGIN = 28, 20, 4
LETTER, ROLE_LETTER, BEND = 7.3, 6.1, 22  # the widths of monospaced letters, and the room for an edge to turn
LONGEST, LONGEST_CAPTION = 36, 110  # letters
GREY = "#6b7485"


@dataclass(eq=False)
class _Box:
    label: str
    title: str
    attributes: dict[str, str]
    implicit: bool = False
    role: str = ""  # on the edge from its parent
    children: list["_Box"] = field(default_factory=list)
    depth: int = 0
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return len(self.label) * LETTER + 12


def draw_sentence(document: Document, index: int, attributes: dict[Mention, dict[str, str]]) -> str:
    sentence = document.sentences[index]
    graph = sentence.graph
    if not graph or not graph.nodes:
        return ""
    boxes, others = _tree(graph, attributes)
    width, height = _lay_out(boxes)
    forms = [word.form for word in sentence.words]
    caption = _truncated(" ".join([f"{index + 1}.", *forms]), LONGEST_CAPTION)
    width = max(width, len(caption) * LETTER + 2 * MARGIN)
    parts = [f'<text x="{MARGIN}" y="{0.8 * ROW:.0f}" fill="{GREY}">{escape(caption)}</text>']
    parts += [_edge(box, child) for box in boxes for child in box.children]
    parts += [_reentrancy(*edge) for edge in others]
    parts += map(_node, boxes)
    return (
        f'<svg width="{width:.0f}" height="{height:.0f}" font-family="monospace" font-size="12" role="group" '
        f'aria-label="The graph of sentence {index + 1}">{"".join(parts)}</svg>'
    )


def _truncated(text: str, longest: int = LONGEST) -> str:
    text = printable(text)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def _tree(
    graph: Graph, attributes: dict[Mention, dict[str, str]]
) -> tuple[list[_Box], list[tuple[_Box, _Box, str]]]:
    """The boxes with parents before children, and the edges that the tree leaves out."""
    by_node = {mention.head: markup for mention, markup in attributes.items() if not mention.role}
    names = names_in(graph)
    boxes = []
    for place, node in enumerate(graph.nodes):
        title = " ".join([node.variable, "/", node.concept, *(f":{r} {v}" for r, v in node.attributes)])
        label = f"{node.concept} “{names[place]}”" if place in names else node.concept
        boxes.append(_Box(_truncated(label), printable(title), by_node.get(place, {})))
    parents = parents_in(graph)
    for place, box in enumerate(boxes[1:], 1):
        above, role, _ = parents.get(place, (0, "", 0))
        box.role, box.depth = _truncated(role), boxes[above].depth + 1
        boxes[above].children.append(box)
    used = {number for _, _, number in parents.values()}
    for mention, markup in attributes.items():
        if mention.role:
            parent = boxes[mention.head]
            box = _Box("implicit", "", markup, True, _truncated(mention.role), depth=parent.depth + 1)
            parent.children.append(box)
            boxes.append(box)
    return boxes, [
        (boxes[s], boxes[t], _truncated(r)) for n, (s, r, t) in enumerate(graph.edges) if n not in used
    ]


def _lay_out(boxes: list[_Box]) -> tuple[float, float]:
    levels = max(box.depth for box in boxes) + 1
    widths, gaps = [0.0] * levels, [0.0] * (levels + 1)
    for box in boxes:
        widths[box.depth] = max(widths[box.depth], box.width)
        gaps[box.depth] = max(gaps[box.depth], len(box.role) * ROLE_LETTER + BEND + 8)
    starts = list(
        accumulate((w + gap for w, gap in zip(widths, gaps[1:], strict=True)), initial=float(MARGIN))
    )
    pending, rows = [boxes[0]], 1  # the first row is the caption's
    while pending:  # a node is level with its first child, and each leaf ends a row
        box = pending.pop()
        box.x, box.y = starts[box.depth], (rows + 0.6) * ROW
        rows += not box.children
        pending += reversed(box.children)
    return starts[-1] + MARGIN, (rows + 0.4) * ROW


def _edge(parent: _Box, child: _Box) -> str:
    role, dashed = child.role, child.implicit
    turn = child.x - len(role) * ROLE_LETTER - 8
    stem, dashes = parent.x + parent.width / 2, ' stroke-dasharray="3 3"' * dashed
    start = (
        f"M{parent.x + parent.width:.0f} {parent.y:.0f}"
        if child.y == parent.y
        else f"M{stem:.0f} {parent.y:.0f}V{child.y:.0f}"
    )
    return (
        f'<path d="{start}H{child.x:.0f}" fill="none" stroke="{GREY}"{dashes}/>'
        f'<text x="{turn + 4:.0f}" y="{child.y - 3:.0f}" font-size="10" fill="{GREY}">{escape(role)}</text>'
    )


def _reentrancy(source: _Box, target: _Box, role: str) -> str:
    (x1, y1), (x2, y2) = ((box.x + box.width * 0.75, box.y + HEIGHT / 2) for box in (source, target))
    x, y = (x1 + x2) / 2 + BEND, (y1 + y2) / 2 + 8
    return (
        f'<path d="M{x1:.0f} {y1:.0f}Q{x:.0f} {y:.0f} {x2:.0f} {y2:.0f}" fill="none" stroke="#b0703c" '
        'stroke-dasharray="5 3"/>'
        f'<text x="{(x1 + 2 * x + x2) / 4 + 2:.0f}" y="{(y1 + 2 * y + y2) / 4:.0f}" '
        f'font-size="10" fill="#b0703c">{escape(role)}</text>'
    )


def _node(box: _Box) -> str:
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in box.attributes.items())
    dashes = ' stroke-dasharray="3 3"' * box.implicit
    return (
        f"<g{attributes}><title>{escape(box.title)}</title>"
        f'<rect x="{box.x:.0f}" y="{box.y - HEIGHT / 2:.0f}" width="{box.width:.0f}" height="{HEIGHT}" '
        f'rx="6" fill="#fff" stroke="#b9c0cd"{dashes}/>'
        f'<text x="{box.x + 6:.0f}" y="{box.y + 4:.0f}" fill="#1c2330">{escape(box.label)}</text></g>'
    )
