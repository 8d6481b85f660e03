"""Networks and checkpoints on disk. Each is one safetensors file, with all else as JSON in its header."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from evocoref.errors import InputError
from evocoref.storage.files import atomic_write

if TYPE_CHECKING:
    from torch import Tensor

FORMAT_VERSION = 1  # of checkpoints and graph networks; the networks on text give theirs in the header


def write_arrays(path: Path, arrays: Mapping[str, NDArray], header: Mapping[str, Any]) -> None:
    metadata = {"evocoref": json.dumps({"format_version": FORMAT_VERSION, **header})}
    with atomic_write(path, "wb") as file:
        file.write(save(dict(arrays), metadata))


@contextmanager
def read_arrays(
    path: Path, newest_version: int = FORMAT_VERSION
) -> Iterator[tuple[dict[str, NDArray], dict[str, Any]]]:
    """Read the arrays and the header. An error inside the `with` block is reported as a damaged file."""
    if not path.is_file():
        raise InputError(path, None, "there is no such file. Name a folder that training wrote")
    try:
        with safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {})["evocoref"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if (version := header["format_version"]) not in range(1, newest_version + 1):
            cause = f"its format_version is {version!r}, and this evocoref reads {newest_version}"
            raise InputError(path, None, f"{cause}. Upgrade evocoref, or train again")
        yield arrays, header
    except (SafetensorError, OSError, LookupError, TypeError, ValueError, RuntimeError) as error:
        cause = f"the file is damaged, or is not evocoref's ({str(error).partition(chr(10))[0]})"
        raise InputError(path, None, f"{cause}. Copy it or train it again") from error


@contextmanager
def read_tensors(path: Path) -> Iterator[tuple[dict[str, "Tensor"], dict[str, Any]]]:
    """As `read_arrays`. Modules built in the block draw weights, so the caller's random state is restored."""
    import torch

    with read_arrays(path) as (arrays, header), torch.random.fork_rng([]):
        yield {name: torch.tensor(array) for name, array in arrays.items()}, header


def as_arrays(tensors: Mapping[str, "Tensor"]) -> dict[str, NDArray]:
    return {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}


def grouped_arrays(groups: Mapping[str, Mapping[str, NDArray]]) -> dict[str, NDArray]:
    """Flatten groups of arrays into one mapping, with keys of the form GROUP/NAME."""
    return {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}
