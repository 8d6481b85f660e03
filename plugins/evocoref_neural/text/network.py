"""The base class of the networks on text, each of which holds the content of its file."""

from abc import abstractmethod
from collections.abc import Mapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.encoder.files import encoder_folder
from evocoref_neural.ensemble import Ensemble
from evocoref_neural.storage import write_arrays

NETWORK_FILE = "text-network.safetensors"  # in a model's folder
SCALES = "/steps"  # follows the name of an int8 matrix: the value of one unit in each of its rows


class TextNetwork(Ensemble):
    """Scorers over one encoder. It runs without torch, unless it has a graph encoder."""

    pruning_margin = 5.0

    def __init__(self, arrays: Mapping[str, NDArray], header: Mapping[str, Any]) -> None:
        self.arrays, self.header = dict(sorted(arrays.items())), header  # keys have the form GROUP/NAME
        self.cache = False

    def for_training(self) -> Self:
        """A copy that caches its work on disk, since training scores the same documents again."""
        network = copy(self)
        network.cache = True
        return network

    def save(self, folder: Path) -> None:
        write_arrays(folder / NETWORK_FILE, self.arrays, self.header)

    @cached_property
    def key(self) -> str:
        return self.cache_key(self.arrays.values(), (self.header["design"], self.encoder_key()))

    @abstractmethod
    def encoder_key(self) -> str:
        """A key that changes with the encoder's files."""

    def fetch_encoder(self) -> None:
        encoder_folder(self.header["design"]["encoder"], self.header["design"]["revision"])

    def stored_group(self, group: str) -> dict[str, NDArray]:
        """One group's arrays as they are stored, by name."""
        prefix = f"{group}/"
        return {key.removeprefix(prefix): a for key, a in self.arrays.items() if key.startswith(prefix)}

    def weights(self, group: str) -> dict[str, NDArray]:
        """One group's weights in float32, by name."""
        arrays = self.stored_group(group)
        names = (name for name in arrays if not name.endswith(SCALES))
        return {name: arrays[name] * arrays.get(name + SCALES, np.float32(1)) for name in names}
