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

from evocoref.evolution import evaluate
from evocoref.training.corpus import labelled
from evocoref.training.plan import make_plan


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--seeds", type=int, default=5)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = training_data(options.lang, Path(scratch))
        plan = make_plan(data | SEARCH | {"heuristics": "full", "fitness": "names"})
        fitted = plan.starting_weights()
    assert fitted is not None and plan.held_out
    genome, genes = plan.genome(fitted), plan.train.ballots.genes
    dev = plan.held_out.with_genes(genes)
    replies = labelled(real_replies(options.lang), plan.voter).with_genes(genes)

    def evolved(seed: int) -> NDArray:
        return genome.search(replace(plan.search, seed=seed)).weights

    columns = [(plan.train, "names"), (dev, "names"), (replies, "names"), (dev, "conll")]
    contenders = {"Gradient fit": fitted, "Then evolved": np.array(list(map(evolved, range(options.seeds))))}
    print_table(
        [f"{len(genome.train.ballots.genes)} genes", "Train names", "Dev names", "Of replies", "Dev CoNLL"],
        (
            [name, *(spread(evaluate(data, weights, fitness).tolist()) for data, fitness in columns)]
            for name, weights in contenders.items()
        ),
    )


if __name__ == "__main__":
    main()
