"""On the same full votes: hand weights, the gradient fit, and the GA from random weights and from the fit.

python experiments/compare_starts.py [--lang en] [--seeds 5]

Scores are CoNLL fitness. Each search ends on its last generation's best, so dev has no say in it.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from real_corpora import print_table, split, spread

from evocoref.evolution import evaluate, search
from evocoref.training.plan import make_plan


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--seeds", type=int, default=5)
    options = arguments.parse_args()
    corpus = {"corpus": split(options.lang, "train"), "dev": split(options.lang, "dev")}
    plan = make_plan({**corpus, "lang": options.lang, "heuristics": "full"})
    assert plan.held_out
    dev = plan.held_out.with_genes(plan.train.ballots.genes)
    fitted = plan.starting_weights()
    assert fitted is not None

    def evolved(start: NDArray | None, generations: int, pm: float) -> NDArray:
        settings = replace(plan.search, fitness="conll", generations=generations, pm=pm)
        seeded = (replace(settings, seed=seed) for seed in range(options.seeds))
        return np.array([search(plan.train, *plan.bounds, trial, start=start).weights for trial in seeded])

    def contenders() -> Iterator[tuple[str, NDArray]]:
        yield "Hand weights", plan.baseline()
        yield "Gradient fit", fitted
        yield "GA from the fit, 300 generations", evolved(fitted, 300, 0.002)
        yield "GA from random weights, 1,000 generations", evolved(None, 1000, 0.01)

    rows = (
        [name, *(spread(evaluate(data, weights, "conll").tolist()) for data in (plan.train, dev))]
        for name, weights in contenders()
    )
    print_table([f"{len(fitted):,} genes", "Train", "Dev"], rows)


if __name__ == "__main__":
    main()
