"""The state of a training run after an epoch, from which it can resume."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from evocoref.errors import InputError
from evocoref_neural.storage import read_tensors, write_tensors

History = list[dict[str, float]]  # a row for each epoch: its number, the mean of each loss term, and "dev"


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run_digest: str  # of the data and settings, which a resumed run must share
    resume: bool = False

    def write(
        self, network: nn.Module, best: dict[str, Tensor], adam: torch.optim.Adam, history: History
    ) -> None:
        groups = {"now": network.state_dict(), "best": best} | adam.state_dict()["state"]
        tensors = {f"{group}/{name}": tensor for group, own in groups.items() for name, tensor in own.items()}
        write_tensors(self.path, tensors, {"key": self.run_digest, "history": history})

    def read(self, network: nn.Module, adam: torch.optim.Adam) -> tuple[dict[str, Tensor], History]:
        with read_tensors(self.path) as (tensors, about):
            if about["key"] != self.run_digest:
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
    """The epoch with the best dev score. A tie, or a run without dev, goes to the latest."""
    return max(reversed(history), key=lambda row: row.get("dev", 0))
