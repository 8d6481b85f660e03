"""What evolution adds to the gradient fit, when it scales each heuristic for the names score.

python experiments/evolved_scales.py [--lang en] [--seeds 5]

The data is the shipped model's. Each search ends on its last generation's best, so dev has no say in it.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from build_model import SEARCH, training_data
from conversations import real_replies
from numpy.typing import NDArray
from real_corpora import print_table, spread

from evocoref.evolution import Labelled, evaluate, search
from evocoref.training.corpus import labelled
from evocoref.training.plan import make_plan
from evocoref.training.settings import split_settings


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--seeds", type=int, default=5)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = training_data(options.lang, Path(scratch))
        plan = make_plan(*split_settings(data | SEARCH | {"heuristics": "full", "fitness": "names"}))
        fitted = plan.starting_weights()
    assert fitted is not None and plan.held_out
    genome, genes = plan.genome(fitted), plan.train.ballots.genes
    dev, replies = (
        Labelled(own.ballots.with_genes(genes), own.answers)
        for own in (plan.held_out, labelled(real_replies(options.lang), plan.voter))
    )

    def evolved(seed: int) -> NDArray:
        found = search(genome.train, *genome.bounds, replace(plan.search, seed=seed), start=genome.start)
        return genome.weights(found.weights)

    columns = [(plan.train, "names"), (dev, "names"), (replies, "names"), (dev, "conll")]
    contenders = {"Gradient fit": fitted, "Then evolved": np.array(list(map(evolved, range(options.seeds))))}
    print_table(
        [f"{len(genome.train.ballots.genes)} genes", "Train names", "Dev names", "Of replies", "Dev CoNLL"],
        (
            [name, *(spread(evaluate(own, weights, fitness).tolist()) for own, fitness in columns)]
            for name, weights in contenders.items()
        ),
    )


if __name__ == "__main__":
    main()
