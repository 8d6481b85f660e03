"""What every training loop does: fix the seed, warm the learning rate up, and take a step."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

from evocoref_neural.devices import one_thread

WARM_UP_STEPS = 30


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Make the block repeatable on a CPU, and give the caller its own random state back afterwards."""
    with one_thread(), torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def scheduled_rate(peak: float, step: int, decay: float) -> float:
    """The learning rate at a step, counted from 1. It rises to `peak`, and never exceeds `decay * peak`."""
    return peak * min(step / WARM_UP_STEPS, 1, decay)


def take_step(
    optimiser: torch.optim.Optimizer, losses: Iterable[Tensor], rate: float, max_norm: float | None = None
) -> None:
    """One update from the sum of `losses`. Given as a generator, only one is in memory at a time."""
    [group] = optimiser.param_groups
    group["lr"] = rate
    optimiser.zero_grad()
    for loss in losses:
        loss.backward()
    if max_norm:
        nn.utils.clip_grad_norm_(group["params"], max_norm)
    optimiser.step()


def dropped(values: Tensor, share: float) -> Tensor:
    """Dropout on a table. A few masks, dealt out to the rows, cost far less than one for each."""
    masks = functional.dropout(values.new_ones(16, values.shape[1]), share)
    return values * masks.index_select(0, torch.randint(len(masks), (len(values),), device=values.device))
