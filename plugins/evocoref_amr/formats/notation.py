"""Parsing one PENMAN graph strictly, since penman itself logs some faults and carries on.

Roles lose their colon, and an inverted role such as `:ARG0-of` is turned round. Constants stay as written.
"""

import re
from collections.abc import Sequence
from functools import cache
from types import ModuleType

from evocoref.document import Graph, Node
from evocoref.errors import InputError, import_extra

MAX_DEPTH = 200  # penman recurses; real graphs nest about 20 deep

STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_STRINGS = re.compile(STRING)
# Czech UMR has the concepts "#Forn" and "/", which penman takes for syntax unless they are quoted.
_ODD_CONCEPT = re.compile(rf'{STRING}|(/[ \t]*)(#[^\s()~"]*|/)(?=[\s()~]|$)')
_COMMENT = re.compile(r"(?<!\S)#.*")
_GAP = re.compile(r"(?P<concept>/)\s*[():]|(?P<value>:[^\s():]*)(?:\s*\)|\s+:)|\(\s*[^\s()/]*\s*[():]")
_ALIGNED = re.compile(r"~(?:[a-z]\.?)?(\d{1,9}(?:,\d{1,9})*)$")


@cache
def penman() -> ModuleType:
    return import_extra("penman", "amr")


@cache
def is_inverted(role: str) -> bool:
    """Whether a role such as "ARG0-of" points backwards. "consist-of" does not."""
    return import_extra("penman.models.amr", "amr").model.is_role_inverted(f":{role}")


def open_brackets(line: str) -> int:
    """How many more brackets a line opens than it closes."""
    bare = _bare(_quote_odd_concepts(line))
    return bare.count("(") - bare.count(")")


def parse_graph(lines: Sequence[str], source: str, first_line: int) -> Graph:
    """The graph on these lines, with its nodes in the order written and their `~e.N` alignments."""
    lines = [_quote_odd_concepts(line.rstrip("\r\n")) for line in lines]
    bare = "\n".join(map(_bare, lines))

    def fault(offset: int, cause: str) -> InputError:
        return InputError(source, first_line + bare.count("\n", 0, offset), cause)

    if problem := _syntax_fault(bare):
        raise fault(*problem)
    try:
        tree = next(penman().iterparse(lines))
    except penman().DecodeError as error:
        cause = f"malformed graph at column {error.offset + 1}: {error.message.lower()}"
        raise InputError(source, first_line + max(error.lineno, 1) - 1, cause) from None

    written = tree.nodes()
    places: dict[str, int] = {}
    for variable, _ in written:
        if variable in places:
            offset = [found.start() for found in re.finditer(rf"\(\s*{re.escape(variable)}\s*/", bare)][-1]
            raise fault(offset, f"the variable {variable} is defined twice in one graph: rename one")
        places[variable] = len(places)

    graph = Graph([], [])
    for place, (variable, ((_, concept), *branches)) in enumerate(written):
        concept, words = _split_alignment(concept)
        attributes = []
        for role, target in branches:
            role = _split_alignment(role)[0][1:]
            if target is None:  # two roles with no space between them
                offset = max(bare.find(f":{role}:"), 0)
                raise fault(offset, f"the role :{role} has no value: give it one, or remove it")
            value, aligned = (target[0], []) if isinstance(target, tuple) else _split_alignment(target)
            if value not in places:
                attributes.append((role, value))
                words += aligned
            elif is_inverted(role):
                graph.edges.append((places[value], role.removesuffix("-of"), place))
            else:
                graph.edges.append((place, role, places[value]))
        concept = concept[1:-1] if concept.startswith('"') else concept
        graph.nodes.append(Node(variable, concept, tuple(attributes), tuple(sorted(set(words)))))
    return graph


def _quote_odd_concepts(line: str) -> str:
    return _ODD_CONCEPT.sub(lambda found: f'{found[1]}"{found[2]}"' if found[2] else found[0], line)


def _bare(line: str) -> str:
    """A line without its comment and with its strings emptied, so that what is left is all syntax."""
    return _COMMENT.sub("", _STRINGS.sub('""', line))


def _syntax_fault(bare: str) -> tuple[int, str] | None:
    """The offset and cause of a fault that penman would pass over, or report badly."""
    start = len(bare) - len(bare.lstrip())
    if not bare.startswith("(", start):
        return start, "expected a graph such as (w / want-01 :ARG0 (b / boy)), or a comment after #"
    depth = 0
    for bracket in re.finditer(r"[()]", bare):
        depth += 1 if bracket[0] == "(" else -1
        if depth > MAX_DEPTH:
            return bracket.start(), f"the graph nests more than {MAX_DEPTH} deep: split it"
        if depth == 0:
            if rest := bare[bracket.end() :].lstrip():
                return len(bare) - len(rest), "text after the end of the graph: check its brackets"
            break
    else:
        return start, f"the graph that starts here never ends: it lacks {depth} ')'"
    if gap := _GAP.search(bare):
        if gap["value"]:
            return gap.start(), f"the role {gap['value']} has no value: give it one, or remove it"
        return gap.start(), "a node has no concept: write it as (variable / concept)"
    return None


def _split_alignment(symbol: str) -> tuple[str, list[int]]:
    found = _ALIGNED.search(symbol) if "~" in symbol else None
    return (symbol[: found.start()], [int(word) for word in found[1].split(",")]) if found else (symbol, [])
