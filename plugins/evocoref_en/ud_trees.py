"""From the ClearNLP trees of spaCy's English models to Universal Dependencies, as GUM has them."""

from evocoref.document import ROOT, Word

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
    "nmod": "compound",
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
_SUBJECTS = frozenset(["nsubj", "nsubjpass", "csubj", "csubjpass", "expl"])
_FIXED = frozenset(
    "such as,because of,instead of,rather than,due to,as well,well as,so that,in order,of course,"
    "prior to,as if,each other,one another".split(",")
)
_APPROXIMATE = frozenset(["more than", "less than", "up to", "kind of", "sort of"])
_TITLES = frozenset(
    "mr mrs ms miss dr prof professor president senator sen governor gov mayor judge justice sir lord lady "
    "king queen prince princess pope captain general secretary minister councillor councilor coach chief "
    "officer father saint st rev".split()
)
_REPORTING = frozenset(
    "say tell ask add write explain reply think note state answer cry recall argue".split()
)
_RECIPIENT_VERBS = frozenset(
    "tell ask teach remind convince inform warn allow persuade urge assure promise".split()
)
_OPENING = frozenset(["(", "[", "{", "“", "‘"])


class _Tree:
    """A sentence's words, with lists of dependents that follow each change."""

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
        """`child` takes the place and the dependents of `head`, which becomes its `deprel`."""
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


def restructure(words: list[Word]) -> None:
    """Make content words the heads, and give every relation its UD name."""
    tree = _Tree(words)
    _fix_expressions(tree)
    for index in tree.bottom_up():
        if tree.children[index]:
            _lower_preposition(tree, index)
    _flatten_conjuncts(tree)
    for index in tree.bottom_up():
        if words[index].deprel == "ccomp":
            _mend_complement(tree, index)
    for index, word in enumerate(words):
        if word.deprel in ("prep", "npadvmod", "pobj"):
            _name_modifier(tree, index)
    for index in tree.bottom_up():
        if tree.children[index]:
            if words[index].lemma == "be":
                _lower_copula(tree, index)
            elif words[index].upos == "PROPN":
                _flatten_name(tree, index)
    for index in range(len(words)):
        _mend_word(tree, index)
    for word in words:
        word.deprel = RENAMED.get(word.deprel, word.deprel)
    _attach_punctuation(tree)


def _fix_expressions(tree: _Tree) -> None:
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


def _lower_preposition(tree: _Tree, index: int) -> None:
    """ "in -> Paris" becomes "Paris -> in"."""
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


def _flatten_conjuncts(tree: _Tree) -> None:
    """Conjuncts hang from the first, and a conjunction from the conjunct after it."""
    words = tree.words
    for index, word in enumerate(words):
        if word.deprel == "cc":
            following = next((other for other in tree.find(word.head, "conj") if other > index), None)
            if following is not None:
                tree.attach(index, following)
    for index, word in enumerate(words):
        if word.deprel == "conj" and words[word.head].deprel == "conj":
            tree.attach(index, words[word.head].head)


def _mend_complement(tree: _Tree, index: int) -> None:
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
    if (
        subjects
        and not finite
        and head < subjects[0]
        and words[head].upos == "VERB"
        and not tree.find(index, "mark")
    ):
        tree.attach(subjects[0], head, "dobj")  # "let him go", "made it easy"
        word.deprel = "xcomp"


def _name_modifier(tree: _Tree, index: int) -> None:
    word = tree.words[index]
    nominal = tree.words[word.head].upos in _NOMINAL
    if word.deprel != "npadvmod":
        word.deprel = "nmod" if nominal and tree.children[index] else "obl"
        if word.deprel == "nmod":
            word.deprel = "nmod:"
    elif word.entity.endswith("person") and not nominal and tree.words[word.head].deprel != "amod":
        word.deprel = "vocative"
    elif nominal:
        word.deprel = "nmod:unmarked"


def _lower_copula(tree: _Tree, index: int) -> None:
    """ "is -> happy" becomes "happy -> is". Existential "be" stays a verb."""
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


_PLACES = frozenset(
    "here there where how why so back out up down over away home off on in around together".split()
)


def _mark_extraposition(tree: _Tree, verb: int, predicate: int) -> None:
    """In "it is hard to say", the clause is the subject."""
    subjects = [child for child in tree.find(verb, "nsubj") if tree.words[child].form.lower() == "it"]
    clauses = [child for child in tree.find(verb, "ccomp", "xcomp") if child > predicate]
    if subjects and clauses:
        tree.words[subjects[0]].deprel, tree.words[clauses[0]].deprel = "expl", "csubj"


def _flatten_name(tree: _Tree, index: int) -> None:
    """The first word of a person's name is its head."""
    words = tree.words
    parts = [index]
    while (
        parts[-1]
        and (before := words[parts[-1] - 1]).deprel == "compound"
        and before.head in parts
        and before.upos == "PROPN"
    ):
        parts.append(parts[-1] - 1)
    parts.reverse()
    titles = [part for part in parts[:-1] if words[part].form.lower().rstrip(".") in _TITLES]
    if (
        words[index].deprel == "compound"
        and words[index].head == index + 1
        and words[index + 1].upos == "PROPN"
    ):
        return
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


def _mend_word(tree: _Tree, index: int) -> None:
    words, word = tree.words, tree.words[index]
    deprel = word.deprel
    if deprel == "aux" and word.xpos == "TO":
        word.deprel = "mark"
    elif deprel == "nmod:":
        word.deprel = "nmod"
    elif (
        deprel == "dobj"
        and words[word.head].lemma in _RECIPIENT_VERBS
        and tree.find(word.head, "ccomp", "xcomp")
    ):
        word.deprel = "iobj"
    elif deprel == "obl" and word.xpos in ("IN", "TO") and not tree.children[index]:
        _attach_stranded(tree, index)
    elif (
        deprel == "advmod"
        and word.xpos == "WRB"
        and word.lemma == "when"
        and words[word.head].deprel == "advcl"
    ):
        word.deprel = "advmod"


def _attach_stranded(tree: _Tree, index: int) -> None:
    """In "the house that I live in", "that" is the preposition's object."""
    words = tree.words
    for other in tree.find(words[index].head, "dobj", "mark", "dep"):
        if other < words[index].head and words[other].xpos in ("WDT", "WP"):
            words[other].deprel = "obl"
            tree.attach(index, other, "case")
            return


def _attach_punctuation(tree: _Tree) -> None:
    """A mark hangs from the phrase that it sets off, and the last one from the root."""
    words = tree.words
    size = len(words)
    left, right = list(range(size)), list(range(size))
    for index in tree.bottom_up():
        word = words[index]
        if word.head != ROOT and word.deprel != "punct":
            left[word.head] = min(left[word.head], left[index])
            right[word.head] = max(right[word.head], right[index])
    opens: dict[int, int] = {}  # the widest phrase that begins at a word, to the right of its head
    closes: dict[int, int] = {}
    for index in tree.bottom_up():
        word = words[index]
        if word.head != ROOT and word.deprel != "punct":
            if word.head < index:
                opens[left[index]] = index
            else:
                closes[right[index]] = index
    for index, word in enumerate(words):
        if word.deprel != "punct" or tree.children[index]:
            continue
        if index == size - 1 and word.xpos == ".":
            word.head = tree.children[ROOT][0]
        elif word.xpos in (",", ":", "HYPH"):
            before = opens.get(left[word.head]) if index else None
            word.head = opens.get(
                index + 1, closes.get(index - 1, word.head if before is None else word.head)
            )
