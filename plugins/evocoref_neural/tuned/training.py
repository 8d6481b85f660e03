"""Tuning a network on lessons: it checkpoints after each epoch, resumes, and stops on dev."""

import logging
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import nn

from evocoref.errors import EvocorefError
from evocoref_neural.checkpoints import Checkpoint, History, best_epoch
from evocoref_neural.curves import write_curves
from evocoref_neural.folds import digest_of
from evocoref_neural.text.design import NETWORK_FILE
from evocoref_neural.tuned.batches import Part
from evocoref_neural.tuned.design import Schedule, TunedDesign
from evocoref_neural.tuned.judging import f1
from evocoref_neural.tuned.lessons import Lesson
from evocoref_neural.tuned.modules import TunedModule, loss
from evocoref_neural.tuned.running import all_parts, grouped, judged, mixed_precision, on_device

CHECKPOINT_FILE = "checkpoint.safetensors"
WARM_UP_SHARE = 0.06
MAX_NORM = 1.0

log = logging.getLogger("evocoref")


def tune(
    design: TunedDesign,
    schedule: Schedule,
    lessons: Sequence[Lesson],
    dev: Mapping[str, Sequence[Lesson]],
    folder: Path,
    device: torch.device,
    resume: bool = False,
) -> History:
    """Write to `folder` the network of the epoch with the best mean F1 of names and links on `dev`."""
    torch.manual_seed(schedule.seed)
    module = TunedModule(design, schedule.dropout, device)
    versions = _versions(module, lessons)
    dev_parts = {name: all_parts(module, found) for name, found in dev.items()}
    if not versions or not all(dev_parts.values()):
        raise EvocorefError("the labels of the training or dev documents judge no mention that was detected")
    contents = [[lesson.fingerprint, int(lesson.options.sum())] for lesson in lessons]
    checkpoint = Checkpoint(
        folder / CHECKPOINT_FILE, digest_of([asdict(design), asdict(schedule), contents], 16)
    )
    parameters = module.transformer.parameters() if module.transformer else (), module.scorer.parameters()
    adam = torch.optim.AdamW(
        [{"params": group} for group in parameters], weight_decay=schedule.weight_decay, fused=True
    )
    best: dict[str, torch.Tensor] = {}
    history: History = []
    if resume and checkpoint.path.exists():
        best, history = checkpoint.read(module, adam)
    else:
        module.standardise_on(*next(on_device(module, _epoch_groups(versions, schedule, 0)[:1])))
    while len(history) < schedule.epochs and not _has_stalled(history, schedule):
        epoch = len(history) + 1
        row = {"epoch": epoch, "loss": _train(module, adam, versions, schedule, epoch) / len(versions)}
        counts = {name: judged(module, parts) for name, parts in dev_parts.items()}
        scores = {
            f"{name} {task}": f1(found, task) for name, found in counts.items() for task in ("names", "links")
        }
        history.append(row | {"dev": sum(scores.values()) / len(scores)})
        shown = ", ".join(f"{name} {score:.1f}" for name, score in scores.items())
        log.info("Epoch %d of %d: loss %.2f. F1 on %s", epoch, schedule.epochs, row["loss"], shown)
        if best_epoch(history) is history[-1]:
            best = {name: tensor.clone() for name, tensor in module.state_dict().items()}
        checkpoint.write(module, best, adam, history)
    module.load_state_dict(best)
    labelled = {lesson.fingerprint for lesson in lessons if lesson.targets.dtype == bool}
    module.stored(labelled).write(folder / NETWORK_FILE)
    write_curves(history, folder, "mean F1 of names and links")
    return history


def _versions(module: TunedModule, lessons: Sequence[Lesson]) -> list[list[list[Part]]]:
    """For each text, the parts of each of its lessons. Two parses of one text take turns."""
    by_text = defaultdict(list)
    for lesson in lessons:
        if parts := all_parts(module, [lesson]):
            by_text[lesson.fingerprint, lesson.targets.dtype].append(parts)
    return list(by_text.values())


def _has_stalled(history: History, schedule: Schedule) -> bool:
    scores = [row["dev"] for row in history]
    return bool(scores) and len(scores) - 1 - scores.index(max(scores)) >= schedule.patience


def _epoch_groups(versions: list[list[list[Part]]], schedule: Schedule, epoch: int) -> list[list[Part]]:
    generator = random.Random(f"{schedule.seed} {epoch}")
    parts = [part for text in versions for part in generator.choice(text)]
    generator.shuffle(parts)
    return grouped(parts, schedule.batch_pieces)


def _train(
    module: TunedModule,
    adam: torch.optim.AdamW,
    versions: list[list[list[Part]]],
    schedule: Schedule,
    epoch: int,
) -> float:
    """One epoch, and its total loss. Its seed is its own, so that a resumed run goes as an unbroken one."""
    torch.manual_seed(1000 * schedule.seed + epoch)
    groups, total = _epoch_groups(versions, schedule, epoch), torch.zeros((), device=module.device)
    module.train()
    for step, (text, questions) in enumerate(on_device(module, groups)):
        progress = (epoch - 1 + (step + 0.5) / len(groups)) / schedule.epochs
        share = min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))
        for group, rate in zip(adam.param_groups, (schedule.encoder_rate, schedule.scorer_rate), strict=True):
            group["lr"] = share * rate
        with mixed_precision(module):
            scores = module(text, questions)
        summed = loss(scores, questions)
        adam.zero_grad()
        summed.backward()
        nn.utils.clip_grad_norm_(module.parameters(), MAX_NORM)
        adam.step()
        total += summed.detach()
    return total.item()
