"""Cutting lessons into parts of bounded size, and packing the parts' windows into a batch."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.encoder.jobs import Job, jobs_of, padded
from evocoref_neural.tuned.inputs import choices_of
from evocoref_neural.tuned.lessons import Lesson, narrowed

PART_WINDOWS = 6


class Part(NamedTuple):
    lesson: Lesson
    cuts: Sequence[tuple[int, int]]  # the pieces that it reads, a window at a time

    @property
    def pieces(self) -> int:
        return sum(stop - start for start, stop in self.cuts)


class TrainingBatch(NamedTuple):
    """Arrays or tensors. A row holds one or more windows, which cannot see each other."""

    ids: Any  # as in `runner.Batch`
    positions: Any
    visible: Any
    sources: Any
    attended: Any
    pieces: Any  # for each piece of the parts, in their order, its place in the flattened rows
    views: Any  # (mentions, VIEWS, 2): ranges of `pieces`
    traits: Any
    later: Any
    earlier: Any
    features: Any
    watched: Any  # (4, pairs that one window holds): the pair, its row, and its mentions' numbers in that row
    options: Any  # the places of the judged scores, in the flattened (pairs, 3)
    choices: Any  # for each option
    targets: Any  # for each option
    importance: Any  # for each choice; 0 if it has no option
    taught: Any  # for each choice, whether its targets are a teacher's probabilities


def parts_of(lesson: Lesson, window: int) -> Iterator[Part]:
    """Each part of a long document also reads its first window and the one before, for their candidates."""
    cuts, request = lesson.inputs.request.layout.cuts(window - 2), lesson.inputs.request
    if len(cuts) <= PART_WINDOWS + 2:
        yield from [Part(lesson, cuts)] if cuts else []
        return
    starts = [start for start, _ in cuts]
    windows = np.searchsorted(starts, request.layout.words[request.sources, 0], "right") - 1
    choices = choices_of(request.anaphors, request.antecedents)
    for first in range(0, len(cuts), PART_WINDOWS):
        asked = range(first, min(first + PART_WINDOWS, len(cuts)))
        read = sorted({0, max(first - 1, 0), *asked})
        is_read = np.isin(windows, read)
        within = (is_read[request.anaphors] & is_read[request.antecedents])[:, None]
        options = lesson.options & np.isin(windows, asked)[choices // 2]
        kept, lost = (
            np.bincount(choices[chosen], lesson.targets[chosen], 2 * len(windows))
            for chosen in (options & within, options & ~within)
        )
        # Where the right answer is out of reach, the choice would teach "none".
        options &= within & ((kept > 0.5) | (lost < 0.1))[choices]
        if options.any():
            yield Part(narrowed(lesson._replace(options=options)), [cuts[number] for number in read])


def batch_of(parts: Sequence[Part], window: int, brackets: tuple[int, int]) -> TrainingBatch:
    jobs = [
        job
        for number, ((_, _, (request, *_), *_), cuts) in enumerate(parts)
        for job in jobs_of(number, request, request.layout.windows(window - 2, cuts))
    ]
    rows, places = _packed(jobs, window, brackets)
    lessons = [part.lesson for part in parts]
    first_pairs = np.cumsum([0, *(len(lesson.options) for lesson in lessons)])
    first_mentions = np.cumsum([0, *(len(lesson.wordings) for lesson in lessons)])
    pieces, watched = [], []
    for job, (row, offset, mention) in zip(jobs, places, strict=True):
        pieces.append(row * window + offset + 1 + np.arange(job.window.context, len(job.ids)))
        watched.append(
            [job.pairs + first_pairs[job.request], np.full(len(job.pairs), row), *job.ends + mention]
        )
    views, done = [], 0
    for part in parts:
        read = np.concatenate([np.arange(*cut) for cut in part.cuts])
        views.append(done + read.searchsorted(part.lesson.inputs.views()))
        done += len(read)
    shifts = np.repeat(first_mentions[:-1], np.diff(first_pairs))
    later = shifts + np.concatenate([lesson.inputs.request.anaphors for lesson in lessons])
    earlier = shifts + np.concatenate([lesson.inputs.request.antecedents for lesson in lessons])
    options = np.concatenate([lesson.options for lesson in lessons])
    choices, counts = choices_of(later, earlier)[options], 2 * np.diff(first_mentions)
    importance = np.repeat([lesson.importance for lesson in lessons], counts).astype(np.float32)
    return TrainingBatch(
        *rows,
        pieces=np.concatenate(pieces),
        views=np.concatenate(views),
        traits=np.concatenate([lesson.inputs.traits for lesson in lessons]).astype(np.int64),
        later=later,
        earlier=earlier,
        features=np.concatenate([lesson.inputs.features for lesson in lessons]),
        watched=np.concatenate(watched, 1),
        options=np.flatnonzero(options),
        choices=choices,
        targets=np.concatenate([lesson.targets for lesson in lessons])[options].astype(np.float32),
        importance=importance * (np.bincount(choices, minlength=len(importance)) > 0),
        taught=np.repeat([lesson.targets.dtype != bool for lesson in lessons], counts),
    )


def _packed(
    jobs: Sequence[Job], length: int, brackets: tuple[int, int]
) -> tuple[tuple[NDArray, NDArray, NDArray, NDArray, NDArray], NDArray]:
    """Rows of windows, with the row, first piece and first mention of each window. The longest go first."""
    filled: list[list[int]] = []  # the pieces and mentions of each row
    places = np.zeros((len(jobs), 3), np.int64)
    for number in sorted(range(len(jobs)), key=lambda number: -len(jobs[number].ids)):
        size = len(jobs[number].ids) + 2
        row = next((row for row, (used, _) in enumerate(filled) if used + size <= length), len(filled))
        if row == len(filled):
            filled.append([0, 0])
        places[number] = row, *filled[row]
        filled[row] = [filled[row][0] + size, filled[row][1] + len(jobs[number].sources)]
    shape, mentions = (len(filled), length), max(1, *(mentions for _, mentions in filled))
    ids, positions = np.full(shape, brackets[1]), np.zeros(shape, np.int64)
    visible = np.tile(np.eye(length, dtype=bool), (len(filled), 1, 1))
    sources, attended = np.zeros((len(filled), mentions), np.int64), np.zeros((*shape, mentions), bool)
    for job, (row, offset, mention) in zip(jobs, places.tolist(), strict=True):
        alone, count = padded([job], len(job.ids) + 2, *brackets), len(job.sources)
        pieces, held = slice(offset, offset + len(job.ids) + 2), slice(mention, mention + count)
        ids[row, pieces], positions[row, pieces] = alone.ids[0], alone.positions[0]
        visible[row, pieces, pieces] = alone.visible[0]
        sources[row, held] = alone.sources[0, :count] + offset
        attended[row, pieces, held] = alone.targets[0, :, :count]
    return (ids, positions, visible, sources, attended), places
