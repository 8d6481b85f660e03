"""An encoder's published weights, and the adapters that fine-tuning adds to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")  # those whose weights have the names that we know
WORD_TABLE = "embeddings.word_embeddings.weight"


@dataclass(frozen=True)
class Adapters:
    """Low-rank changes to an encoder's matrices (Hu et al., 2022). The matrix NAME gains `up @ down`."""

    digest: str = ""
    factors: Mapping[str, NDArray] = field(default_factory=dict, compare=False, repr=False)

    def applied_to(self, name: str, matrix: NDArray) -> NDArray:
        if f"{name}.up" not in self.factors:
            return matrix
        return matrix + self.factors[f"{name}.up"] @ self.factors[f"{name}.down"]


class EncoderWeights:
    """The tensors of a safetensors file with any adapters added, by name without the model's prefix."""

    def __init__(self, path: Path, adapters: Adapters) -> None:
        self._path, self._adapters = path, adapters
        with safe_open(path, "np") as file:
            self._names = {
                name.removeprefix("roberta.")
                .removeprefix("bert.")
                .replace(".gamma", ".weight")
                .replace(".beta", ".bias"): name
                for name in file.keys()  # noqa: SIM118
            }

    def __getitem__(self, name: str) -> NDArray:
        with safe_open(self._path, "np") as file:  # an open file keeps all that was read in memory
            return self._adapters.applied_to(name, file.get_tensor(self._names[name]).astype(np.float32))

    def positions(self, config: Mapping[str, Any]) -> NDArray:
        """The position embeddings from position 0, with the segment embedding added."""
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        segment = self["embeddings.token_type_embeddings.weight"][0]
        return self["embeddings.position_embeddings.weight"][first:] + segment

    def word_rows(self) -> "LazyTable":
        return LazyTable(self._path, self._names[WORD_TABLE])


class LazyTable:
    """An embedding table that loads rows on demand. XLM-R's takes 770 MB whole."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self._loaded: dict[int, NDArray] = {}

    def __getitem__(self, ids: NDArray) -> NDArray:
        if new := set(ids.tolist()) - self._loaded.keys():
            with safe_open(self._path, "np") as file:
                table = file.get_slice(self._name)
                self._loaded |= {row: table[row : row + 1][0].astype(np.float16) for row in new}
        return np.array([self._loaded[row] for row in ids.tolist()], np.float32)
