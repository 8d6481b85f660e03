"""Attaches punctuation as Universal Dependencies does."""

from evocoref.document import ROOT
from evocoref_en.parsing.editable_tree import EditableTree

_OPENERS = {"-RRB-": "-LRB-", "''": "``"}  # by Penn tag


def attach_punctuation(tree: EditableTree) -> None:
    """Attach each mark to the phrase that it sets off or encloses, and a sentence's last to the root."""
    words, root = tree.words, tree.children[ROOT][0]
    marks = {i for i, word in enumerate(words) if word.deprel == "punct" and not tree.children[i]}
    if not marks:
        return
    left, right = list(range(len(words))), list(range(len(words)))
    opens: dict[int, int] = {}  # the widest phrase that begins at a word, to the right of its head
    closes: dict[int, int] = {}
    for index in tree.bottom_up():
        head = words[index].head
        if head == ROOT or index in marks:
            continue
        if head < index:
            opens[left[index]] = index
            right[head] = max(right[head], right[index])
        else:
            closes[right[index]] = index
            left[head] = min(left[head], left[index])
    pending: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
    for index in sorted(marks):
        word, before, after = words[index], index - 1, index + 1
        while before in marks:
            before -= 1
        while after in marks:
            after += 1
        if word.xpos in _OPENERS and pending[_OPENERS[word.xpos]]:
            first = pending[_OPENERS[word.xpos]].pop()
            tops = (i for i in range(first, index) if i not in marks and not first < words[i].head < index)
            word.head = words[first].head = next(tops, word.head)
        elif before < 0 or after == len(words):
            word.head = root
        elif word.xpos in (",", ":", ".", "HYPH"):
            sides = [phrase for phrase in (opens.get(after), closes.get(before)) if phrase is not None]
            word.head = sides[0] if sides else word.head
        if word.xpos in pending:
            pending[word.xpos].append(index)
