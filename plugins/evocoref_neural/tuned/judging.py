"""How well a network's scores alone answer some lessons, before any vote is weighed."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.tuned.inputs import LINK, choices_of, option_probabilities
from evocoref_neural.tuned.lessons import Lesson


def tally(lesson: Lesson, scores: NDArray) -> Counter[str]:
    """How many links and names were wanted, given, and right. `scores` has one for each option."""
    request, mentions = lesson.inputs.request, len(lesson.wordings)
    pairs, columns = np.nonzero(lesson.options)
    choices = choices_of(request.anaphors, request.antecedents)[lesson.options]
    probabilities, none = option_probabilities(scores, choices, mentions)
    others = np.where(
        choices // 2 == request.anaphors[pairs], request.antecedents[pairs], request.anaphors[pairs]
    )
    # Names that are worded alike are one answer, and their probabilities add up.
    answers = np.where(columns == LINK, others, lesson.wordings[others])
    _, alike = np.unique([choices, answers], axis=1, return_inverse=True)
    pooled = np.bincount(alike, probabilities)[alike]
    order = np.lexsort((-probabilities, -pooled, choices))
    best = order[np.diff(choices[order], prepend=-1) > 0]
    given, right = best[pooled[best] > none[choices[best]]], lesson.targets[lesson.options]
    found = {
        "wanted": np.unique(choices[right]),
        "given": choices[given],
        "right": choices[given[right[given]]],
    }
    return Counter(
        {
            f"{task} {count}": int((chosen % 2 == parity).sum())
            for count, chosen in found.items()
            for parity, task in enumerate(("links", "names"))
        }
    )


def f1(counts: Counter[str], task: str) -> float:
    """Of "links" or "names", in percent."""
    return 200 * counts[f"{task} right"] / max(counts[f"{task} wanted"] + counts[f"{task} given"], 1)
