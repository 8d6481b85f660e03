"""From a network's scores to the names of a document's anaphors, and to what those say of each link."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.linguistics.anaphors import wording_key
from evocoref.voting.graph import DirectNames
from evocoref_neural.tuned.inputs import LINK, Described, choices_of, option_probabilities, options_of

LEAST_NAME = 0.002  # a name that is less likely counts as this likely
NOT_CAST = np.nan


class Named(NamedTuple):
    """What direct naming says of one document."""

    names: DirectNames
    # For each pair, the log odds of the name that the link would give the anaphor, against "nothing named".
    odds: NDArray


class _Names:
    """The probability of each name for each anaphor. Names of one wording or of one chain add up."""

    def __init__(self, described: Described, scores: NDArray) -> None:
        pairs, count = described.pairs, len(described.profiles)
        options = options_of(pairs, described.needs_name, described.nominal)
        choices = choices_of(pairs.anaphors, pairs.antecedents)
        probabilities = np.zeros(scores.shape)
        probabilities[options], none = option_probabilities(scores[options], choices[options], count)
        self.nothing = np.maximum(none[1::2], LEAST_NAME).tolist()
        self.of: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for pair, column in zip(*np.nonzero(probabilities > LEAST_NAME), strict=True):
            if column != LINK:
                anaphor = choices[pair, column] // 2
                name = pairs.anaphors[pair] + pairs.antecedents[pair] - anaphor
                self.of[int(anaphor)].append((int(name), float(probabilities[pair, column])))
        mentions = (profile.mention for profile in described.profiles)
        self.wordings = [wording_key(described.document, mention) for mention in mentions]
        likely = np.flatnonzero(probabilities[:, LINK] > 0.5)
        self.antecedents = dict(
            zip(pairs.anaphors[likely].tolist(), pairs.antecedents[likely].tolist(), strict=True)
        )
        self.chains = list(range(count))
        for mention, antecedent in self.antecedents.items():
            self.chains[mention] = self.chains[antecedent]

    def probability(self, anaphor: int, name: int) -> float:
        wording, chain = self.wordings[name], self.chains[name]
        alike = (
            p
            for other, p in self.of.get(anaphor, ())
            if self.wordings[other] == wording or self.chains[other] == chain
        )
        return max(sum(alike), LEAST_NAME)

    def best(self, anaphor: int) -> int | None:
        """The likeliest name, unless "nothing named" is likelier."""
        ranked = [(self.probability(anaphor, name), p, name) for name, p in self.of.get(anaphor, ())]
        pooled, _, name = max(ranked, default=(0.0, 0.0, None))
        return name if pooled > self.nothing[anaphor] else None


def named(described: Described, scores: NDArray, wanted: NDArray) -> Named:
    """`scores` is (pairs, 3). Odds are worked out for the `wanted` pairs."""
    names, needs_name, nominal = _Names(described, scores), described.needs_name, described.nominal
    leads_to: list[int | None] = []  # for each mention, the name that a link to it would give
    for mention in range(len(nominal)):
        if nominal[mention] or needs_name[mention]:
            leads_to.append(mention if nominal[mention] else names.best(mention))
        else:
            leads_to.append(leads_to[names.antecedents[mention]] if mention in names.antecedents else None)
    later, earlier = described.pairs.anaphors, described.pairs.antecedents
    odds = np.full(len(later), NOT_CAST, np.float32)
    for pair in np.flatnonzero(wanted & (needs_name[later] | needs_name[earlier] & nominal[later])).tolist():
        anaphor, other = int(later[pair]), int(earlier[pair])
        if not needs_name[anaphor]:  # the name comes after its anaphor, which may have an earlier one too
            probability = min(names.probability(other, anaphor), 1 - LEAST_NAME)
            odds[pair] = np.log(probability / (1 - probability))
        elif (name := leads_to[other]) is not None:
            odds[pair] = np.log(names.probability(anaphor, name) / names.nothing[anaphor])
    mentions = [profile.mention for profile in described.profiles]
    direct = {
        mentions[anaphor]: {mentions[name]: p for name, p in names.of.get(anaphor, ())}
        for anaphor in np.flatnonzero(needs_name).tolist()
    }
    return Named(direct, odds)
