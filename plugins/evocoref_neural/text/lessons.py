"""What a scorer learns from: the pairs of a document that its labels judge."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.ballots import JUDGED, NONE, UNSAID, offsets_of
from evocoref_neural.text.scoring import ScorerInputs


class Lesson(NamedTuple):
    inputs: ScorerInputs
    chains: NDArray  # for each mention, its gold chain or NONE
    importance: NDArray  # for each mention


def judged_pairs(
    anaphors: NDArray, antecedents: NDArray, chains: NDArray, said: NDArray, events: NDArray
) -> NDArray:
    """Which pairs the labels judge. `said` is that of `Answers`, and `events` marks the verbs."""
    right = (chains[anaphors] == chains[antecedents]) & (chains[anaphors] != NONE)
    linked = np.bincount(anaphors, right, len(chains)) > 0
    # Partial labels mark no verb. One is still wrong for an anaphor that has an antecedent.
    spoken_of = (said[antecedents] != UNSAID) | (events[antecedents] & linked[anaphors])
    return (said[anaphors] == JUDGED) & spoken_of


def lesson_of(
    inputs: ScorerInputs, chains: NDArray, said: NDArray, events: NDArray, importance: float
) -> Lesson:
    anaphors, antecedents = inputs.anaphors, inputs.antecedents
    pairs = judged_pairs(anaphors, antecedents, chains, said, events)
    used, ends = np.unique([anaphors[pairs], antecedents[pairs]], return_inverse=True)
    ends = ends.reshape(2, -1)
    kept = ScorerInputs(
        inputs.mentions[used].astype(np.float16),
        inputs.traits[used],
        ends[0],
        ends[1],
        inputs.features[pairs],
        inputs.attention[pairs],
        inputs.cosines[pairs],
    )
    return Lesson(kept, chains[used], np.full(len(used), importance, np.float32))


def joined(lessons: Sequence[Lesson]) -> Lesson:
    """One lesson of several. No pair crosses documents, so the numbers of their chains may clash."""
    firsts = offsets_of([len(lesson.chains) for lesson in lessons])
    shifted = (
        own._replace(anaphors=own.anaphors + first, antecedents=own.antecedents + first)
        for (own, _, _), first in zip(lessons, firsts, strict=False)
    )
    _, chains, importance = zip(*lessons, strict=True)
    inputs = ScorerInputs(*map(np.concatenate, zip(*shifted, strict=True)))
    return Lesson(inputs, np.concatenate(chains), np.concatenate(importance))
