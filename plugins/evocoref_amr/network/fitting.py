"""The training loop: one document a step, early stopping, and a checkpoint after each epoch."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from evocoref.errors import EvocorefError
from evocoref_amr.network.examples import Gold, Tensors
from evocoref_amr.network.model import Network
from evocoref_amr.settings import Schedule
from evocoref_neural.checkpoints import Checkpoint, History, best_epoch
from evocoref_neural.optimising import scheduled_rate, seeded, take_step

Step = Callable[[int, int, History], None]  # takes the steps done, the steps planned, and the history so far


def fit(
    network: Network,
    data: Sequence[tuple[Tensors, Gold | None]],
    schedule: Schedule,
    on_dev: Callable[[Network], float] | None = None,
    checkpoint: Checkpoint | None = None,
    on_step: Step | None = None,
) -> History:
    """Train in place, and leave the network with the weights of its best epoch."""
    device = network.device
    adam = torch.optim.Adam(network.parameters(), fused=device.type in ("cpu", "cuda"))
    best: dict[str, Tensor] = {}
    history: History = []
    if checkpoint and checkpoint.resume and checkpoint.path.exists():
        best, history = checkpoint.read(network, adam)
    epochs = schedule.epochs_for(len(data))
    patience, steps = schedule.patience or max(epochs // 3, 3), epochs * len(data)
    while (done := len(history)) < epochs and not (done and done - best_epoch(history)["epoch"] >= patience):
        # Each epoch has a seed of its own, so a checkpoint need not store the random state.
        with seeded(schedule.seed * 100_003 + done, device):
            network.train()
            totals: dict[str, float] = defaultdict(float)
            for step, index in enumerate(torch.randperm(len(data)).tolist(), done * len(data) + 1):
                graph, gold = data[index]
                losses = network.losses(graph.to(device), gold and gold.to(device))
                total = torch.stack(list(losses.values())).sum()
                if not total.isfinite():
                    raise EvocorefError(f"the loss diverged in epoch {done + 1}: lower --learning-rate")
                decay = 2 * (1 - step / steps) + 0.02  # falls below 1 in the second half of the run
                take_step(adam, [total], scheduled_rate(schedule.learning_rate, step, decay))
                for name, loss in losses.items():
                    totals[name] += loss.item() / len(data)
                if on_step:
                    on_step(step, steps, history)
            network.eval()
            history.append({"epoch": done + 1, **totals} | ({"dev": on_dev(network)} if on_dev else {}))
        if best_epoch(history) is history[-1]:
            best = {name: tensor.clone() for name, tensor in network.state_dict().items()}
        if checkpoint:
            checkpoint.write(network, best, adam, history)
        if on_step:
            on_step(len(history) * len(data), steps, history)
    network.load_state_dict(best)
    network.eval()
    return history
