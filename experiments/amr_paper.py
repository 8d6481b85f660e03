"""The main rows of Li et al. (2022) on Czech UMR, with their inputs and widths, until dev stops improving.

Dev chooses the epoch here, in every row alike.
"""

from dataclasses import replace
from functools import cache, partial

from amr_runs import Figures, Runs, examples

from evocoref_amr.network.storage import StoredNetwork
from evocoref_amr.network.training import Trainer
from evocoref_amr.settings import GraphDesign, GraphSchedule
from evocoref_neural.training import best_epoch

PAPER = GraphDesign(width=256, concept_width=256, scorer_width=128, features=False, shortlist=0)
PLAIN = replace(PAPER, variational=False, edge_loss=False)
SCHEDULE = GraphSchedule(epochs=80, patience=4, learning_rate=5e-4)
PRETRAINING = replace(SCHEDULE, epochs=2)


@cache
def pretrained(seed: int) -> StoredNetwork:
    return Trainer(PAPER, replace(PRETRAINING, seed=seed)).pretrain(examples("cs_umr/pretrain"))


def network(runs: Runs, name: str, design: GraphDesign, seed: int) -> Figures:
    init = pretrained(seed) if "pretrained" in name else None
    trainer = Trainer(design, replace(SCHEDULE, seed=seed), init, runs.path(name, seed), resume=True)
    trainer.train(examples("cs_umr/train"), examples("cs_umr/dev"))
    best = best_epoch(trainer.history)
    return {"Mean F1": best["dev"], "Best epoch": best["epoch"]}


def main() -> None:
    runs = Runs(__doc__)
    designs = {
        "GAT with the VGAE": PAPER,
        "GAT": PLAIN,
        "GRN with the VGAE": replace(PAPER, encoder="grn"),
        "GRN": replace(PLAIN, encoder="grn"),
        "GAT with the VGAE, pretrained": PAPER,
    }
    runs.table("Paper", {name: partial(network, runs, name, design) for name, design in designs.items()})


if __name__ == "__main__":
    main()
