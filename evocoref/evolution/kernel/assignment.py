"""The heaviest one-to-one matching of a sparse graph, which CEAFe needs for every document and chromosome."""

from numba import njit
from numpy.typing import NDArray

FREE = -1
FAR = 1 << 62
# The rows of the scratch table. These have a place for each column of the graph:
PRICE, OWNER, DISTANCE, VIA_ROW, VIA_EDGE, REACHED = range(6)
EDGE, PROFIT = range(6, 8)  # and these for each row
SCRATCH_ROWS = 8


@njit(cache=True, nogil=True)
def best_assignment(rows: int, starts: NDArray, columns: NDArray, weights: NDArray, scratch: NDArray) -> int:
    """The largest total weight of edges that share no row and no column. Any of either may go unmatched.

    Row r has the edges from starts[r] to starts[r + 1]. This is the Hungarian method: a row's profit plus a
    column's price is never below their edge's weight, and equals it if they are matched. Most rows just take
    their best column; one that finds it taken follows the shortest augmenting path.
    """
    for edge in range(starts[rows]):
        column = columns[edge]
        scratch[PRICE, column], scratch[OWNER, column], scratch[DISTANCE, column] = 0, FREE, FAR
    total = 0
    for start in range(rows):
        profit, best = 0, FREE
        for edge in range(starts[start], starts[start + 1]):
            gain = weights[edge] - scratch[PRICE, columns[edge]]
            best = edge if gain > profit else best
            profit = max(gain, profit)
        scratch[PROFIT, start], scratch[EDGE, start] = profit, FREE
        if best == FREE:
            continue
        if scratch[OWNER, columns[best]] == FREE:
            scratch[OWNER, columns[best]], scratch[EDGE, start] = start, best
            total += profit
            continue

        # Dijkstra's search. The path ends at a free column, or at a row that gives up its own.
        row, distance, reached, settled = start, 0, 0, 0
        length, quitter, column = FAR, start, FREE
        while True:
            if distance + scratch[PROFIT, row] < length:
                length, quitter = distance + scratch[PROFIT, row], row
            for edge in range(starts[row], starts[row + 1]):
                target = columns[edge]
                through = distance + scratch[PROFIT, row] + scratch[PRICE, target] - weights[edge]
                if through < min(length, scratch[DISTANCE, target]):
                    if scratch[DISTANCE, target] == FAR:
                        scratch[REACHED, reached] = target
                        reached += 1
                    scratch[DISTANCE, target] = through
                    scratch[VIA_ROW, target], scratch[VIA_EDGE, target] = row, edge
            nearest, distance = FREE, length
            for place in range(settled, reached):
                if scratch[DISTANCE, scratch[REACHED, place]] < distance:
                    nearest, distance = place, scratch[DISTANCE, scratch[REACHED, place]]
            if nearest == FREE:
                column = FREE if quitter == start else columns[scratch[EDGE, quitter]]
                scratch[EDGE, quitter] = FREE
                break
            column = scratch[REACHED, nearest]
            row = scratch[OWNER, column]
            if row == FREE:
                length = distance
                break
            scratch[REACHED, nearest], scratch[REACHED, settled] = scratch[REACHED, settled], column
            settled += 1

        total += profit - length
        scratch[PROFIT, start] -= length
        for place in range(reached):
            target = scratch[REACHED, place]
            if place < settled:
                scratch[PRICE, target] += length - scratch[DISTANCE, target]
                scratch[PROFIT, scratch[OWNER, target]] -= length - scratch[DISTANCE, target]
            scratch[DISTANCE, target] = FAR
        while column != FREE:
            row = scratch[VIA_ROW, column]
            given_up = scratch[EDGE, row]
            scratch[OWNER, column], scratch[EDGE, row] = row, scratch[VIA_EDGE, column]
            column = FREE if row == start else columns[given_up]
    return total
