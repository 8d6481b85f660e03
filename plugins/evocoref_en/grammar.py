"""English mention rules: what differs from the universal ones."""

from pathlib import Path
from typing import ClassVar

from evocoref.document import ROOT
from evocoref.linguistics import Grammar, Lexicon, Pronoun, TextProfile, Tree

# The values of the attribute `pattern`: constructions in which a pronoun may refer to nothing.
_PATTERNS = {
    "weather": "{} is the subject of a word of weather or time",
    "expletive": '{} is an expletive, as in "it seems that"',
    "anticipating": '{} is an object before a complement, as in "find it hard"',
    "raising": '{} is the subject of a raising verb with a clause, as in "it seems to work"',
    "seeming": '{} is the subject of a raising verb without a clause, as in "it happens"',
    "extraposed": '{} is the subject of a copula with a later clause, as in "it is time to go"',
    "filler": '{} is in the filler "you know"',
    "condition": '{} is "you" after "if" or "when"',
    "question": '{} is "you" in a question',
}


class EnglishGrammar(Grammar):
    grammatical_gender = False
    added_values: ClassVar = {"pattern": _PATTERNS}

    def pronoun(self, tree: Tree, i: int) -> Pronoun | None:
        if tree.words[i].upos == "ADV" and tree.forms[i] in self.lexicon.words("place_adverbs"):
            return Pronoun("there")
        if tree.forms[i] == "it" and self._empty_it(tree, i) == "weather":
            return None
        return super().pronoun(tree, i)

    def refine(self, profile: TextProfile, tree: Tree) -> None:
        if profile.type in ("it", "this"):
            profile.pattern = self._empty_it(tree, profile.mention.head)
        elif profile.type == "second":
            profile.pattern = _generic_you_pattern(tree, profile.mention.head)

    def _empty_it(self, tree: Tree, i: int) -> str:
        """The construction, if any, in which "it" may refer to nothing."""
        predicate = tree.words[i].head
        if predicate == ROOT:
            return ""
        if tree.relations[i] not in ("nsubj", "expl"):
            return "anticipating" if tree.child(predicate, "xcomp") is not None else ""
        complement = tree.child(predicate, "xcomp")
        verbs = {tree.lemma(predicate), tree.lemma(predicate if complement is None else complement)}
        if verbs & self.lexicon.words("weather") or ("get" in verbs and verbs & {"late", "dark"}):
            return "weather"
        if tree.relations[i] == "expl":
            return "expletive"
        clause = tree.child(predicate, "ccomp", "csubj", "xcomp", "advcl", "acl") is not None
        if tree.lemma(predicate) in self.lexicon.words("raising_verbs"):
            if tree.child(predicate, "ccomp", "csubj") is not None:
                return "expletive"
            return "raising" if clause else "seeming"
        return "extraposed" if clause and tree.child(predicate, "cop") is not None else ""


def _generic_you_pattern(tree: Tree, i: int) -> str:
    """The construction, if any, in which "you" often means anybody."""
    clause = tree.clauses[i]
    if tree.forms[i + 1 : i + 2] == ["know"] and tree.child(clause, "obj", "ccomp") is None:
        return "filler"
    if (mark := tree.child(clause, "mark", "advmod")) is not None and tree.forms[mark] in ("if", "when"):
        return "condition"
    return "question" if tree.forms[-1] == "?" else ""


GRAMMAR = EnglishGrammar(Lexicon(Path(__file__).with_name("lexicon.toml")))
