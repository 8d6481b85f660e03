"""Spanish mention rules: what differs from the universal ones."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar

from evocoref.document import ROOT, Mention
from evocoref.linguistics import Grammar, Lexicon, Pronoun, TextProfile, Tree

_ACCUSATIVES = ("lo", "la", "los", "las")
# The words that open a relative clause without a noun, with the gender and number that they give it.
_FREE_RELATIVE_OPENERS = {
    "el": ("Masc", "Sing"),
    "la": ("Fem", "Sing"),
    "lo": ("Masc", "Sing"),
    "los": ("Masc", "Plur"),
    "las": ("Fem", "Plur"),
    "quien": ("", "Sing"),
    "quienes": ("", "Plur"),
}
_REFLEXIVE_PERSONS = {"me": ("1", "Sing"), "nos": ("1", "Plur"), "te": ("2", "Sing"), "os": ("2", "Plur")}
# The values of the attribute `pattern`: constructions in which a mention may refer to nothing.
_PATTERNS = {
    "neuter": '{} is a neuter "lo", as in "lo bueno"',
    # Why a verb may have no dropped subject after all
    "se expl:pv": 'the verb of {} has a pronominal "se"',
    "se expl:pass": 'the verb of {} has a passive "se"',
    "se expl:impers": 'the verb of {} has an impersonal "se"',
    "se expl": 'the verb of {} has an expletive "se"',
    "se obj": 'the verb of {} has "se" as its object',
    "se iobj": 'the verb of {} has "se" as its indirect object',
    "se obl:arg": 'the verb of {} has "se" as a dative argument',
    "relative": "the verb of {} has a relative pronoun that may be its subject",
    "shared": "the verb of {} is conjoined to one with a subject",
    "conjoined": "the verb of {} is conjoined to one without a subject",
    "dative": "the verb of {} has an indirect object and no direct one",
    "late subject": "the verb of {} agrees with a later object, which may be its subject",
    "object": "the verb of {} has a direct object",
    # The clause that a relative pronoun is in
    "acl": "{} is a relative pronoun in a clause that modifies a noun",
    "advcl": "{} is a relative pronoun in an adverbial clause",
    "ccomp": "{} is a relative pronoun in a complement clause",
    "csubj": "{} is a relative pronoun in a subject clause",
    "conj": "{} is a relative pronoun in a conjoined clause",
    "parataxis": "{} is a relative pronoun in a juxtaposed clause",
    "root": "{} is a relative pronoun in a main clause",
}


class SpanishGrammar(Grammar):
    drops_subjects = True
    relatives_are_mentions = True
    phrases_include_appositions = True
    added_values: ClassVar = {"pattern": _PATTERNS}

    def pronoun(self, tree: Tree, i: int) -> Pronoun | None:
        form = tree.forms[i]
        if form == "se":  # before "lo" it stands for "le"; elsewhere it is reflexive or impersonal
            dative = i + 1 < len(tree.forms) and tree.forms[i + 1] in _ACCUSATIVES
            return Pronoun("clitic") if dative and tree.words[i + 1].upos == "PRON" else None
        if form in _REFLEXIVE_PERSONS and _is_reflexive(tree, i):
            return None
        return super().pronoun(tree, i)

    def find_doubtful(self, tree: Tree, found: Sequence[TextProfile]) -> list[TextProfile]:
        clauses = (p for p in _free_relatives(tree) if not self.heads_phrase(tree, p.mention.head))
        return [*super().find_doubtful(tree, found), *clauses]

    def refine(self, profile: TextProfile, tree: Tree) -> None:
        head = profile.mention.head
        if profile.kind == "zero":
            profile.pattern = _subjectless_pattern(tree, head)
        elif profile.kind == "clitic":
            profile.reflexive = False
            if profile.word == "se":
                profile.lemma = "le"
            governor = tree.words[head].head
            if profile.word == "lo" and governor != ROOT and tree.words[governor].upos != "VERB":
                profile.pattern = "neuter"
        elif profile.type == "relative":
            profile.pattern = tree.relations[tree.clauses[head]]
        elif profile.kind == "noun" and not self.heads_phrase(tree, head):
            profile.gender, profile.number = _FREE_RELATIVE_OPENERS[tree.forms[profile.mention.words[0]]]


def _free_relatives(tree: Tree) -> Iterator[TextProfile]:
    """Noun phrases such as "los que critican" or "quien manda", which a parse gives the clause's head."""
    heads = set()
    for first, form in enumerate(tree.forms):
        relative = first if form.startswith("quien") else first + 1
        if form not in _FREE_RELATIVE_OPENERS or (relative > first and not _is_que(tree, relative)):
            continue
        head = tree.words[relative].head
        if head > relative and head not in heads and tree.words[head].upos in ("VERB", "AUX", "ADJ"):
            heads.add(head)
            last = head
            while last < tree.last[head] and tree.words[last + 1].upos not in ("PUNCT", "CCONJ", "SCONJ"):
                last += 1
            mention = Mention(tree.index, head, tuple(range(first, last + 1)), kind="noun")
            yield TextProfile(mention=mention, kind="noun", type="definite", broad="noun")


def _is_que(tree: Tree, i: int) -> bool:
    return i < len(tree.forms) and tree.forms[i] in ("que", "q")


def _is_reflexive(tree: Tree, i: int) -> bool:
    """Whether a clitic is reflexive: "me quejo", but not "me gusta"."""
    verb = None if tree.words[i].head == ROOT else tree.finite(tree.words[i].head)
    feats = {} if verb is None else tree.words[verb].feats
    return (feats.get("Person"), feats.get("Number")) == _REFLEXIVE_PERSONS[tree.forms[i]]


def _subjectless_pattern(tree: Tree, predicate: int) -> str:
    """Why a verb may have no dropped subject, though the parser gave it no overt one."""
    for child in tree.children[predicate]:
        if tree.forms[child] == "se":
            return f"se {tree.words[child].deprel}"
        if "Rel" in tree.words[child].feats.get("PronType", "") and tree.child(child, "case") is None:
            return "relative"
    if tree.relations[predicate] == "conj":
        return "shared" if tree.subject(predicate) is not None else "conjoined"
    if (direct_object := tree.child(predicate, "obj")) is None:
        return "dative" if tree.child(predicate, "iobj") is not None else ""
    verb = tree.finite(predicate)
    number = tree.words[direct_object].feats.get("Number")
    agrees = verb is not None and tree.words[verb].feats.get("Number") == number
    # Parsers often take a subject that follows its verb for an object.
    follows = direct_object > predicate and tree.child(direct_object, "case") is None
    return "late subject" if agrees and follows else "object"


GRAMMAR = SpanishGrammar(Lexicon(Path(__file__).with_name("lexicon.toml")))
