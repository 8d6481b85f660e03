"""Training a naming network: its scorer and, unless the encoder is frozen, the encoder's adapters."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from evocoref.errors import EvocorefError
from evocoref.runtime.batching import batches_of
from evocoref_neural.curves import write_curves
from evocoref_neural.folds import digest_of
from evocoref_neural.naming.batches import ExamplePart
from evocoref_neural.naming.design import NamingDesign, NamingSchedule
from evocoref_neural.naming.examples import NamingExample
from evocoref_neural.naming.module import NamingModule, loss
from evocoref_neural.naming.running import evaluate, on_device, prepared_parts
from evocoref_neural.training import History, TrainingCheckpoint, TrainingStep, fit

CHECKPOINT_FILE = "checkpoint.safetensors"
WARM_UP_SHARE = 0.06
MAX_NORM = 1.0


def train_naming_network(
    design: NamingDesign,
    schedule: NamingSchedule,
    examples: Sequence[NamingExample],
    dev: Mapping[str, Sequence[NamingExample]],
    folder: Path,
    device: torch.device,
    resume: bool = False,
) -> History:
    """Train, and write to `folder` the epoch with the best mean F1 of names and links on the `dev` sets."""
    torch.manual_seed(schedule.seed)
    module = NamingModule(design, schedule.dropout, device)
    parses = defaultdict(list)  # of each text, and any copy with a teacher's targets; each epoch draws one
    for example in examples:
        if parts := prepared_parts(module, [example]):
            parses[example.fingerprint].append(parts)
    dev_parts = {name: prepared_parts(module, found) for name, found in dev.items()}
    if not parses or not all(dev_parts.values()):
        raise EvocorefError(
            "no labelled mention was detected in the training documents, or in the dev documents"
        )

    def batches_in(epoch: int) -> list[list[ExamplePart]]:
        rng = random.Random(f"{schedule.seed} {epoch}")
        parts = [part for text in parses.values() for part in rng.choice(text)]
        rng.shuffle(parts)
        return list(batches_of(parts, ExamplePart.size, schedule.batch_pieces))

    def steps_of(epoch: int) -> Iterator[TrainingStep]:
        torch.manual_seed(1000 * schedule.seed + epoch)
        batches = batches_in(epoch)
        for step, (text, batch) in enumerate(on_device(module, batches)):
            progress = (epoch - 1 + (step + 0.5) / len(batches)) / schedule.epochs
            share = min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))
            with module.mixed_precision():
                scores = module(text, batch)
            rates = share * schedule.encoder_rate, share * schedule.scorer_rate
            yield TrainingStep({"loss": loss(scores, batch)}, rates)

    def dev_scores() -> dict[str, float]:
        scores = {name: evaluate(module, parts) for name, parts in dev_parts.items()}
        return {f"{name} {task} F1": f1 for name, tasks in scores.items() for task, f1 in tasks.items()}

    module.standardise_on(*next(on_device(module, batches_in(0)[:1])))
    parameters = module.transformer.parameters() if module.transformer else (), module.scorer.parameters()
    groups = [{"params": group} for group in parameters]
    contents = [[example.fingerprint, int(example.options.sum())] for example in examples]
    run_digest = digest_of([asdict(design), asdict(schedule), contents], 16)
    history = fit(
        module,
        torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True),
        steps_of,
        epochs=schedule.epochs,
        documents=len(parses),
        max_norm=MAX_NORM,
        dev_scores=dev_scores,
        patience=schedule.patience,
        checkpoint=TrainingCheckpoint(folder / CHECKPOINT_FILE, run_digest, resume),
    )
    module.to_network({example.fingerprint for example in examples if not example.from_teacher}).save(folder)
    write_curves(history, folder, "mean F1 of names and links")
    return history
