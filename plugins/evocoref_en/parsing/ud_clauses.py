"""Converts copulas and complement clauses from ClearNLP to Universal Dependencies."""

from evocoref.document import ROOT
from evocoref_en.parsing.editable_tree import EditableTree

_REPORTING = frozenset(
    "say tell ask add write explain reply think note state answer cry recall argue".split()
)
_PLACES = frozenset(
    "here there where how why so back out up down over away home off on in around together".split()
)


def correct_complement(tree: EditableTree, index: int) -> None:
    """Turn a `ccomp` that is really a juxtaposed clause into `parataxis`, and a small clause into `xcomp`."""
    words, word = tree.words, tree.words[index]
    head = word.head
    if head == ROOT:
        return
    if index < head and words[head].lemma not in _REPORTING and not tree.find(index, "mark"):
        if tree.has_subject(head) or words[head].xpos == "VB":  # clauses side by side: the first is the head
            tree.attach(index, words[head].head, words[head].deprel)
            for child in tree.children[head][:]:
                if child < index:
                    tree.attach(child, index)
            tree.attach(head, index, "parataxis")
        return
    subjects = tree.find(index, "nsubj", "nsubjpass")
    verbs = [words[other].xpos for other in (index, *tree.find(index, "aux", "auxpass"))]
    finite = any(tag in ("VBD", "VBP", "VBZ", "MD") for tag in verbs)
    follows_verb = subjects and head < subjects[0] and words[head].upos == "VERB"
    if follows_verb and not finite and not tree.find(index, "mark"):
        tree.attach(subjects[0], head, "dobj")  # "let him go", "made it easy"
        word.deprel = "xcomp"


def lower_copula(tree: EditableTree, index: int) -> None:
    """Make a copula depend on its predicate: "is" on "happy". Existential "be" stays the head."""
    words = tree.words
    if words[index].deprel in ("aux", "auxpass"):
        return
    if tree.find(index, "expl"):
        for child in tree.find(index, "attr"):
            words[child].deprel = "nsubj"
        return
    predicates = tree.find(index, "acomp") or tree.find(index, "attr")
    if len(predicates) > 1 and not tree.has_subject(index):  # "what is that?"
        words[predicates.pop()].deprel = "nsubj"
    if not predicates:
        after = [child for child in tree.find(index, "obl", "ccomp", "xcomp") if child > index]
        places = [child for child in tree.find(index, "advmod") if words[child].lemma.lower() in _PLACES]
        predicates = places or after
    if not predicates:
        return
    predicate = predicates[-1] if words[predicates[0]].deprel == "attr" else predicates[0]
    if words[predicate].deprel in ("ccomp", "xcomp"):
        for child in tree.find(index, "nsubj", "csubj"):
            words[child].deprel += ":outer"
    else:
        _mark_extraposition(tree, index, predicate)
    tree.promote(predicate, index, "cop")


def _mark_extraposition(tree: EditableTree, verb: int, predicate: int) -> None:
    """In "it is hard to say", the clause is the subject."""
    subjects = [child for child in tree.find(verb, "nsubj") if tree.words[child].form.lower() == "it"]
    clauses = [child for child in tree.find(verb, "ccomp", "xcomp") if child > predicate]
    if subjects and clauses:
        tree.words[subjects[0]].deprel, tree.words[clauses[0]].deprel = "expl", "csubj"
