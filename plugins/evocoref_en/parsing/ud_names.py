"""Converts names from ClearNLP, where the last word is the head, to UD's `flat`, where the first is."""

import re

from evocoref.document import Word
from evocoref_en.parsing.editable_tree import EditableTree

_TITLES = frozenset(
    "mr mrs ms miss dr prof professor president senator sen governor gov mayor judge justice sir lord lady "
    "king queen prince princess pope captain general secretary minister councillor councilor coach chief "
    "officer father saint st rev emperor empress madam".split()
)
# A place name that starts with one of these is flat, and not a compound: "San Diego", "Lake Erie".
_PLACE_OPENERS = frozenset(
    "san santa santo são los las el la al new lake mount mt fort cape port rio".split()
)
_LONGEST_NAME = 20  # words; looking further back from each word would be quadratic
_ROMAN_NUMERAL = re.compile("[IVX]{2,}")


def restore_names(words: list[Word]) -> None:
    """Retag a sentence's first word as a name if it is a person. Taggers take "Tomas" for a plural noun."""
    first = words[0]
    if first.xpos in ("NN", "NNS") and first.entity.endswith("person") and first.form.istitle():
        first.upos, first.xpos, first.lemma, first.feats = "PROPN", "NNP", first.form, {"Number": "Sing"}


def flatten_name(tree: EditableTree, index: int) -> None:
    """Make the first word the head of a person's name, a numbered name, or a place such as "San Diego"."""
    words = tree.words
    if _is_headless_pair(words, index):
        tree.promote(index - 1, index, "flat")
        return
    word = words[index]
    if word.deprel == "compound" and word.head == index + 1 and words[index + 1].upos == "PROPN":
        return  # the name goes on, and is flattened from its last word
    first = index
    while (
        first > max(index - _LONGEST_NAME, 0)
        and (before := words[first - 1]).deprel == "compound"
        and first <= before.head <= index
        and before.upos == "PROPN"
    ):
        first -= 1
    parts = range(first, index + 1)
    titles = [part for part in parts[:-1] if words[part].form.lower().rstrip(".") in _TITLES]
    if titles:
        name = [part for part in parts if part > titles[-1]]
    else:
        name = [part for part in parts if words[part].entity.endswith("person")]
    if not name or name[-1] != index:
        return
    for part in [*titles[-1:], *name[:-1]]:
        tree.attach(part, index)
    for part in name[:-1]:
        for child in tree.children[part][:]:
            tree.attach(child, index)
    if len(name) > 1:
        tree.promote(name[0], index, "flat")
    for part in name[1:]:
        words[part].deprel = "flat"
    for child in tree.find(name[0], "compound"):
        words[child].deprel = "nmod:desc"


def _is_headless_pair(words: list[Word], second: int) -> bool:
    first = words[second - 1]
    if not second or first.head != second or first.deprel not in ("compound", "amod"):
        return False
    if first.upos != "PROPN" or first.entity.endswith("person"):
        return False
    opens_place = first.entity == "B-place" and first.form.lower().rstrip(".") in _PLACE_OPENERS
    return opens_place or bool(_ROMAN_NUMERAL.fullmatch(words[second].form))
