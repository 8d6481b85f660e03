"""The training loop of every network: epochs, early stopping on dev, checkpoints and resuming."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import torch
from torch import Tensor, nn

from evocoref.errors import InputError
from evocoref_neural.storage import as_arrays, grouped_arrays, read_tensors, write_arrays

WARM_UP_STEPS = 30

History = list[dict[str, float]]  # a row for each epoch: its number, each loss term a document, and "dev"

log = logging.getLogger("evocoref")


class TrainingStep(NamedTuple):
    losses: Mapping[str, Tensor]  # the terms of the batch's loss, by name
    learning_rates: Sequence[float]  # one for each of the optimiser's parameter groups


class TrainingCheckpoint(NamedTuple):
    """The file that holds a run's weights, optimiser and history after each epoch."""

    path: Path
    run_digest: str  # of the data and settings, which a resumed run must share
    resume: bool

    def write(
        self, module: nn.Module, optimiser: torch.optim.Optimizer, best: dict[str, Tensor], history: History
    ) -> None:
        groups = {"now": module.state_dict(), "best": best} | optimiser.state_dict()["state"]
        arrays = grouped_arrays({group: as_arrays(tensors) for group, tensors in groups.items()})
        write_arrays(self.path, arrays, {"key": self.run_digest, "history": history})

    def restore(
        self, module: nn.Module, optimiser: torch.optim.Optimizer
    ) -> tuple[dict[str, Tensor], History]:
        """Load the module and the optimiser in place, and return the best weights and the history."""
        with read_tensors(self.path) as (tensors, header):
            if header["key"] != self.run_digest:
                cause = "this checkpoint is of a run with other documents or settings"
                raise InputError(self.path, None, f"{cause}. Give the same, or leave out --resume")
            groups: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
            for key, tensor in tensors.items():
                group, name = key.split("/")
                groups[group][name] = tensor
            module.load_state_dict(groups.pop("now"))
            best = groups.pop("best")
            state = {int(parameter): moments for parameter, moments in groups.items()}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
            return best, header["history"]


def fit(
    module: nn.Module,
    optimiser: torch.optim.Optimizer,
    steps_of: Callable[[int], Iterable[TrainingStep]],
    *,
    epochs: int,
    documents: int,
    max_norm: float | None = None,
    dev_scores: Callable[[], Mapping[str, float]] | None = None,
    patience: int = 0,
    checkpoint: TrainingCheckpoint | None = None,
) -> History:
    """Train in place, and leave the module with the weights of its best epoch.

    `steps_of` takes an epoch's number, from 1, and runs each forward pass when its step is asked for. To be
    resumable it must seed each epoch itself, since a checkpoint holds no random state. Training stops early
    when the mean of `dev_scores` has not risen for `patience` epochs.
    """
    resuming = checkpoint and checkpoint.resume and checkpoint.path.exists()
    best, history = checkpoint.restore(module, optimiser) if checkpoint and resuming else ({}, [])
    while len(history) < epochs and not (dev_scores and _epochs_without_gain(history) >= patience):
        epoch = len(history) + 1
        totals = _run_epoch(module.train(), optimiser, steps_of(epoch), max_norm)
        losses = {name: float(total) / documents for name, total in totals.items()}
        module.eval()
        scores = dev_scores() if dev_scores else {}
        history.append({"epoch": epoch, **losses} | ({"dev": mean(scores.values())} if scores else {}))
        figures = ", ".join(f"{name} {value:.4g}" for name, value in {**losses, **scores}.items())
        log.info("Epoch %d of %d: %s", epoch, epochs, figures)
        if best_epoch(history) is history[-1]:
            best = {name: tensor.clone() for name, tensor in module.state_dict().items()}
        if checkpoint:
            checkpoint.write(module, optimiser, best, history)
    module.eval().load_state_dict(best)
    return history


def _run_epoch(
    module: nn.Module, optimiser: torch.optim.Optimizer, steps: Iterable[TrainingStep], max_norm: float | None
) -> dict[str, Tensor]:
    """Take the steps, and return each loss term's total. Totals stay tensors, so that a GPU never waits."""
    totals: dict[str, Tensor] = {}
    for losses, learning_rates in steps:
        for group, rate in zip(optimiser.param_groups, learning_rates, strict=True):
            group["lr"] = rate
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        if max_norm:
            nn.utils.clip_grad_norm_(module.parameters(), max_norm)
        optimiser.step()
        totals = {name: totals.get(name, 0) + loss.detach() for name, loss in losses.items()}
    return totals


def _epochs_without_gain(history: History) -> int:
    scores = [row["dev"] for row in history]
    # An F1 may stay at 0 for the first epochs, while the network still makes no link.
    return len(scores) - 1 - scores.index(max(scores)) if any(scores) else 0


def best_epoch(history: History) -> dict[str, float]:
    """The epoch with the best dev score. A tie, or a run without dev, goes to the latest."""
    return max(reversed(history), key=lambda row: row.get("dev", 0))


def warmed_up_rate(peak: float, step: int, decay: float) -> float:
    """The learning rate at a step, counted from 1. It rises to `peak`, and never exceeds `decay * peak`."""
    return peak * min(step / WARM_UP_STEPS, 1, decay)
