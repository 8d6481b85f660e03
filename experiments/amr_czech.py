"""The paper's experiments on Czech UMR: baselines, encoders, loss terms, layers, pretraining and BERT.

Every run has the default schedule and is scored on dev after its last epoch, so dev chooses no epoch.
"""

from dataclasses import replace
from functools import partial

from amr_runs import Figures, Runs, documents, examples, figures

from evocoref.scoring import score
from evocoref_amr.baselines import string_match
from evocoref_amr.network.resolver import NetworkResolver
from evocoref_amr.network.training import Trainer, held_out_edges
from evocoref_amr.settings import GraphDesign, GraphSchedule

PRETRAINING_EPOCHS = 2
PLAIN = GraphDesign(variational=False, edge_loss=False)


def network(design: GraphDesign, seed: int, pretraining: int = 0) -> Figures:
    init, more = None, {}
    if pretraining:
        trainer = Trainer(design, GraphSchedule(PRETRAINING_EPOCHS, seed=seed))
        init = trainer.pretrain(examples("cs_umr/pretrain")[:pretraining])
        graphs = list(map(init.network.tensors, examples("cs_umr/dev")))
        more["Edge AUC"] = held_out_edges(init.network, graphs)
    [trained] = Trainer(design, GraphSchedule(seed=seed), init).train(examples("cs_umr/train"))
    dev = documents("cs_umr/dev")
    responses = (resolution.document for resolution in NetworkResolver(trained.network).pipe(dev))
    return figures(score(zip(dev, responses, strict=True))) | more


def equal_strings(seed: int) -> Figures:
    dev = documents("cs_umr/dev")
    return figures(score(zip(dev, string_match(dev), strict=True)))


def main() -> None:
    runs = Runs(__doc__)
    runs.table("Czech baseline", {"String match": equal_strings}, seeds=[0])
    designs = {
        "VG-AMRCoref (GAT, 3 layers)": GraphDesign(),
        "AMRCoref (GRN, no VGAE)": replace(PLAIN, encoder="grn"),
        "GRN": GraphDesign(encoder="grn"),
        "GCN": GraphDesign(encoder="gcn"),
        "GAT without KL and edge loss": PLAIN,
        "GAT with KL alone": GraphDesign(edge_loss=False),
        **{f"Layers: {layers}": GraphDesign(layers=layers) for layers in (1, 2, 4, 5)},
    }
    rows = {name: partial(network, design) for name, design in designs.items()}
    for size in (100, 300, 900):
        rows[f"Pretrained on {size} documents"] = partial(network, GraphDesign(), pretraining=size)
    rows["BERT"] = partial(
        network, GraphDesign(bert="google-bert/bert-base-multilingual-cased", bert_layers=4)
    )
    runs.table("Czech", rows)


if __name__ == "__main__":
    main()
