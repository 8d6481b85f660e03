"""The F1 of a naming network's scores alone, before any vote is weighed."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.naming.examples import NamingExample
from evocoref_neural.naming.inputs import LINK


def f1_scores(scored: Iterable[tuple[NamingExample, NDArray]]) -> dict[str, float]:
    """The F1 of "names" and of "links", in percent, given examples with a score for each option."""
    gold, predicted, right = sum((_counts(*both) for both in scored), np.zeros((3, 2)))
    links, names = (200 * right / np.maximum(gold + predicted, 1)).tolist()
    return {"names": names, "links": links}


def _counts(example: NamingExample, scores: NDArray) -> NDArray:
    """(3, 2): how many decisions have a gold answer, a predicted one and a right one; links, then names."""
    request, decisions = example.inputs.request, example.decisions()
    pairs, columns = np.nonzero(example.options)
    probabilities, none = example.probabilities(scores)
    candidates = request.anaphors[pairs] + request.antecedents[pairs] - decisions // 2
    # Names that are worded alike are one answer, and their probabilities add up.
    answers = np.where(columns == LINK, candidates, example.wordings[candidates])
    _, alike = np.unique([decisions, answers], axis=1, return_inverse=True)
    pooled = np.bincount(alike, probabilities)[alike]
    order = np.lexsort((-probabilities, -pooled, decisions))
    best = order[np.diff(decisions[order], prepend=-1) > 0]
    chosen, right = best[pooled[best] > none[decisions[best]]], example.targets[example.options]
    counted = np.unique(decisions[right]), decisions[chosen], decisions[chosen[right[chosen]]]
    return np.array([np.bincount(found % 2, minlength=2) for found in counted])
