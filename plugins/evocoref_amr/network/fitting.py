"""The training loop: one document a step, early stopping, and a checkpoint after each epoch."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from evocoref.errors import EvocorefError, InputError
from evocoref_amr.network.devices import one_thread
from evocoref_amr.network.examples import Gold, Tensors
from evocoref_amr.network.model import Network
from evocoref_amr.network.storage import read_tensors, write_tensors
from evocoref_amr.settings import Schedule

History = list[dict[str, float]]  # an epoch a row: its number, the mean of each loss term, and "dev"
Step = Callable[[int, int, History], None]  # told the steps done, the steps planned, and the history so far

WARM_UP_STEPS = 30


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    key: str  # of the data and settings, which a resumed run must share
    resume: bool = False

    def write(
        self, network: Network, best: dict[str, Tensor], adam: torch.optim.Adam, history: History
    ) -> None:
        groups = {"now": network.state_dict(), "best": best} | adam.state_dict()["state"]
        tensors = {f"{group}/{name}": tensor for group, own in groups.items() for name, tensor in own.items()}
        write_tensors(self.path, tensors, {"key": self.key, "history": history})

    def read(self, network: Network, adam: torch.optim.Adam) -> tuple[dict[str, Tensor], History]:
        with read_tensors(self.path) as (tensors, about):
            if about["key"] != self.key:
                cause = (
                    "it is of a run with other documents or settings. Give the same, or leave out --resume"
                )
                raise InputError(self.path, None, cause)
            groups: dict[str, dict[str, Tensor]] = {}
            for place, tensor in tensors.items():
                group, name = place.split("/")
                groups.setdefault(group, {})[name] = tensor
            network.load_state_dict(groups.pop("now"))
            best = groups.pop("best")
            adam.load_state_dict(adam.state_dict() | {"state": {int(n): own for n, own in groups.items()}})
            return best, about["history"]


def best_epoch(history: History) -> dict[str, float]:
    """The last of those that did best on dev."""
    return max(reversed(history), key=lambda row: row.get("dev", 0))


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
    with one_thread(), torch.random.fork_rng([device] if device.type == "cuda" else []):
        while (done := len(history)) < epochs and not (
            done and done - best_epoch(history)["epoch"] >= patience
        ):
            # Each epoch has a seed of its own, so a checkpoint needs no generator.
            torch.manual_seed(schedule.seed * 100_003 + done)
            network.train()
            totals: dict[str, float] = defaultdict(float)
            for step, index in enumerate(torch.randperm(len(data)).tolist(), done * len(data) + 1):
                # The rate warms up, holds, and falls over the second half.
                share = min(step / WARM_UP_STEPS, 1, 2 * (1 - step / steps) + 0.02)
                adam.param_groups[0]["lr"] = schedule.learning_rate * share
                graph, gold = data[index]
                losses = network.losses(graph.to(device), gold and gold.to(device))
                adam.zero_grad()
                total = torch.stack(list(losses.values())).sum()
                if not total.isfinite():
                    raise EvocorefError(f"the loss diverged in epoch {done + 1}: lower --learning-rate")
                total.backward()
                adam.step()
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
