"""The heaviest one-to-one matching of a sparse graph, which CEAFe needs for every connected component."""

from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit

FREE = -1
INFINITY = 1 << 62
# The arrays that share the scratch table. The first six have an element for each column of the graph, and the
# last two for each row. OWNER is the row matched to a column, and EDGE the edge by which a row is matched.
COLUMN_DUAL, OWNER, DISTANCE, VIA_ROW, VIA_EDGE, REACHED = range(6)
EDGE, ROW_DUAL = range(6, 8)
SCRATCH_ROWS = 8


@cached_njit(nogil=True)
def best_assignment(rows: int, starts: NDArray, columns: NDArray, weights: NDArray, scratch: NDArray) -> int:
    """The largest total weight of edges that share no row and no column. Any of either may go unmatched.

    Row r has the edges from starts[r] to starts[r + 1]. This is the Hungarian method: the dual variables of a
    row and a column sum to at least their edge's weight, and to exactly that if they are matched. Most rows
    just take their best column; one that finds it taken follows the shortest augmenting path.
    """
    for edge in range(starts[rows]):
        column = columns[edge]
        scratch[COLUMN_DUAL, column], scratch[OWNER, column], scratch[DISTANCE, column] = 0, FREE, INFINITY
    total = 0
    for start in range(rows):
        dual, best = 0, FREE
        for edge in range(starts[start], starts[start + 1]):
            gain = weights[edge] - scratch[COLUMN_DUAL, columns[edge]]
            best = edge if gain > dual else best
            dual = max(gain, dual)
        scratch[ROW_DUAL, start], scratch[EDGE, start] = dual, FREE
        if best == FREE:
            continue
        if scratch[OWNER, columns[best]] == FREE:
            scratch[OWNER, columns[best]], scratch[EDGE, start] = start, best
            total += dual
            continue

        # Dijkstra's search. The path ends at a free column, or at a row that becomes unmatched.
        row, distance, reached, settled = start, 0, 0, 0
        length, released_row, column = INFINITY, start, FREE
        while True:
            if distance + scratch[ROW_DUAL, row] < length:
                length, released_row = distance + scratch[ROW_DUAL, row], row
            for edge in range(starts[row], starts[row + 1]):
                target = columns[edge]
                through = distance + scratch[ROW_DUAL, row] + scratch[COLUMN_DUAL, target] - weights[edge]
                if through < min(length, scratch[DISTANCE, target]):
                    if scratch[DISTANCE, target] == INFINITY:
                        scratch[REACHED, reached] = target
                        reached += 1
                    scratch[DISTANCE, target] = through
                    scratch[VIA_ROW, target], scratch[VIA_EDGE, target] = row, edge
            nearest, distance = FREE, length
            for index in range(settled, reached):
                if scratch[DISTANCE, scratch[REACHED, index]] < distance:
                    nearest, distance = index, scratch[DISTANCE, scratch[REACHED, index]]
            if nearest == FREE:
                column = FREE if released_row == start else columns[scratch[EDGE, released_row]]
                scratch[EDGE, released_row] = FREE
                break
            column = scratch[REACHED, nearest]
            row = scratch[OWNER, column]
            if row == FREE:
                length = distance
                break
            scratch[REACHED, nearest], scratch[REACHED, settled] = scratch[REACHED, settled], column
            settled += 1

        # Update the dual variables, and then flip the matching along the path.
        total += dual - length
        scratch[ROW_DUAL, start] -= length
        for index in range(reached):
            target = scratch[REACHED, index]
            if index < settled:
                scratch[COLUMN_DUAL, target] += length - scratch[DISTANCE, target]
                scratch[ROW_DUAL, scratch[OWNER, target]] -= length - scratch[DISTANCE, target]
            scratch[DISTANCE, target] = INFINITY
        while column != FREE:
            row = scratch[VIA_ROW, column]
            given_up = scratch[EDGE, row]
            scratch[OWNER, column], scratch[EDGE, row] = row, scratch[VIA_EDGE, column]
            column = FREE if row == start else columns[given_up]
    return total
