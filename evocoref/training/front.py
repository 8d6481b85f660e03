"""The front of link precision against link recall, from the last population of a search."""

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution import SearchResult
from evocoref.evolution.fitness import measure
from evocoref.reports.trade_off import TradeOff
from evocoref.training.genome import Genome

_SCORES = ("precision", "recall", "f1")


def trade_offs(genome: Genome, result: SearchResult, take: int | None) -> tuple[list[TradeOff], NDArray]:
    """List the front from the highest precision down, and return the chromosome of the point to take.

    Without `take`, that is the one that the search chose.
    """
    assert result.survivors is not None
    chromosomes = np.vstack([result.weights, result.survivors])
    counts = measure(genome.train, chromosomes)
    rows: list[int] = []
    for row in np.lexsort([-counts["recall"], -counts["precision"]]).tolist():
        if not rows or counts["recall"][row] > counts["recall"][rows[-1]]:
            rows.append(row)
    if take and take > len(rows):
        cause = f"--take must be a point of the front, from 1 to {len(rows)}, not {take}"
        raise EvocorefError(f"{cause}. The search is saved: add --resume to take another")
    taken = rows[take - 1] if take else 0
    held_out = genome.held_out and measure(
        genome.held_out.with_genes(genome.train.ballots.genes), chromosomes
    )
    front = [
        TradeOff(
            point,
            row == taken,
            *(counts[name].item(row) for name in _SCORES),
            *(held_out[name].item(row) for name in _SCORES if held_out),
        )
        for point, row in enumerate(rows, 1)
    ]
    return front, chromosomes[taken]
