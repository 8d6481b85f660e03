"""Networks and checkpoints on disk. Each is one safetensors file, with all else as JSON in its header."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from evocoref.errors import EvocorefError, InputError
from evocoref.storage.files import atomic_write

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1  # of all but the networks on text


def write_arrays(path: Path, arrays: Mapping[str, NDArray], about: Mapping[str, Any]) -> None:
    header = {"evocoref": json.dumps({"format_version": FORMAT_VERSION, **about})}
    with atomic_write(path, "wb") as file:
        file.write(save(dict(arrays), header))


@contextmanager
def read_arrays(
    path: Path, newest: int = FORMAT_VERSION
) -> Iterator[tuple[dict[str, NDArray], dict[str, Any]]]:
    """The arrays and the header. An error inside the `with` block is reported as a damaged file."""
    if not path.is_file():
        raise InputError(path, None, "there is no such file. Name a folder that training wrote")
    with reported_as_damaged(path):
        with safe_open(path, "np") as file:
            about = json.loads((file.metadata() or {})["evocoref"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if about["format_version"] not in range(1, newest + 1):
            cause = f"its format_version is {about['format_version']!r}, and this evocoref reads {newest}"
            raise InputError(path, None, f"{cause}. Upgrade evocoref, or train again")
        yield arrays, about


@contextmanager
def reported_as_damaged(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        SafetensorError,
        OSError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
        EvocorefError,
    ) as error:
        cause = f"the file is damaged, or is not ours ({str(error).partition(chr(10))[0]})"
        raise InputError(path, None, f"{cause}. Copy it or train it again") from error


def as_arrays(tensors: Mapping[str, "Tensor"]) -> dict[str, NDArray]:
    return {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}


def write_tensors(path: Path, tensors: Mapping[str, "Tensor"], about: Mapping[str, Any]) -> None:
    write_arrays(path, as_arrays(tensors), about)


@contextmanager
def read_tensors(path: Path) -> Iterator[tuple[dict[str, "Tensor"], dict[str, Any]]]:
    """As `read_arrays`. Modules built in the block draw weights, so the caller's random state is restored."""
    import torch

    with read_arrays(path) as (arrays, about), torch.random.fork_rng([]):
        yield {name: torch.tensor(array) for name, array in arrays.items()}, about
