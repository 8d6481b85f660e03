"""Candidates that cannot win under any weights within the bounds."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

RIVALS = 48  # the nearer rows that a row is compared with; the bound keeps pruning linear


@njit(cache=True, nogil=True)
def contenders(
    offsets: NDArray,
    links: NDArray,
    codes: NDArray,
    widths: NDArray,
    genes: NDArray,
    values: NDArray,
    lower: NDArray,
    upper: NDArray,
) -> NDArray:
    """Which rows may win: a row cannot if, under any weights, a nearer one gets as much from every column."""
    kept = np.empty(len(links), np.bool_)
    rivals = np.empty(RIVALS, np.int64)
    for mention in range(len(offsets) - 1):
        count = 0
        for row in range(offsets[mention], offsets[mention + 1]):
            beaten = False
            for rival in range(count):
                beaten = True
                for block in range(links.shape[1]):
                    near, far = links[rivals[rival], block], links[row, block]
                    if near == far:
                        continue
                    for column in range(widths[block]):
                        a, b = codes[near, column], codes[far, column]
                        if genes[a] == genes[b]:
                            lead = values[a] - values[b]
                            beaten = lead * lower[a] >= 0 and lead * upper[a] >= 0
                        else:
                            least = min(values[a] * lower[a], values[a] * upper[a])
                            beaten = least >= max(values[b] * lower[b], values[b] * upper[b])
                        if not beaten:
                            break
                    if not beaten:
                        break
                if beaten:
                    break
            kept[row] = not beaten
            if not beaten and count < RIVALS:
                rivals[count] = row
                count += 1
    return kept
