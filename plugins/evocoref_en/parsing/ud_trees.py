"""Converts the ClearNLP trees of spaCy's English models to Universal Dependencies, as in the GUM treebank."""

from evocoref.document import ROOT, Word
from evocoref_en.parsing.editable_tree import EditableTree
from evocoref_en.parsing.ud_clauses import correct_complement, lower_copula
from evocoref_en.parsing.ud_names import flatten_name
from evocoref_en.parsing.ud_punctuation import attach_punctuation

RENAMED = {
    "acomp": "xcomp",
    "agent": "obl:agent",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
_NOMINAL = frozenset(["NOUN", "PROPN", "PRON", "NUM", "SYM", "DET"])
_FIXED = frozenset(
    "such as,because of,instead of,rather than,due to,as well,well as,so that,in order,of course,"
    "prior to,as if,each other,one another".split(",")
)
_APPROXIMATE = frozenset(["more than", "less than", "up to", "kind of", "sort of"])
_RECIPIENT_VERBS = frozenset(
    "tell ask teach remind convince inform warn allow persuade urge assure promise".split()
)


def restructure(words: list[Word]) -> None:
    """Make content words the heads, and give every relation its UD name."""
    tree = EditableTree(words)
    for word in words:
        if word.deprel == "nmod":  # ClearNLP's is a noun before its head; UD's is made below
            word.deprel = "compound"
    _join_fixed_expressions(tree)
    for index in tree.bottom_up():
        if tree.children[index]:
            _lower_preposition(tree, index)
    _flatten_conjuncts(tree)
    for index in tree.bottom_up():
        if words[index].deprel == "ccomp":
            correct_complement(tree, index)
    for index, word in enumerate(words):
        if word.deprel in ("prep", "npadvmod", "pobj"):
            _relabel_modifier(tree, index)
    for index in tree.bottom_up():
        if tree.children[index]:
            if words[index].lemma == "be":
                lower_copula(tree, index)
            elif words[index].upos == "PROPN":
                flatten_name(tree, index)
    for index in range(len(words)):
        _correct_relation(tree, index)
    for word in words:
        word.deprel = RENAMED.get(word.deprel, word.deprel)
    attach_punctuation(tree)


def _join_fixed_expressions(tree: EditableTree) -> None:
    words = tree.words
    forms = [word.form.lower() for word in words]
    for second in range(1, len(words)):
        first, pair = second - 1, f"{forms[second - 1]} {forms[second]}"
        if pair not in _FIXED and not (
            pair in _APPROXIMATE and words[second].deprel in ("quantmod", "advmod")
        ):
            continue
        if words[first].deprel == "fixed":
            first = words[first].head
        if words[first].head == second:
            tree.promote(first, second, "fixed", keep=())
        elif words[second].head in (first, words[first].head) and pair != "in order":
            if words[second].head != first:
                words[first].deprel = words[second].deprel
            for child in tree.children[second][:]:
                tree.attach(child, first)
            tree.attach(second, first, "fixed")
            if pair == "of course":
                words[first].deprel = "advmod" if words[first].head != ROOT else "root"
        elif pair == "in order" and words[second].head == first and (clauses := tree.find(second, "acl")):
            tree.attach(clauses[0], first, "pcomp")
            words[second].deprel = "fixed"


def _lower_preposition(tree: EditableTree, index: int) -> None:
    """Make a preposition depend on its object: "in" on "Paris"."""
    words, word = tree.words, tree.words[index]
    objects = tree.find(index, "pobj", "pcomp")
    if not objects and word.deprel == "prep":  # "out of the house", "according to her"
        objects = [
            child
            for child in tree.find(index, "prep")
            if child == index + 1 or words[index + 1].head == child
        ][:1]
    if not objects:
        return
    new = objects[-1] if objects[-1] < index else next(child for child in objects if child > index)
    clause = words[new].deprel == "pcomp" and (words[new].upos in ("VERB", "AUX") or tree.has_subject(new))
    tree.promote(new, index, "mark" if clause else "case")
    if words[new].deprel in ("prep", "agent", "dative") and clause:
        words[new].deprel = "acl" if words[words[new].head].upos in _NOMINAL else "advcl"
    elif words[new].deprel in ("dative", "advmod", "prt"):
        words[new].deprel = "prep"


def _flatten_conjuncts(tree: EditableTree) -> None:
    """Attach each conjunct to the first, and each conjunction to the conjunct after it."""
    words = tree.words
    for index, word in enumerate(words):
        if word.deprel == "cc":
            following = next((other for other in tree.find(word.head, "conj") if other > index), None)
            if following is not None:
                tree.attach(index, following)
    for index, word in enumerate(words):
        if word.deprel == "conj" and words[word.head].deprel == "conj":
            tree.attach(index, words[word.head].head)


def _relabel_modifier(tree: EditableTree, index: int) -> None:
    word = tree.words[index]
    nominal = tree.words[word.head].upos in _NOMINAL
    if word.deprel != "npadvmod":
        word.deprel = "nmod" if nominal and tree.children[index] else "obl"
    elif tree.words[word.head].deprel == "amod":
        word.deprel = "compound"  # "tax-free"
    elif word.entity.endswith("person") and not nominal:
        word.deprel = "vocative"
    elif nominal:
        word.deprel = "nmod:unmarked"


def _correct_relation(tree: EditableTree, index: int) -> None:
    words, word = tree.words, tree.words[index]
    deprel = word.deprel
    if deprel == "aux" and word.xpos == "TO":
        word.deprel = "mark"
    elif deprel == "relcl" and any(words[child].xpos == "TO" for child in tree.find(index, "aux", "mark")):
        word.deprel = "acl"
    elif deprel == "compound" and word.xpos.startswith("JJ"):
        word.deprel = "amod"
    elif (
        deprel == "dobj"
        and words[word.head].lemma in _RECIPIENT_VERBS
        and (tree.find(word.head, "ccomp", "xcomp") or (word.xpos == "PRP" and word.form.lower() != "it"))
    ):
        word.deprel = "iobj"
    elif deprel == "obl" and word.xpos in ("IN", "TO") and not tree.children[index]:
        _attach_stranded(tree, index)


def _attach_stranded(tree: EditableTree, index: int) -> None:
    """In "the house that I live in", "that" is the preposition's object."""
    words = tree.words
    for other in tree.find(words[index].head, "dobj", "mark", "dep"):
        if other < words[index].head and words[other].xpos in ("WDT", "WP"):
            words[other].deprel = "obl"
            tree.attach(index, other, "case")
            return
