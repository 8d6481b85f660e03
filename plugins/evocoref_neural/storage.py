"""Networks and checkpoints on disk. Each is one safetensors file, with all else as JSON in its header."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.files import atomic_write

FORMAT_VERSION = 1


def write_tensors(path: Path, tensors: Mapping[str, Tensor], about: Mapping[str, Any]) -> None:
    header = {"evocoref": json.dumps({"format_version": FORMAT_VERSION, **about})}
    with atomic_write(path, "wb") as file:
        file.write(
            save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, header)
        )


@contextmanager
def read_tensors(path: Path) -> Iterator[tuple[dict[str, Tensor], dict[str, Any]]]:
    """The tensors and the header. An error inside the `with` block is reported as a damaged file.

    Modules built there draw weights only to have them replaced, so the caller's random state is restored.
    """
    if not path.is_file():
        raise InputError(path, None, "there is no such file. Name a folder that training wrote")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["evocoref"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        if about["format_version"] != FORMAT_VERSION:
            cause = (
                f"its format_version is {about['format_version']!r}, and this evocoref reads {FORMAT_VERSION}"
            )
            raise InputError(path, None, f"{cause}. Upgrade evocoref, or train again")
        with torch.random.fork_rng([]):
            yield tensors, about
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
