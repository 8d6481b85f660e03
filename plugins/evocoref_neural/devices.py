"""Choosing the device that torch runs on, and making its results repeatable."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from evocoref.errors import EvocorefError


def choose_device(name: str = "auto") -> torch.device:
    """The device named or, for "auto", a CUDA GPU where there is one."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError) as error:  # which one depends on the device
        cause = str(error).partition("\n")[0]
        raise EvocorefError(f"the device {name!r} cannot be used ({cause}). Try --device cpu") from error


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit torch to one thread, so that sums come out the same on any number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Make the block repeatable on a CPU, and restore the caller's random state afterwards."""
    with one_thread(), torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield
