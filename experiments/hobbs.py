"""Hobbs's naive search for a pronoun's antecedent, on dependency trees."""

from collections.abc import Iterator, Sequence

from evocoref.document import ROOT
from evocoref.linguistics import Tree

SENTENCES_BACK = 5


def search_order(trees: Sequence[Tree], sentence: int, word: int) -> Iterator[tuple[int, int]]:
    """The (sentence, word) heads that Hobbs would propose for a pronoun at a word, in order.

    Going up from the pronoun, each governor and then what hangs to the left of the path is proposed, breadth
    first and from left to right. Earlier sentences follow, latest first, each searched in the same way.
    """
    tree, below = trees[sentence], word
    yield from (
        (sentence, head) for head in _breadth_first(tree, [c for c in tree.children[word] if c < word])
    )
    while (above := tree.words[below].head) != ROOT:
        left = [child for child in tree.children[above] if child < below]
        yield from ((sentence, head) for head in (above, *_breadth_first(tree, left)))
        below = above
    for earlier in reversed(trees[max(sentence - SENTENCES_BACK, 0) : sentence]):
        roots = [i for i, word in enumerate(earlier.words) if word.head == ROOT]
        yield from ((earlier.index, head) for head in _breadth_first(earlier, roots))


def _breadth_first(tree: Tree, level: list[int]) -> Iterator[int]:
    while level:
        yield from level
        level = sorted(child for head in level for child in tree.children[head])
