"""The loss of the rule search: the negative log probability that each mention takes a right option."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit

FALSE_NEW = 1.0  # a missed link costs more than a wrong one, so no antecedent must lose by this margin
L2 = 8.0  # the penalty on a weight is half of this times its square. Weights here are logits.
_LEAST_FOR_CURVATURE = 0.002


class LinkOptions(NamedTuple):
    """Mention `m` has the links from `starts[m]` to `starts[m + 1]`, and the option of no antecedent."""

    starts: NDArray
    mentions: NDArray  # of each link
    right: NDArray  # of each link. No antecedent is right where no link is.
    alone: NDArray  # each mention's logit of no antecedent
    importance: NDArray  # how much each mention counts


class Probabilities(NamedTuple):
    loss: float
    predicted: NDArray  # each link's probability
    wanted: NDArray  # the same, normalised over only its mention's right options


def softmax(choices: LinkOptions, logits: NDArray) -> Probabilities:
    return Probabilities(*_softmax(choices.starts, choices.right, choices.alone, choices.importance, logits))


@cached_njit(nogil=True)
def _softmax(
    starts: NDArray, right: NDArray, alone: NDArray, importance: NDArray, logits: NDArray
) -> tuple[float, NDArray, NDArray]:
    loss, predicted, wanted = 0.0, np.empty_like(logits), np.zeros_like(logits)
    for mention in range(len(alone)):
        top, links = alone[mention], range(starts[mention], starts[mention + 1])
        for link in links:
            top = max(top, logits[link])
        total = odds_alone = np.exp(max(alone[mention] - top, -60.0))
        total_right = 0.0
        for link in links:
            predicted[link] = np.exp(max(logits[link] - top, -60.0))
            total += predicted[link]
            total_right += predicted[link] * right[link]
        for link in links:
            if right[link]:
                wanted[link] = predicted[link] / total_right
            predicted[link] /= total
        loss += importance[mention] * np.log(total / (total_right if total_right else odds_alone))
    return loss, predicted, wanted


def best_step(choices: LinkOptions, now: Probabilities, firing: NDArray) -> tuple[float, float]:
    """How much a new rule lowers the loss, and at what weight, while the other weights stay."""
    return _best_step(firing, choices.mentions, now.predicted, now.wanted, choices.importance)


@cached_njit(nogil=True)
def _best_step(
    firing: NDArray, mentions: NDArray, predicted: NDArray, wanted: NDArray, importance: NDArray
) -> tuple[float, float]:
    # A weight w multiplies the odds of the links that fire by e^w, so only their two totals matter.
    totals, count, last = np.zeros((len(firing), 3)), 0, -1
    for link in firing:
        count += mentions[link] != last
        last = mentions[link]
        totals[count - 1, 0] += predicted[link]
        totals[count - 1, 1] += wanted[link]
        totals[count - 1, 2] = importance[last]
    weight = 0.0
    for _ in range(12):
        slope, curvature, growth = -L2 * weight, L2, np.exp(weight)
        for row in range(count):
            p, q = min(totals[row, 0], 1.0), min(totals[row, 1], 1.0)
            p, q = p * growth / (1 - p + p * growth), q * growth / (1 - q + q * growth)
            slope += totals[row, 2] * (q - p)
            curvature += totals[row, 2] * p * (1 - p)
        step = min(max(slope / curvature, -1.5), 1.5)
        weight += step
        if abs(step) < 0.02:
            break
    gain, growth = -L2 / 2 * weight**2, np.expm1(weight)
    for row in range(count):
        p, q = min(totals[row, 0], 1.0), min(totals[row, 1], 1.0)
        gain += totals[row, 2] * np.log((1 + q * growth) / (1 + p * growth))
    return gain, weight


def choices_mended(choices: LinkOptions, logits: NDArray, firing: NDArray, weight: float) -> float:
    """How many more mentions take a right option with a rule's vote than without it, by their importance."""
    return _choices_mended(*choices, logits, firing, weight)


@cached_njit(nogil=True)
def _choices_mended(
    starts: NDArray,
    mentions: NDArray,
    right: NDArray,
    alone: NDArray,
    importance: NDArray,
    logits: NDArray,
    firing: NDArray,
    weight: float,
) -> float:
    mended, place, best = 0.0, 0, np.empty((2, 2))  # with and without the vote; of wrong and of right options
    while place < len(firing):
        mention = mentions[firing[place]]
        best.fill(-np.inf)
        for link in range(starts[mention], starts[mention + 1]):
            fires, side = place < len(firing) and firing[place] == link, int(right[link])
            place += fires
            best[0, side] = max(best[0, side], logits[link])
            best[1, side] = max(best[1, side], logits[link] - weight * fires)
        linkable = best[0, 1] > -np.inf
        side, unlinked = int(not linkable), alone[mention] - FALSE_NEW * linkable
        best[0, side], best[1, side] = max(best[0, side], unlinked), max(best[1, side], unlinked)
        mended += importance[mention] * (int(best[0, 1] > best[0, 0]) - int(best[1, 1] > best[1, 0]))
    return mended


@cached_njit(nogil=True)
def curvature(
    starts: NDArray, importance: NDArray, predicted: NDArray, rows: NDArray, rules: NDArray, count: int
) -> NDArray:
    """The Hessian: the summed covariance of each mention's votes. `rows` and `rules` are a CSR matrix."""
    found, means, seen = np.zeros((count, count)), np.zeros(count), np.empty(count, np.int64)
    for mention in range(len(importance)):
        used = 0
        for link in range(starts[mention], starts[mention + 1]):
            if predicted[link] > _LEAST_FOR_CURVATURE:
                fired, share = rules[rows[link] : rows[link + 1]], importance[mention] * predicted[link]
                for first in fired:
                    if means[first] == 0:
                        seen[used] = first
                        used += 1
                    means[first] += predicted[link]
                    for second in fired:
                        found[first, second] += share
        for first in seen[:used]:
            for second in seen[:used]:
                found[first, second] -= importance[mention] * means[first] * means[second]
        for first in seen[:used]:
            means[first] = 0
    return found + L2 * np.eye(count)
