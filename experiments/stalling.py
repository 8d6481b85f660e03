"""Does the default search stall? Compare it with restarts and CMA-ES, on the `paper` votes.

python experiments/stalling.py [--gum] [--seeds 10]
"""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np
from real_corpora import print_table, split

from evocoref.evolution import search
from evocoref.training.plan import make_plan

BUDGET = {"generations": None, "evaluations": 10_000}
SEARCHES: dict[str, dict[str, Any]] = {
    "No restart": {"restart": 0},
    "Restart after 20": {"restart": 20},
    "Restart after 50": {"restart": 50},
    "Restart after 100": {"restart": 100},
    "No restart, budget": {"restart": 0, **BUDGET},
    "Restart after 50, budget": {"restart": 50, **BUDGET},
    "`--pm 0.1`, no restart, budget": {"pm": 0.1, "restart": 0, **BUDGET},
    "`cma`, no restart, budget": {"engine": "cma", "restart": 0, **BUDGET},
    "`cma`, restart after 50, budget": {"engine": "cma", "restart": 50, **BUDGET},
    "`random`, budget": {"engine": "random", "restart": 0, **BUDGET},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lang", default="es")
    parser.add_argument("--gum", action="store_true", help="use GUM in place of the bundled threads")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    gum = {"corpus": split("en", "train"), "dev": split("en", "dev"), "lang": "en"}
    plan = make_plan(gum if options.gum else {"lang": options.lang})

    def row(name: str) -> list[str]:
        seeded = (replace(plan.search, seed=seed, **SEARCHES[name]) for seed in range(options.seeds))
        ends = [search(plan.train, *plan.bounds, each, dev=plan.held_out).history[-1] for each in seeded]
        best, dev, evaluations = np.array([(end.best, end.dev, end.evaluations) for end in ends]).T
        scores = best.mean(), best.min(), best.max(), dev.mean()
        return [name, f"{evaluations.mean():,.0f}", *(f"{score:.2f}" for score in scores)]

    print_table(
        ["Search", "Evaluations", "Train F1", "Worst seed", "Best seed", "Held out"], map(row, SEARCHES)
    )


if __name__ == "__main__":
    main()
