"""Adding what UD's validator requires of each sentence at level 2, where a document lacks it.

Tags and trees that came with the input are not corrected.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from evocoref.document import Mention
from evocoref.formats.corpora import conllu_text
from evocoref.formats.corpora.conllu_text import DEPREL, DEPS, FORM, HEAD, ID, Rows, comment_parts
from evocoref.formats.corpora.entities import EntityMentions


class SentenceIds:
    """Gives each sentence of a file a unique id."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def claim(self, wanted: str) -> str:
        """Return the id itself if it is free, or else `id.2`, `id.3` and so on."""
        name = wanted = as_sentence_id(wanted)
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}.{self._uses[wanted]}"
        self._uses[name] = 1
        return name


def as_sentence_id(name: str) -> str:
    return re.sub(r"[\s/]", "_", name)  # a slash in a sent_id starts a zone's name


def complete_comments(comments: list[str], rows: Rows, ids: SentenceIds, default_id: str) -> list[str]:
    """Return the comments with exactly one unique `# sent_id`, and one `# text` that the tokens spell."""
    values = dict(map(comment_parts, comments))
    comments = _with_one(comments, "sent_id", ids.claim(values.get("sent_id") or default_id))
    given, spelled = values.get("text", ""), conllu_text.sentence_text(rows)
    if _spaced_like(given, rows):
        return _with_one(comments, "text", given)
    return _with_one(comments, "text", spelled) + ([f"# raw_text = {given}"] if given else [])


def _spaced_like(text: str, rows: Rows) -> bool:
    """Say whether the tokens spell a text, in which any run of whitespace may stand for their one space."""
    for row in conllu_text.surface_rows(rows):
        rest = text.removeprefix(row[FORM])
        if rest == text or (rest and rest[0].isspace() != conllu_text.has_space_after(row)):
            return False
        text = rest.lstrip()
    return not text


def _with_one(comments: list[str], name: str, value: str) -> list[str]:
    names = [comment_parts(comment)[0] for comment in comments]
    others = [comment for comment in comments if comment_parts(comment)[0] != name]
    others.insert(names.index(name) if name in names else len(others), f"# {name} = {value}")
    return others


def untangled(mentions: EntityMentions) -> EntityMentions:
    """Cut one sentence's mentions until no two share a span, and no two of one entity cross.

    The later of two is cut, and keeps its head. It is left out only if even its head is another mention.
    """
    kept: EntityMentions = []
    taken: set[Mention] = set()
    spans: dict[str, list[set[int]]] = defaultdict(list)  # by entity
    for entity, etype, mention in sorted(mentions, key=lambda item: item[2].order):
        words = set(mention.words)
        while other := next((span for span in spans[entity] if _cross(span, words)), None):
            words = words & other if mention.head in other else words - other
        for choice in (words, words & {mention.head} or words):
            cut = replace(mention, words=tuple(sorted(choice)))
            if (headless := replace(cut, head=0)) not in taken:
                taken.add(headless)
                spans[entity].append(choice)
                kept.append((entity, etype, cut))
                break
    return kept


def _cross(one: set[int], other: set[int]) -> bool:
    return not (one.isdisjoint(other) or one <= other or other <= one)


def complete_graph(rows: Rows) -> None:
    """Give each node DEPS that lead to the root, in place.

    An empty node exists only in the enhanced graph, and a file has that graph in every sentence or in none.
    We write before we know whether a later sentence has a dropped subject, so every sentence gets one.
    """
    words = [row for row in rows if row[ID].isdecimal()]
    if any("_" in (row[HEAD], row[DEPREL]) for row in words):
        return
    nodes = [row for row in rows if "-" not in row[ID]]
    for row in words:
        if row[DEPS] == "_":
            row[DEPS] = f"{row[HEAD]}:{row[DEPREL]}"
    for row in _unreached(nodes):
        if row[ID].isdecimal():
            arc = f"{row[HEAD]}:{row[DEPREL]}"
        elif row[DEPS] == "_":  # the next word, which our reader also takes for its predicate
            arc = f"{min(int(row[ID].partition('.')[0]) + 1, len(words))}:dep"
        else:
            continue
        row[DEPS] = "|".join(sorted({*row[DEPS].split("|"), arc} - {"_"}, key=_arc_order))


def _unreached(nodes: Rows) -> Rows:
    children = defaultdict(list)
    for row in nodes:
        for arc in row[DEPS].split("|"):
            children[arc.partition(":")[0]].append(row[ID])
    reached, pending = set(), ["0"]
    while pending:
        reached.add(parent := pending.pop())
        pending += children.pop(parent, ())
    return [row for row in nodes if row[ID] not in reached]


def _arc_order(arc: str) -> tuple[list[tuple[int, str]], str]:
    parent, _, relation = arc.partition(":")
    return [(len(number), number) for number in parent.split(".")], relation
