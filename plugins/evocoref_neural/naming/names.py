"""Turning a naming network's scores into names for the anaphors, and name odds for each link."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.graph import DirectNames
from evocoref_neural.naming.inputs import LINK, decisions_of, option_probabilities, options_of
from evocoref_neural.text.inputs import DocumentMentions

MIN_PROBABILITY = 0.002  # a name that is less likely counts as this likely


class _NameProbabilities:
    """The probability of each name for each anaphor. Names of one wording or of one chain add up."""

    def __init__(self, mentions: DocumentMentions, scores: NDArray) -> None:
        pairs, count = mentions.pairs, len(mentions.profiles)
        options = options_of(mentions, mentions.needs_name)
        decisions = decisions_of(pairs.anaphors, pairs.antecedents)
        probabilities = np.zeros(scores.shape)
        probabilities[options], none = option_probabilities(scores[options], decisions[options], count)
        self.unnamed = np.maximum(none[1::2], MIN_PROBABILITY).tolist()
        self.candidates: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for pair, column in zip(*np.nonzero(probabilities > MIN_PROBABILITY), strict=True):
            if column != LINK:
                anaphor = decisions[pair, column] // 2
                name = pairs.anaphors[pair] + pairs.antecedents[pair] - anaphor
                self.candidates[int(anaphor)].append((int(name), float(probabilities[pair, column])))
        self.wordings = mentions.wordings()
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
            for other, p in self.candidates.get(anaphor, ())
            if self.wordings[other] == wording or self.chains[other] == chain
        )
        return max(sum(alike), MIN_PROBABILITY)

    def best(self, anaphor: int) -> int | None:
        """The likeliest name, unless "nothing named" is likelier."""
        ranked = [(self.probability(anaphor, name), p, name) for name, p in self.candidates.get(anaphor, ())]
        pooled, _, name = max(ranked, default=(0.0, 0.0, None))
        return name if pooled > self.unnamed[anaphor] else None


def direct_names(mentions: DocumentMentions, scores: NDArray, wanted: NDArray) -> tuple[DirectNames, NDArray]:
    """Each anaphor's names with their probabilities, given scores of shape (pairs, 3).

    Also returns, for the `wanted` pairs, the log odds of the name that the link would give, or else NaN.
    """
    names, needs_name, nominal = _NameProbabilities(mentions, scores), mentions.needs_name, mentions.nominal
    leads_to: list[int | None] = []  # for each mention, the name that a link to it would give
    for mention in range(len(nominal)):
        if nominal[mention] or needs_name[mention]:
            leads_to.append(mention if nominal[mention] else names.best(mention))
        else:
            leads_to.append(leads_to[names.antecedents[mention]] if mention in names.antecedents else None)
    later, earlier = mentions.pairs.anaphors, mentions.pairs.antecedents
    odds = np.full(len(later), np.nan, np.float32)
    for pair in np.flatnonzero(wanted & (needs_name[later] | needs_name[earlier] & nominal[later])).tolist():
        anaphor, other = int(later[pair]), int(earlier[pair])
        if not needs_name[anaphor]:  # the name comes after its anaphor, which may have an earlier one too
            probability = min(names.probability(other, anaphor), 1 - MIN_PROBABILITY)
            odds[pair] = np.log(probability / (1 - probability))
        elif (name := leads_to[other]) is not None:
            odds[pair] = np.log(names.probability(anaphor, name) / names.unnamed[anaphor])
    spans = [profile.mention for profile in mentions.profiles]
    direct = {
        spans[anaphor]: {spans[name]: p for name, p in names.candidates.get(anaphor, ())}
        for anaphor in np.flatnonzero(needs_name).tolist()
    }
    return direct, odds
