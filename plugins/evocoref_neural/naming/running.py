"""Running a naming network in torch over examples, a batch at a time: to train, evaluate or teach."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader

from evocoref.runtime.batching import batches_of
from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.naming.batches import (
    EncoderBatch,
    ExamplePart,
    ScorerBatch,
    encoder_batch,
    parts_of,
    scorer_batch,
)
from evocoref_neural.naming.examples import NamingExample
from evocoref_neural.naming.metrics import f1_scores
from evocoref_neural.naming.module import NamingModule
from evocoref_neural.naming.network import NamingNetwork

LOADER_PROCESSES = 3  # enough to keep a GPU busy
INFERENCE_PIECES = 8192  # the size of a batch that needs no gradients


def prepared_parts(module: NamingModule, examples: Iterable[NamingExample]) -> list[ExamplePart]:
    """The examples as parts. A frozen encoder encodes each now, or has it cached."""
    parts = [part for example in examples for part in parts_of(example, module.design.window)]
    if module.transformer:
        return parts
    encode = partial(module.encoder.encode, cache=True)
    return [part._replace(encoded=encode([part.example.inputs.request], [part.spans])[0]) for part in parts]


def on_device(
    module: NamingModule, batches: Sequence[Sequence[ExamplePart]]
) -> Iterator[tuple[EncoderBatch, ScorerBatch]]:
    """Turn each batch of parts into tensors on the module's device."""
    on_gpu = module.device.type == "cuda"
    loader: DataLoader[Any] = DataLoader(
        batches,  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=partial(_collate, module.encoder),
        num_workers=min(LOADER_PROCESSES, os.cpu_count() or 1) if on_gpu and module.transformer else 0,
        pin_memory=on_gpu,
        generator=torch.Generator(),  # or it would draw from the generator that dropout uses
    )
    move = partial(torch.Tensor.to, device=module.device, non_blocking=True)
    return ((text._make(map(move, text)), batch._make(map(move, batch))) for text, batch in loader)


def _collate(encoder: Encoder, parts: Sequence[ExamplePart]) -> list[Any]:
    tables: list[Any] = [encoder_batch(parts, encoder), scorer_batch(parts)]
    return [arrays._make(map(torch.as_tensor, arrays)) for arrays in tables]


def option_scores(module: NamingModule, parts: Sequence[ExamplePart]) -> Iterator[NDArray]:
    """For each part, the scores of its options."""
    batches = list(batches_of(parts, ExamplePart.size, INFERENCE_PIECES))
    for batch, tensors in zip(batches, on_device(module, batches), strict=True):
        with torch.no_grad(), module.mixed_precision():
            scores = module.eval()(*tensors).cpu().numpy()
        yield from np.split(scores, np.cumsum([part.example.options.sum() for part in batch])[:-1])


def evaluate(module: NamingModule, parts: Sequence[ExamplePart]) -> dict[str, float]:
    """The F1 of "names" and of "links", in percent."""
    return f1_scores(zip((part.example for part in parts), option_scores(module, parts), strict=True))


def with_teacher_targets(
    teacher: NamingNetwork, examples: Iterable[NamingExample], device: torch.device
) -> Iterator[NamingExample]:
    """Copies of the examples, whose targets are the mean probabilities of a teacher's scorers."""
    scorers = [NamingModule.from_network(teacher, device, group) for group in teacher.scorer_groups]
    for example in examples:
        parts = prepared_parts(scorers[0], [example])  # the scorers share one encoder
        options, targets = np.zeros_like(example.options), np.zeros(example.options.shape, np.float16)
        for scorer in scorers:
            for part, scores in zip(parts, option_scores(scorer, parts), strict=True):
                options |= part.in_whole
                targets[part.in_whole] += part.example.probabilities(scores)[0] / len(scorers)
        yield example._replace(options=options, targets=targets)
