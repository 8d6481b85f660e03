"""Measure the cores and memory that worker processes may use."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil


def usable_cores() -> int:
    """Count the cores that this process may use, given its affinity and a container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


def free_memory(system: Path = Path("/")) -> int:
    """Return the bytes that new processes may take, also within a container or a batch job."""
    used = psutil.Process().memory_info().rss
    return min([psutil.virtual_memory().available, *(limit - used for limit in _memory_limits(system))])


def _memory_limits(system: Path) -> Iterator[int]:
    """Yield the memory limits of this process's cgroup and those above it, in version 2 or 1."""
    groups = system / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controllers, group = line.split(":", 2)
        inner = Path(group.lstrip("/"))
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        for folder in (inner, *inner.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((system / "sys/fs/cgroup" / controllers / folder / name).read_text())


def uses_gpu() -> bool:
    """Whether this process has run anything on a CUDA GPU."""
    torch = sys.modules.get("torch")
    return torch is not None and bool(torch.cuda.is_initialized())
