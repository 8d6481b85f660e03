"""French mention rules: what differs from the universal ones."""

from typing import ClassVar

from evocoref.document import ROOT
from evocoref.linguistics import Grammar, Pronoun, TextProfile, Tree


class FrenchGrammar(Grammar):
    relatives_are_mentions = True
    added_values: ClassVar = {"pattern": {"expletive": '{} is an impersonal "il", as in "il pleut"'}}

    def pronoun(self, tree: Tree, i: int) -> Pronoun | None:
        listed = self.lexicon.pronouns.get(tree.forms[i])
        # Taggers seldom mark "son" or "notre" as possessive.
        if tree.words[i].upos == "DET" and tree.forms[i] in self.lexicon.words("possessives"):
            return listed
        return super().pronoun(tree, i)

    def refine(self, profile: TextProfile, tree: Tree) -> None:
        head = profile.mention.head
        verb = tree.words[head].head
        if profile.word == "il" and verb != ROOT:
            weather = tree.lemma(verb) in self.lexicon.words("impersonal_verbs")
            if weather or tree.relations[head] == "expl" or tree.forms[head + 1 : head + 2] == ["y"]:
                profile.pattern = "expletive"
