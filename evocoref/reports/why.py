"""The panel "Why this name?", as the data that `why.js` draws."""

from collections.abc import Callable
from typing import Any

from evocoref.document import Mention
from evocoref.formats.writers.records import shown
from evocoref.linguistics.anaphors import is_nominal, needs_name
from evocoref.reports.explanation import MENTION_WIDTH
from evocoref.reports.reasons import NETWORK, Reasons
from evocoref.reports.thread_view import Record, mention_id, without_empty_values
from evocoref.resolution import Decision, Option, Resolution, Vote
from evocoref.resolving.name_choices import NameChoice, NameChoices
from evocoref.runtime.terminal import printable


class Why:
    """Explains the mentions of one resolution."""

    def __init__(self, resolution: Resolution) -> None:
        self._resolution, self._document = resolution, resolution.document
        self._chain_of = resolution.chain_of
        self._choices, self._reasons = NameChoices(resolution), Reasons(resolution)
        self.offered: set[Mention] = set()  # the names that the records so far have listed

    def record(self, mention: Mention, cite: Callable[[Vote], Any]) -> Record:
        """Return a mention's `names`, a `note`, its `reasons`, and the model's `links` with their votes."""
        resolution, document = self._resolution, self._document
        decision = resolution.decisions.get(mention)
        has_names = needs_name(document, mention) or is_nominal(document, mention)
        choices = self._choices.of(mention) if has_names and resolution.decisions else []
        self.offered.update(name for name, _ in choices if name)
        note, reasons = self._note_and_reasons(mention, decision)
        return without_empty_values(
            names=[self._name(choice) for choice in choices],
            note=printable(note),
            reasons=list(map(printable, reasons)),
            links=decision
            and [self._link(decision, o, cite) for o in (decision.chosen, *decision.runners_up)],
        )

    def _name(self, choice: NameChoice) -> list[Any]:
        name, probability = choice.name, round(min(choice.probability, 0.99), 3)  # no model is certain
        if not name:
            return [None, "", probability]
        chain = self._chain_of.get(name)
        text = chain.label if chain and chain.named_by == name else shown(self._document, name, MENTION_WIDTH)
        return [mention_id(name), printable(text), probability]

    def _link(self, decision: Decision, option: Option, cite: Callable[[Vote], Any]) -> list[Any]:
        other, chances = option.antecedent, decision.probabilities
        text = other and printable(shown(self._document, other, MENTION_WIDTH))
        return [text, round(chances[other], 3) if chances else None, list(map(cite, option.votes))]

    def _note_and_reasons(self, mention: Mention, decision: Decision | None) -> tuple[str, list[str]]:
        resolution, chain = self._resolution, self._chain_of.get(mention)
        antecedent = resolution.links[mention].antecedent if mention in resolution.links else None
        if llm := resolution.answered_by.get(mention):
            return f"The language model {llm} gave this answer. Nobody has checked it.", []
        if mention in resolution.answers:
            return "You gave this answer.", []
        if chain and chain.members and not chain.named_by:
            return f"It stands for {chain.label}, whom no one phrase names together.", []
        if antecedent and resolution.naming and mention in resolution.naming.fixed_confidences:
            how = "was answered" if antecedent in resolution.answers else "follows an answer"
            return f"It follows “{shown(self._document, antecedent, MENTION_WIDTH)}”, which {how}.", []
        if not decision:
            return "", []
        if decision.chosen.antecedent != antecedent:
            return "The model's link was cut, since it went against an answer.", []
        if mention.variable or (chain and chain.named_by == mention and not antecedent):
            return "" if mention.variable else "These words give their chain its name.", []
        reasons, by_network = self._reasons.for_decision(decision)
        unsure = (
            chain and chain.named_by and mention in chain.doubtful and needs_name(self._document, mention)
        )
        notes = (
            "The name is too unsure to go into the resolved text." if unsure else "",
            NETWORK if by_network else "",
            "These facts fit its choice:" if by_network and reasons else "",
        )
        return " ".join(filter(None, notes)), reasons
