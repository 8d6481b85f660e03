"""Running a network in torch over lessons, a batch at a time: to judge it, or to let it teach."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader

from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.tuned.batches import (
    Part,
    Questions,
    Read,
    Windows,
    parts_of,
    questions_of,
    text_of,
    with_reading,
)
from evocoref_neural.tuned.inputs import choices_of, option_probabilities
from evocoref_neural.tuned.judging import tally
from evocoref_neural.tuned.lessons import Lesson
from evocoref_neural.tuned.modules import TunedModule

PACKERS = 3  # processes that keep a GPU fed
SCORED_PIECES = 8192  # in a batch that is only scored


def grouped(parts: Iterable[Part], pieces: int) -> list[list[Part]]:
    """The parts in their order, in groups of at least so many pieces."""
    groups: list[list[Part]] = []
    size = pieces
    for part in parts:
        if size >= pieces:
            groups.append([])
            size = 0
        groups[-1].append(part)
        size += part.pieces
    return groups


def on_device(
    module: TunedModule, groups: Sequence[Sequence[Part]]
) -> Iterator[tuple[Windows | Read, Questions]]:
    """Each group as a batch."""
    on_gpu = module.device.type == "cuda"
    loader: DataLoader[Any] = DataLoader(
        groups,  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=partial(_batch, module.encoder),
        num_workers=min(PACKERS, os.cpu_count() or 1) if on_gpu and module.transformer else 0,
        pin_memory=on_gpu,
        generator=torch.Generator(),  # or it would draw from the generator that dropout uses
    )
    move = partial(torch.Tensor.to, device=module.device, non_blocking=True)
    return (
        (text._make(map(move, text)), questions._make(map(move, questions))) for text, questions in loader
    )


def _batch(encoder: Encoder, parts: Sequence[Part]) -> list[Any]:
    tables: list[Any] = [text_of(parts, encoder), questions_of(parts)]
    return [arrays._make(map(torch.as_tensor, arrays)) for arrays in tables]


def mixed_precision(module: TunedModule) -> AbstractContextManager[object]:
    return torch.autocast("cuda", torch.bfloat16, enabled=module.device.type == "cuda")


def scored(module: TunedModule, parts: Sequence[Part]) -> Iterator[NDArray]:
    """For each part, the scores of its options."""
    groups = grouped(parts, SCORED_PIECES)
    for group, batch in zip(groups, on_device(module, groups), strict=True):
        with torch.no_grad(), mixed_precision(module):
            scores = module.eval()(*batch).cpu().numpy()
        yield from np.split(scores, np.cumsum([part.lesson.options.sum() for part in group])[:-1])


def judged(module: TunedModule, parts: Sequence[Part]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for part, scores in zip(parts, scored(module, parts), strict=True):
        counts.update(tally(part.lesson, scores))
    return counts


def taught(teachers: Sequence[TunedModule], lessons: Sequence[Lesson]) -> list[Lesson]:
    """The lessons, with the mean of the teachers' probabilities as their targets. Each is read whole."""
    targets = [np.zeros(lesson.options.shape, np.float16) for lesson in lessons]
    for teacher in teachers:
        room = teacher.encoder.window - 2
        parts = ready(teacher, (Part(lesson, lesson.inputs.request.layout.cuts(room)) for lesson in lessons))
        for lesson, target, scores in zip(lessons, targets, scored(teacher, parts), strict=True):
            choices = choices_of(lesson.inputs.request.anaphors, lesson.inputs.request.antecedents)
            probabilities, _ = option_probabilities(scores, choices[lesson.options], len(lesson.wordings))
            target[lesson.options] += probabilities / len(teachers)
    return [lesson._replace(targets=target) for lesson, target in zip(lessons, targets, strict=True)]


def ready(module: TunedModule, parts: Iterable[Part]) -> list[Part]:
    """The parts as a module takes them: read already, if its encoder is frozen."""
    return [part if module.transformer else with_reading(part, module.encoder) for part in parts]


def all_parts(module: TunedModule, lessons: Iterable[Lesson]) -> list[Part]:
    return ready(module, (part for lesson in lessons for part in parts_of(lesson, module.design.window)))
