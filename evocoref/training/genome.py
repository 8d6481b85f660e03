"""What a search evolves: every gene's weight, or a few scales and thresholds on top of fitted weights."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution import Labelled, SearchResult, SearchSettings
from evocoref.voting.ballots import Column, snap
from evocoref.voting.heuristics import heuristic_of

LARGEST_SCALE, LARGEST_SHIFT = 2.0, 0.5


@dataclass(frozen=True)
class Genome:
    """The data, bounds and start of a search in which each gene is a weight."""

    train: Labelled
    held_out: Labelled | None
    bounds: tuple[NDArray, NDArray]
    start: NDArray | None

    def search(self, settings: SearchSettings, **options: Any) -> SearchResult:
        """Run `evolution.search`. Its result is a chromosome, which `weights` converts to the model's."""
        from evocoref.evolution import search

        return search(self.train, *self.bounds, settings, start=self.start, dev=self.held_out, **options)

    def weights(self, chromosome: NDArray) -> NDArray:
        return chromosome


@dataclass(frozen=True)
class ScaledGenome(Genome):
    """A gene scales all the weights of one heuristic, or shifts the threshold of one class of anaphor.

    The fitted weights are folded into the votes, so the search needs to know nothing of them.
    """

    fitted: NDArray
    scale_of: NDArray  # for each fitted weight, the gene that scales it
    shifted: NDArray  # for each threshold gene, the fitted weight that it is added to

    @classmethod
    def over(cls, plain: Genome, thresholds: tuple[str, ...]) -> "ScaledGenome":
        """Scale the starting weights of `plain`. Genes with a prefix in `thresholds` also get a shift."""
        assert plain.start is not None
        genes, fitted = plain.train.ballots.genes, plain.start
        heuristics = list(dict.fromkeys(map(heuristic_of, genes)))
        scale_of = np.array([heuristics.index(heuristic_of(gene)) for gene in genes], np.int32)
        shifted = np.flatnonzero([gene.startswith(thresholds) for gene in genes])
        shift_of = np.zeros(len(genes), np.int32)
        shift_of[shifted] = len(heuristics) + np.arange(len(shifted))
        names = [f"scale[{name}]" for name in heuristics] + [f"shift[{genes[gene]}]" for gene in shifted]

        def scaled(columns: list[Column]) -> list[Column]:
            return [
                *(replace(c, genes=scale_of[c.genes], values=c.values * fitted[c.genes]) for c in columns),
                *(
                    replace(c, genes=shift_of[c.genes], values=c.values * (shift_of[c.genes] > 0))
                    for c in columns
                    if shift_of[c.genes].any()
                ),
            ]

        def folded(data: Labelled) -> Labelled:
            ballots = data.ballots.with_genes(genes)
            ballots = replace(ballots, genes=names, links=scaled(ballots.links), alone=scaled(ballots.alone))
            return Labelled(ballots, data.answers)

        is_scale = np.arange(len(names)) < len(heuristics)
        bounds = np.where(is_scale, 0, -LARGEST_SHIFT), np.where(is_scale, LARGEST_SCALE, LARGEST_SHIFT)
        held_out = plain.held_out and folded(plain.held_out)
        return cls(folded(plain.train), held_out, bounds, is_scale.astype(float), fitted, scale_of, shifted)

    def weights(self, chromosome: NDArray) -> NDArray:
        weights = self.fitted * chromosome[self.scale_of]
        weights[self.shifted] += chromosome[len(chromosome) - len(self.shifted) :]
        return snap(weights)
