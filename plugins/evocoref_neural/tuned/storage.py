"""A tuned network on disk: version 3 of the file of text networks, with its matrices in eight bits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref_neural.storage import read_arrays, write_arrays
from evocoref_neural.tuned.design import TunedDesign

FORMAT_VERSION = 3
_STEPS = "/steps"  # after a matrix's name: what one unit is worth in each of its rows
_FEWEST_ROWS = 8  # of a matrix that is worth rounding


class Stored(NamedTuple):
    design: TunedDesign
    arrays: Mapping[str, NDArray]  # as in the file: "adapters/NAME", "scorer/NAME", and any "scorer2/NAME"...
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

    @classmethod
    def read(cls, path: Path) -> "Stored":
        with read_arrays(path, FORMAT_VERSION) as (arrays, about):
            return cls.of(arrays, about)

    @classmethod
    def joined(cls, networks: Sequence["Stored"]) -> "Stored":
        """One network whose scores are the mean of several's. They must share a frozen encoder."""
        first, *others = networks
        if others and (first.design.rank or any(other.design != first.design for other in others)):
            raise EvocorefError("only networks of one design, with a frozen encoder, can be joined")
        arrays, numbers = dict(first.arrays), count(len(first.scorers) + 1)
        for network in others:
            for group, number in zip(network.scorers, numbers, strict=False):
                arrays |= {
                    f"scorer{number}/{name}": array for name, array in network._as_stored(group).items()
                }
        return cls(first.design, arrays, frozenset().union(*(network.trained_on for network in networks)))

    @property
    def scorers(self) -> list[str]:
        """The names of their groups."""
        return sorted({name.partition("/")[0] for name in self.arrays} - {"adapters"})

    def write(self, path: Path) -> None:
        about = {"design": asdict(self.design), "trained_on": sorted(self.trained_on)}
        write_arrays(path, self.arrays, {"format_version": FORMAT_VERSION, **about})

    def group(self, group: str) -> dict[str, NDArray]:
        """The weights of "adapters" or of a scorer, in full precision."""
        arrays = self._as_stored(group)
        matrices = (name for name in arrays if not name.endswith(_STEPS))
        return {name: arrays[name] * arrays.get(name + _STEPS, np.float32(1)) for name in matrices}

    def _as_stored(self, group: str) -> dict[str, NDArray]:
        prefix = f"{group}/"
        return {
            name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)
        }
