"""Candidates that cannot win under any weights within the bounds."""

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit

RIVALS = 48  # a row is compared with at most this many nearer rows, which keeps pruning linear


@cached_njit(nogil=True)
def undominated(
    offsets: NDArray,
    links: NDArray,
    codes: NDArray,
    widths: NDArray,
    genes: NDArray,
    values: NDArray,
    lower: NDArray,
    upper: NDArray,
) -> NDArray:
    """Which link rows may win.

    A row is dominated if a nearer one gets at least as much from every column, whatever the weights: the
    nearer row wins a tie. `genes`, `values`, `lower` and `upper` are given for each code.
    """
    kept = np.empty(len(links), np.bool_)
    rivals = np.empty(RIVALS, np.int64)
    for mention in range(len(offsets) - 1):
        count = 0
        for row in range(offsets[mention], offsets[mention + 1]):
            dominated = False
            for rival in range(count):
                dominated = True
                for block in range(links.shape[1]):
                    near, far = links[rivals[rival], block], links[row, block]
                    if near == far:
                        continue
                    for column in range(widths[block]):
                        a, b = codes[near, column], codes[far, column]
                        if genes[a] == genes[b]:
                            margin = values[a] - values[b]
                            dominated = margin * lower[a] >= 0 and margin * upper[a] >= 0
                        else:
                            least = min(values[a] * lower[a], values[a] * upper[a])
                            dominated = least >= max(values[b] * lower[b], values[b] * upper[b])
                        if not dominated:
                            break
                    if not dominated:
                        break
                if dominated:
                    break
            kept[row] = not dominated
            if not dominated and count < RIVALS:
                rivals[count] = row
                count += 1
    return kept
