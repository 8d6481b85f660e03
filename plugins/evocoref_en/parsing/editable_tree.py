"""A dependency tree whose words can be attached to new heads."""

from evocoref.document import ROOT, Word

_SUBJECTS = frozenset(["nsubj", "nsubjpass", "csubj", "csubjpass", "expl"])


class EditableTree:
    """A sentence's words, with lists of dependents that are updated on each change."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.children: list[list[int]] = [[] for _ in range(len(words) + 1)]  # the last is ROOT's
        for index, word in enumerate(words):
            self.children[word.head].append(index)

    def attach(self, index: int, head: int, deprel: str = "") -> None:
        word = self.words[index]
        self.children[word.head].remove(index)
        self.children[head].append(index)
        word.head, word.deprel = head, deprel or word.deprel

    def find(self, head: int, *deprels: str) -> list[int]:
        return sorted([index for index in self.children[head] if self.words[index].deprel in deprels])

    def promote(self, child: int, head: int, deprel: str, keep: tuple[str, ...] = ("fixed",)) -> None:
        """Give `child` the place and the dependents of `head`, and attach `head` to it as `deprel`."""
        self.attach(child, self.words[head].head, self.words[head].deprel)
        for other in self.children[head][:]:
            if self.words[other].deprel not in keep:
                self.attach(other, child)
        self.attach(head, child, deprel)

    def bottom_up(self) -> list[int]:
        order = self.children[ROOT][:]
        for index in order:
            order += self.children[index]
        return order[::-1]

    def has_subject(self, head: int) -> bool:
        return any(self.words[index].deprel in _SUBJECTS for index in self.children[head])
