"""Plain reasons for a mention's name: facts that a reader can check, ranked by the votes that count them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from evocoref.document import Mention
from evocoref.formats.writers.records import shown
from evocoref.linguistics.anaphors import is_nominal, wording
from evocoref.resolution import Decision, MentionFeatures, Resolution
from evocoref.voting.heuristics import heuristic_of

MAX_REASONS = 3
QUOTE_WIDTH = 35  # the most characters of a mention to quote
OFTEN = 3  # with this many earlier mentions, a chain counts as a topic
NETWORK = "The neural network decided most of this, and it gives no reasons."
# The heuristics that vote on each kind of fact.
VOTES_ON = {
    "wording": "repeated_words repetition_distance repetition_of_what alias short_name same_group pleonasm",
    "place": "sentence_distance mention_distance nearest_agreeing thread_position thread_distance recency",
    "subject": "prominence clause_subject new_subject dropped_subject parallelism binding",
    "topic": "topic thread_topic chain_salience",
    "agreement": "gender number surer_sex chain_agreement gender_agreement number_agreement",
    "filler": "empty_construction not_referring new_by_predicate new_by_context new_by_verb",
}

Fact = tuple[str, str]  # its kind, and a sentence


class Reasons:
    def __init__(self, resolution: Resolution) -> None:
        self._resolution, self._document = resolution, resolution.document
        self._chain_of = resolution.chain_of
        self._features = {f.mention: f for f in (resolution.naming.features if resolution.naming else ())}

    def for_decision(self, decision: Decision) -> tuple[list[str], bool]:
        """Return the reasons for the model's decision, and whether a network made most of it."""
        margins = self._margins(decision)
        neural = sum(abs(margin) for name, margin in margins.items() if name in self._resolution.neural_votes)
        by_network = 2 * neural > sum(map(abs, margins.values()))
        support = {
            kind: sum(margins.get(name, 0) for name in names.split()) for kind, names in VOTES_ON.items()
        }
        mention, antecedent = decision.mention, decision.chosen.antecedent
        if not antecedent:
            reasons = ["No earlier words fit it well enough."]
            if support["filler"] > 0 and not (by_network or is_nominal(self._document, mention)):
                reasons.append("Among these words it often refers to nothing, as in “it seems”.")
            return reasons, by_network
        # A fact on which the votes favoured the rival is no reason, unless those votes hardly counted.
        facts = [fact for fact in self._facts(mention, antecedent) if by_network or support[fact[0]] >= 0]
        reasons = [text for _, text in sorted(facts, key=lambda fact: -support[fact[0]])]
        if (chain := self._chain_of.get(mention)) and chain.named_by not in (antecedent, mention):
            has = "this name" if chain.named_by else "no name either"
            reasons.insert(0, f"It continues {self._quoted(antecedent)}, which has {has}.")
        return reasons[:MAX_REASONS], by_network

    def _quoted(self, mention: Mention) -> str:
        return f"“{shown(self._document, mention, QUOTE_WIDTH)}”"

    def _margins(self, decision: Decision) -> dict[str, float]:
        """Measure the chosen option's lead, by heuristic, over the best runner-up outside its chain."""
        chain = self._chain_of.get(decision.mention) if decision.chosen.antecedent else None
        rivals = (
            option
            for option in decision.runners_up
            if not (chain and option.antecedent and self._chain_of.get(option.antecedent) is chain)
        )
        margins = defaultdict[str, float](float)
        for sign, option in ((1, decision.chosen), (-1, next(rivals, None))):
            for gene, score in option.votes if option else ():
                margins[heuristic_of(gene)] += sign * score
        return margins

    def _facts(self, mention: Mention, antecedent: Mention) -> Iterator[Fact]:
        document, chain = self._document, self._chain_of.get(mention)
        quoted = self._quoted(antecedent)
        features = self._features.get(antecedent, MentionFeatures(antecedent))
        if is_nominal(document, mention) and wording(document, mention) == wording(document, antecedent):
            yield "wording", f"It repeats {quoted}."
        if place := self._place(mention, antecedent):
            yield "place", f"{quoted} is {place}."
        if features.attributes.get("function") == "subject":
            yield "subject", f"{quoted} is a subject, and subjects are often taken up again."
        earlier = bisect_left(chain.mentions, mention.order, key=lambda m: m.order) if chain else 0
        if earlier >= OFTEN:
            yield "topic", f"The thread has mentioned this {earlier} times before."
        if agreement := self._agreement(mention, antecedent):
            yield "agreement", agreement

    def _place(self, mention: Mention, antecedent: Mention) -> str:
        post, other = self._document.post_of(mention), self._document.post_of(antecedent)
        if post is other:
            near = {0: "in the same sentence", 1: "in the sentence before"}
            return near.get(mention.sentence - antecedent.sentence, "in the same post")
        if other.id in (post.parent, post.quoted):
            return f"in the post that this one {'answers' if other.id == post.parent else 'quotes'}"
        return "in the thread's first post" if other is self._document.posts[0] else ""

    def _agreement(self, mention: Mention, antecedent: Mention) -> str:
        chain, sex = self._chain_of.get(mention), self._features.get(mention, MentionFeatures(mention)).sex
        name = self._features.get(chain.named_by) if chain and chain.named_by else None
        if sex and name and name.listed_gender == sex:
            return f"The name is a {'woman' if sex == 'Fem' else 'man'}'s, which fits."
        # A possessive may agree with what is owned, and a dropped subject has no word to show it.
        if all(m.words and m.kind != "possessive" for m in (mention, antecedent)):
            heads = (self._document.sentences[m.sentence].words[m.head] for m in (mention, antecedent))
            first, second = (head.feats.get("Number") for head in heads)
            if first == second and (number := {"Sing": "singular", "Plur": "plural"}.get(first or "")):
                return f"Both are {number}."
        return ""
