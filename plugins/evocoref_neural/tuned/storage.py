"""A tuned network on disk: version 3 of the file of text networks, with its matrices in eight bits."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref_neural.storage import write_arrays
from evocoref_neural.tuned.design import TunedDesign

FORMAT_VERSION = 3
_STEPS = "/steps"  # after a matrix's name: what one unit is worth in each of its rows
_FEWEST_ROWS = 8  # of a matrix that is worth rounding


class Stored(NamedTuple):
    design: TunedDesign
    arrays: Mapping[str, NDArray]  # as in the file: "adapters/NAME" and "scorer/NAME"
    trained_on: frozenset[str]  # the fingerprints of its labelled documents

    @classmethod
    def rounded(
        cls, design: TunedDesign, weights: Mapping[str, NDArray], trained_on: Iterable[str]
    ) -> "Stored":
        arrays = {}
        for name, array in weights.items():
            if array.ndim == 2 and len(array) >= _FEWEST_ROWS:
                steps = np.maximum(np.abs(array).max(1, keepdims=True), 1e-12) / 127
                arrays[name], arrays[name + _STEPS] = np.round(array / steps).astype(np.int8), steps
            else:
                arrays[name] = array
        return cls(design, arrays, frozenset(trained_on))

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray], about: Mapping[str, Any]) -> "Stored":
        return cls(TunedDesign(**about["design"]), arrays, frozenset(about["trained_on"]))

    def write(self, path: Path) -> None:
        about = {"design": asdict(self.design), "trained_on": sorted(self.trained_on)}
        write_arrays(path, self.arrays, {"format_version": FORMAT_VERSION, **about})

    def group(self, group: str) -> dict[str, NDArray]:
        """The weights of "adapters" or of "scorer", in full precision."""
        return {
            name.partition("/")[2]: array * self.arrays.get(name + _STEPS, np.float32(1))
            for name, array in self.arrays.items()
            if name.startswith(f"{group}/") and not name.endswith(_STEPS)
        }
