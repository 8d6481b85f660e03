"""The bounds and start of a search. In the engines, a chromosome is its weights in thousandths, as int16."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.voting.ballots import POINTS

WIDEST_BOUND = np.iinfo(np.int16).max // POINTS


@dataclass(frozen=True, slots=True)
class Space:
    lower: NDArray
    upper: NDArray
    start: NDArray | None

    @classmethod
    def of(cls, genes: int, lower: NDArray, upper: NDArray, start: NDArray | None) -> "Space":
        """Check weights, convert them to thousandths, and clip the start to the bounds."""
        if not genes:
            raise EvocorefError("there is no gene to evolve: no heuristic voted on this corpus")
        for name, weights in (("lower", lower), ("upper", upper), ("start", start)):
            if weights is not None and (np.shape(weights) != (genes,) or not np.isfinite(weights).all()):
                raise EvocorefError(f"{name} must be {genes} finite numbers, one a gene")
        if np.greater(lower, upper).any() or np.abs([lower, upper]).max() > WIDEST_BOUND:
            raise EvocorefError(
                f"each lower bound must be at most its upper bound, and both within ±{WIDEST_BOUND}"
            )
        inside = None if start is None else _points(np.clip(start, lower, upper))
        return cls(_points(lower), _points(upper), inside)

    def confine(self, points: NDArray) -> NDArray:
        """Clip values to the bounds, and round them to chromosomes."""
        return np.rint(np.clip(points, self.lower, self.upper)).astype(np.int16)


def _points(weights: NDArray) -> NDArray:
    return np.rint(np.asarray(weights, np.float64) * POINTS).astype(np.int16)
