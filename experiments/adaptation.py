"""What a few dozen threads do to a model, with and without the pull toward its weights.

python experiments/adaptation.py [--lang es] [--seeds 3]

The model is fitted on the real corpus alone and adapted on 40 bundled threads. The other threads are
model-labelled: they show that it moves toward new data, and are no measure of accuracy.
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
from real_corpora import NAMES, print_table, split, spread

from evocoref.evolution import evaluate, search
from evocoref.model import Model
from evocoref.training.corpus import labelled, load_gold
from evocoref.training.datasets.bundled import bundled_parses
from evocoref.training.plan import make_plan
from evocoref.training.settings import FROM_INIT

THREADS = 40


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--lang", default="es")
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--pulls", type=float, nargs="+", default=[0, 2])
    options = arguments.parse_args()
    corpus = {"corpus": split(options.lang, "train"), "dev": split(options.lang, "dev")}
    plan = make_plan({**corpus, "lang": options.lang, "heuristics": "full"})
    genes, fitted = plan.train.ballots.genes, plan.starting_weights()
    assert plan.held_out and fitted is not None
    threads = load_gold([bundled_parses(options.lang)])
    user_data, others, dev = (
        data.with_genes(genes)
        for data in (
            labelled(threads[:THREADS], plan.voter),
            labelled(threads[THREADS:], plan.voter),
            plan.held_out,
        )
    )
    contenders = {"Not adapted": fitted[None]}
    names = [heuristic.name for heuristic in plan.voter.votes.heuristics]
    init = Model(options.lang, "full", dict(zip(genes, fitted, strict=True)), names)
    for start, pull in product(FROM_INIT, options.pulls):
        settings = replace(plan.settings, init=options.lang, start=start)
        pulled = replace(plan.search, pull=pull)
        first = replace(plan, settings=settings, search=pulled, init=init, train=user_data).starting_weights()
        seeded = (replace(pulled, seed=seed) for seed in range(options.seeds))
        contenders[f"`--start {start} --pull {pull:g}`"] = np.array(
            [search(user_data, *plan.bounds, s, start=first).weights for s in seeded]
        )
    rows = (
        [name, *(spread(evaluate(data, weights, "conll").tolist()) for data in (user_data, others, dev))]
        for name, weights in contenders.items()
    )
    print_table(
        ["CoNLL fitness", f"The {THREADS} threads", "Other threads", f"{NAMES[options.lang]} dev"], rows
    )


if __name__ == "__main__":
    main()
