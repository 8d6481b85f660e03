"""Where a network runs."""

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
    """One thread is fast enough for a document, and gives the same sums on any number of cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
