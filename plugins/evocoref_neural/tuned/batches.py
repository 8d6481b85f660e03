"""Cutting lessons into parts of bounded size, and packing the parts' windows into a batch."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from evocoref.voting.ballots import offsets_of
from evocoref_neural import state_cache
from evocoref_neural.encoder.jobs import Job, jobs_of, padded, pair_attention, piece_states
from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.tuned.inputs import choices_of
from evocoref_neural.tuned.lessons import Lesson, narrowed

PART_WINDOWS = 6


class Part(NamedTuple):
    lesson: Lesson
    cuts: Sequence[tuple[int, int]]  # the pieces that it reads, a window at a time
    reading: "Read | None" = None  # from an encoder that is frozen

    @property
    def pieces(self) -> int:
        return sum(stop - start for start, stop in self.cuts)


class Windows(NamedTuple):
    """What an encoder is to read, as arrays or tensors. The windows in a row cannot see each other."""

    ids: Any  # as in `runner.Batch`
    positions: Any
    visible: Any
    sources: Any
    attended: Any
    pieces: Any  # for each piece of the parts, in their order, its place in the flattened rows
    watched: Any  # (4, pairs that one window holds): the pair, its row, and its mentions' numbers in that row


class Read(NamedTuple):
    """What an encoder made of some parts."""

    states: Any  # of their pieces
    attention: Any  # of their pairs, on the scale of `jobs.pair_attention`; 0 unless one window holds both


class Questions(NamedTuple):
    """What the scorer is asked about some parts, and the answers."""

    views: Any  # (mentions, VIEWS, 2): ranges of the parts' pieces
    traits: Any
    later: Any
    earlier: Any
    features: Any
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


def with_reading(part: Part, encoder: Encoder) -> Part:
    """The part, read once and for all. The reading is kept on disk for the next run."""
    request = part.lesson.inputs.request
    digest = xxh3_128_hexdigest(f"{encoder.digest(request)} {part.cuts}".encode())
    if not (tables := state_cache.read(digest, (np.float16, part.pieces), (np.uint8, len(request.anaphors)))):
        states, attention = {}, np.zeros((len(request.anaphors), 2 * encoder.shape[1]), np.uint8)
        for job, output in encoder.outputs([request], part.cuts):
            pieces, found = piece_states(job, output)
            states[pieces.start], attention[job.pairs] = found.astype(np.float16), pair_attention(job, output)
        tables = [np.concatenate([states[start] for start, _ in part.cuts]), attention]
        state_cache.write(digest, *tables)
    return part._replace(reading=Read(*tables))


def text_of(parts: Sequence[Part], encoder: Encoder) -> Windows | Read:
    if readings := [part.reading for part in parts if part.reading]:
        return Read(*map(np.concatenate, zip(*readings, strict=True)))
    requests, window = [part.lesson.inputs.request for part in parts], encoder.window
    jobs = [
        job
        for number, (request, part) in enumerate(zip(requests, parts, strict=True))
        for job in jobs_of(number, request, request.layout.windows(window - 2, part.cuts))
    ]
    rows, places = _packed(jobs, window, encoder.brackets)
    first_pairs = offsets_of([len(request.anaphors) for request in requests])
    pieces, watched = [], []
    for job, (row, offset, mention) in zip(jobs, places, strict=True):
        pieces.append(row * window + offset + 1 + np.arange(job.window.context, len(job.ids)))
        pairs = job.pairs + first_pairs[job.request]
        watched.append([pairs, np.full(len(pairs), row), *job.ends + mention])
    return Windows(*rows, np.concatenate(pieces), np.concatenate(watched, 1))


def questions_of(parts: Sequence[Part]) -> Questions:
    views, done = [], 0
    for part in parts:
        read = np.concatenate([np.arange(*cut) for cut in part.cuts])
        views.append(done + read.searchsorted(part.lesson.inputs.views()))
        done += len(read)
    lessons = [part.lesson for part in parts]
    mentions = np.array([len(lesson.wordings) for lesson in lessons])
    shifts = np.repeat(offsets_of(mentions)[:-1], [len(lesson.options) for lesson in lessons])
    later = shifts + np.concatenate([lesson.inputs.request.anaphors for lesson in lessons])
    earlier = shifts + np.concatenate([lesson.inputs.request.antecedents for lesson in lessons])
    options = np.concatenate([lesson.options for lesson in lessons])
    choices = choices_of(later, earlier)[options]
    importance = np.repeat([lesson.importance for lesson in lessons], 2 * mentions).astype(np.float32)
    return Questions(
        views=np.concatenate(views),
        traits=np.concatenate([lesson.inputs.traits for lesson in lessons]).astype(np.int64),
        later=later,
        earlier=earlier,
        features=np.concatenate([lesson.inputs.features for lesson in lessons]),
        options=np.flatnonzero(options),
        choices=choices,
        targets=np.concatenate([lesson.targets for lesson in lessons])[options].astype(np.float32),
        importance=importance * (np.bincount(choices, minlength=len(importance)) > 0),
        taught=np.repeat([lesson.targets.dtype != bool for lesson in lessons], 2 * mentions),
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
